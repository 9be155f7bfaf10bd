package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

func TestImportPrintsAFileThatPassesCheck(t *testing.T) {
	const link = "group = smsc\nsmsc = smpp\nsmsc-id = main\nhost = 127.0.0.1\nport = 12775\nsmsc-username = up\n"
	u := newUser(t)
	u.write("kannel", link+"log-level = 1\n")
	u.write("jasmin", "smppccm -a\ncid main\nloglevel 10\nok\n")
	for _, from := range []string{"kannel", "jasmin"} {
		text, remarks, status := u.run("import", from, from, "--country", "gb")
		require.Zero(t, status, remarks)
		require.Regexp(t, from+`:\d: log-?level: not carried: `, remarks)
		u.write("shortwire.yaml", text)
		u.succeeds("check")
		require.Equal(t, text, parse[importer.Result](t, u.succeeds("import", from, from, "--country", "GB", "--json")).YAML)
	}
	u.fails("not a two-letter code", "import", "kannel", "kannel", "--country", "UK")
	u.fails("no such file", "import", "jasmin", "missing")
	u.write("kannel", link+"system-type = far-too-long-for-smpp\n")
	require.Contains(t, u.fails("correct 1 fault", "import", "kannel", "kannel"), "system_type: far-too-long-for-smpp")
}

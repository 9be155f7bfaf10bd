package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const refersToSecret = `store: {postgres: "password=${SHORTWIRE_TEST_SECRET}"}`

func secretsFileWith(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "secrets")
	t.Setenv("SHORTWIRE_SECRETS_FILE", path)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestTheSecretsFileIsReadAsSystemdReadsIt(t *testing.T) {
	t.Setenv("SHORTWIRE_TEST_SECRET", "from the start of the process")
	for written, want := range map[string]string{
		"=a$b#c 'd'  \r\n":                     "a$b#c 'd'",
		" = 'a\\b \"c\"' ":                     `a\b "c"`,
		`="a\"b\$c\n"`:                         `a"b$c\n`,
		"=a\\\nb\\ ":                           "ab ",
		"='a\nSHORTWIRE_TEST_SECRET=b'":        "a\nSHORTWIRE_TEST_SECRET=b",
		"=a\nSHORTWIRE_TEST_SECRET=b\n":        "b",
		"=\n#SHORTWIRE_TEST_SECRET=b\nOTHER=c": "",
	} {
		secretsFileWith(t, "# It's a comment.\n\nSHORTWIRE_TEST_SECRET"+written)
		assert.EqualValues(t, "password="+want, mustParse(t, refersToSecret).Store.Postgres, written)
	}
}

func TestFaultsNameTheSecretsFile(t *testing.T) {
	path := secretsFileWith(t, "OTHER=1\nSHORTWIRE_TEST_SECRET='hunter2\n")
	fault := requireOneFault(t, refersToSecret, "store.postgres", "line 2 of "+path)
	assert.NotContains(t, fault.String(), "hunter2")

	require.NoError(t, os.Remove(path))
	assert.Contains(t, faultsOf(t, refersToSecret).Error(), path)
	t.Setenv("SHORTWIRE_TEST_SECRET", "set")
	mustParse(t, refersToSecret)

	require.NoError(t, os.Mkdir(path, 0o700))
	requireOneFault(t, refersToSecret, "store.postgres", path)
}

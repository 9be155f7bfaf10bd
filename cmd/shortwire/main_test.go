package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func TestVersionAndCompletion(t *testing.T) {
	u := newUser(t)
	b := parse[build](t, u.succeeds("--version", "--json"))
	require.Equal(t, runtime.GOOS+"/"+runtime.GOARCH, b.Platform)
	require.Contains(t, u.succeeds("--version"), "shortwire "+b.Version+" (go")
	require.Contains(t, u.succeeds("completion", "bash"), "__start_shortwire")
	require.Contains(t, u.succeeds(cobra.ShellCompRequestCmd, "decode", "--protocol", ""), "sgip\nsmgp\n")
}

func TestAMistakeOnTheCommandLineIsNamed(t *testing.T) {
	u := newUser(t)
	for line, says := range map[string]string{
		"sevre":                               "Did you mean this?\n\tserve",
		"store bakup":                         `unknown command "bakup"`,
		"store backup":                        "missing: shortwire store backup DIR",
		"check my.yaml":                       `unexpected argument "my.yaml"`,
		"send --to 1 --text Hello world":      `unexpected argument "world"`,
		"send --text a":                       "give one recipient",
		"send --to 1 --to 2 --text a":         "give one recipient",
		"send --to 1":                         "give --text or --template",
		"send --to 1 --text a --template b":   "not both",
		"send --to 1 --text \xff":             "must be UTF-8",
		"send --to 1 --text a --subject \xff": "must be UTF-8",
		"send --to 1 --text a --from \xff":    "must be UTF-8",
		"send --to 1 --text a --label \xff":   "must be UTF-8",
		"send --to 1 --text a --var a=b":      "--var is for a --template",
		"send --to 1 --template a --var b":    "not NAME=VALUE",
		"send --to 1 --text a --sheet March":  "--sheet is for a --file",
		"send --file a.csv --wait":            "--wait is for one message",
		"send --to 1 --text a":                "$SHORTWIRE_API_KEY",
		"simulate --fail-rate 5":              "are fractions",
		"simulate --account up":               "LOGIN:PASSWORD",
	} {
		u.fails(says, strings.Fields(line)...)
	}
}

func TestTheManualHasEveryCommand(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "cli.md"))
	require.NoError(t, err)
	for commands := newRoot().Commands(); len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		require.Contains(t, string(manual), "`"+strings.TrimPrefix(commands[0].CommandPath(), "shortwire "))
	}
}

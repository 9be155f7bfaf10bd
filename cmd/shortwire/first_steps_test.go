package main

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

// The page's commands run as they are written, but on free ports, and with a carrier of the test's.
func TestTheFirstStepsCanBeFollowed(t *testing.T) {
	u := newUser(t)
	bash, curl := testenv.Program(t, "bash"), testenv.Program(t, "curl")
	carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect, Accounts: []testkit.Account{{Login: "my-login", Password: "my-pass"}}})
	api, admin, listener, simulator := testenv.FreeAddress(t), testenv.FreeAddress(t), testenv.FreeAddress(t), testenv.FreeAddress(t)
	ports := strings.NewReplacer("127.0.0.1:8080", api, "127.0.0.1:9090", admin, "127.0.0.1:2775", listener, "127.0.0.1:12775", simulator)

	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "first-steps.md"))
	require.NoError(t, err)
	script := "set -eo pipefail; trap 'kill $(jobs -p); wait' EXIT\ncurl() { " + curl + " -sS --fail-with-body \"$@\"; }\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		script += block[1]
	}
	u.write("moved.yaml", ports.Replace(u.succeeds("init", "--config", "-")))
	script = strings.NewReplacer(
		"shortwire init\n", "shortwire init\ncp moved.yaml shortwire.yaml\n",
		"shortwire simulate", "shortwire simulate --listen "+simulator,
		"smsc.example.net:2775", carrier.Address(),
	).Replace(ports.Replace(script))
	require.Contains(t, script, "ADDRESS="+carrier.Address())

	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	var out bytes.Buffer
	shell := exec.CommandContext(ctx, bash, "-c", script)
	shell.Cancel = func() error { return shell.Process.Signal(syscall.SIGTERM) }
	shell.Dir, shell.Stdout, shell.Stderr, shell.WaitDelay = u.dir, &out, &out, patience
	shell.Env = []string{"PATH=" + filepath.Dir(testenv.Binary(t)) + ":" + os.Getenv("PATH"), "SHORTWIRE_API=" + api, "SHORTWIRE_ADMIN=" + admin}
	require.NoError(t, shell.Run(), out.String())

	assert.Contains(t, out.String(), `"result":"logged_in"`)
	assert.Contains(t, out.String(), `"balance":"9.95"`)
	texts := carrier.Texts()
	require.Len(t, texts, 1, "the rehearsal stays with the simulator")
	assert.Equal(t, "Hello from Shortwire", texts[0].Body)
	assert.FileExists(t, filepath.Join(u.dir, "data", "secrets.key"))
}

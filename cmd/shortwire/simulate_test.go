package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/bench"
	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
)

func background(t *testing.T, dir string, args ...string) *child.Process {
	t.Helper()
	p, err := child.StartWith([]string{"TMPDIR=" + dir}, dir, testenv.Binary(t), args...)
	require.NoError(t, err)
	t.Cleanup(p.Kill)
	return p
}

func interrupt(t *testing.T, p *child.Process) {
	t.Helper()
	require.NoError(t, p.Signal(syscall.SIGINT))
	require.NoError(t, p.Wait(t.Context()))
}

func TestBenchReachesTheSimulatorInEachDialect(t *testing.T) {
	for _, name := range []string{"smpp", "cmpp2", "cmpp3", "sgip", "smgp"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dialect, err := dialects.Named(name)
			require.NoError(t, err)
			g := newGateway(t, "IN", "OUT", "TENANT_BACK", "CARRIER_BACK")
			ports := g.node.Env
			simulate := []string{"simulate", "--protocol", name, "--listen", ports["OUT"], "--account", "900009:secret", "--interval", "20ms", "--fail-rate", "0.2"}
			load := []string{"bench", "--json", "--protocol", name, "--address", ports["IN"], "--login", login, "--count", "50"}
			var tenant, account string
			if dialect.Traits().DialBack {
				tenant, account = `dial_back: {address: "${TENANT_BACK}"}`, `dial_back: {listen: "${CARRIER_BACK}"}`
				simulate, load = append(simulate, "--dial-back", ports["CARRIER_BACK"]), append(load, "--dial-back", ports["TENANT_BACK"])
			}
			simulator := background(t, t.TempDir(), simulate...)
			awaitOutput(t, simulator, "is listening on")
			g.configure(fmt.Sprintf(`listeners: [{name: in, protocol: %s, listen: "${IN}"}]
tenants: [{%s, %s}]
channels: [{name: out, protocol: %s, address: "${OUT}", accounts: [{name: main, login: "900009", password: secret, %s}]}]
`, dialect.Family(), shop, tenant, name, account))
			g.start()

			result := parse[bench.Result](t, g.succeeds(load...))
			require.Equal(t, []int64{50, 0, 50}, []int64{result.Accepted, result.Refused, result.Receipts})
			require.Positive(t, result.Latency.Max)
			awaitOutput(t, simulator, "50 submits, 50 accepted, 50 receipts acknowledged, 0 owed")
			interrupt(t, simulator)
		})
	}
}

func TestTheDemoPrintsEveryTenantsReceiptsAndLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	demo := background(t, dir, "demo", "--free-ports", "--interval", "20ms")
	for _, line := range []string{"receipt  shop    http", "receipt  bank    cmpp3", "receipt  airline smpp", "receipt  clinic  sgip", "receipt  courier smgp", "  reply  "} {
		require.NoError(t, demo.Await(t.Context(), line, func() bool {
			output, err := os.ReadFile(filepath.Join(dir, "shortwire.log"))
			return err == nil && strings.Contains(string(output), line)
		}))
	}
	interrupt(t, demo)
	expectNoDemoFiles(t, dir)
}

func TestTheDemoEndsInOrderWhenItsReaderLeaves(t *testing.T) {
	t.Parallel()
	dir, binary := t.TempDir(), testenv.Binary(t)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	demo := exec.CommandContext(ctx, binary, "demo", "--json", "--free-ports", "--interval", "20ms")
	demo.Env = []string{"TMPDIR=" + dir}
	pipe, err := demo.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, demo.Start())
	first, err := bufio.NewReader(pipe).ReadString('\n')
	require.NoError(t, errors.Join(err, pipe.Close(), demo.Wait()))
	require.Contains(t, first, `"event":"ready"`)
	expectNoDemoFiles(t, dir)
}

func expectNoDemoFiles(t *testing.T, dir string) {
	t.Helper()
	left, err := filepath.Glob(filepath.Join(dir, "shortwire-demo-*"))
	require.NoError(t, err)
	require.Empty(t, left)
}

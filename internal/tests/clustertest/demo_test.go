package clustertest

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func TestDemo(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "consul")
	testenv.Program(t, "initdb", "/usr/lib/postgresql/*/bin")
	demo, err := child.Start(t.TempDir(), testenv.Binary(t), "demo", "--cluster", "--free-ports", "--interval", "200ms")
	require.NoError(t, err)
	// Only a signal that it can catch lets it end its own servers.
	defer func() {
		require.NoError(t, demo.Signal(syscall.SIGTERM))
		require.NoError(t, demo.Wait(t.Context()))
	}()
	require.NoError(t, demo.Await(t.Context(), "a receipt by way of SGIP", func() bool {
		return strings.Contains(demo.Tail(), "receipt  clinic")
	}))
}

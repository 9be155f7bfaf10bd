package child

import (
	"bytes"
	"context"
	"net"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLimitsReachTheProgram(t *testing.T) {
	p, err := Limits{Memory: 123456789, Descriptors: 99}.Start(t.TempDir(), "sh", "-c", "echo $GOMEMLIMIT $(ulimit -Sn) $(ulimit -Hn)")
	require.NoError(t, err)
	require.NoError(t, p.Wait(t.Context()))
	require.Equal(t, "123456789 99 99", p.Tail())
}

func TestAPeakIsTheProgramsOwnAndPassingTheLimitEndsIt(t *testing.T) {
	const own = 32 << 20
	held := bytes.Repeat([]byte{1}, own)
	p, err := Start(t.TempDir(), "sh", "-c", "echo ready; exec sleep 600")
	require.NoError(t, err)
	defer p.Kill()
	runtime.KeepAlive(held)
	require.NoError(t, p.Await(t.Context(), "its first word", func() bool { return p.Tail() == "ready" }))

	once, cancel := context.WithCancel(t.Context())
	cancel()
	require.Less(t, p.WatchPeak(once, own), int64(own))
	_, ended := p.ExitCode()
	require.False(t, ended)

	require.Positive(t, p.WatchPeak(t.Context(), 0))
	_, ended = p.ExitCode()
	require.True(t, ended)
}

func TestARefusingAddressIsNobodyElses(t *testing.T) {
	address, release, err := RefusingAddress()
	require.NoError(t, err)
	defer release()
	_, err = net.Dial("tcp", address)
	require.ErrorIs(t, err, syscall.ECONNREFUSED)
	_, err = net.Listen("tcp", address)
	require.ErrorIs(t, err, syscall.EADDRINUSE)
}

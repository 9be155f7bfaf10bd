package cluster

import (
	"context"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheKillTimerEndsAFrozenProcess(t *testing.T) {
	const role = "SHORTWIRE_TEST_KILL_TIMER"
	if mode := os.Getenv(role); mode != "" {
		timer, err := newKillTimer()
		require.NoError(t, err)
		timer.arm(time.Now().Add(300 * time.Millisecond))
		if mode == "frozen" {
			require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGSTOP))
		} else {
			timer.disarm()
		}
		time.Sleep(500 * time.Millisecond)
		return
	}
	t.Parallel()
	run := func(mode string) error {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		child := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), role+"="+mode)
		err := child.Run()
		require.NoError(t, ctx.Err())
		return err
	}
	require.EqualError(t, run("frozen"), "signal: killed")
	require.NoError(t, run("disarmed"))
}

package testkit_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func echo(ctx actor.Context) {
	if word, ok := ctx.Message().(string); ok {
		ctx.Respond(word + word)
	}
}

func TestProbeSeesAnswersFailuresAndStops(t *testing.T) {
	testkit.Bubble(t, func(t *testing.T, system *actor.ActorSystem) {
		probe := testkit.NewProbe(t, system)
		pid := probe.Spawn(actor.PropsFromFunc(echo, testkit.Crashable()))
		system.Root.Send(pid, testkit.Crash{Reason: "boom"})
		require.Equal(t, "boom", testkit.Expect[testkit.ChildFailed](probe).Reason)
		probe.Request(pid, "ha")
		require.Equal(t, "haha", testkit.Expect[string](probe))
		system.Root.Stop(pid)
		probe.ExpectTerminated(pid)
		system.Root.Send(pid, "a dead letter")
		probe.ExpectNothing(time.Hour)
	})
}

// failures collects what would have failed a test.
type failures struct {
	testing.TB
	seen []string
}

func (f *failures) Fatalf(format string, args ...any) {
	f.seen = append(f.seen, fmt.Sprintf(format, args...))
}

func TestExpectationsFail(t *testing.T) {
	testkit.Bubble(t, func(t *testing.T, system *actor.ActorSystem) {
		f := &failures{TB: t}
		probe := testkit.NewProbe(f, system)
		testkit.Expect[int](probe)
		system.Root.Send(probe.PID, "a")
		system.Root.Send(probe.PID, "b")
		testkit.Expect[int](probe)
		probe.ExpectNothing(time.Second)
		probe.ExpectTerminated(probe.Spawn(actor.PropsFromFunc(echo)))
		require.Len(t, f.seen, 4)
		require.Equal(t, "expected a int, and got string a", f.seen[1])
	})
}

func TestBubbleStopsWhatIsLeft(t *testing.T) {
	stopped := false
	testkit.Bubble(t, func(_ *testing.T, system *actor.ActorSystem) {
		system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) { _, stopped = ctx.Message().(*actor.Stopped) }))
	})
	require.True(t, stopped)
}

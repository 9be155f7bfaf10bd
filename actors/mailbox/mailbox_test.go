package mailbox

import (
	"errors"
	"iter"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/testkit"
)

// spawn starts an actor that passes all but system messages to the probe.
func spawn(probe *testkit.Probe, box *Mailbox[string]) *actor.PID {
	return probe.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		switch m := ctx.Message().(type) {
		case chan struct{}:
			<-m
		case error:
			panic(m)
		case string, Ready:
			ctx.Send(probe.PID, m)
		}
	}, actor.WithMailbox(func() actor.Mailbox { return box })))
}

func items(class model.Class, names ...string) iter.Seq2[Lane, string] {
	return func(yield func(Lane, string) bool) {
		for _, name := range names {
			yield(Lane{Class: class}, name)
		}
	}
}

func TestLanesWaitForTheGateWhileControlFlows(t *testing.T) {
	testkit.Bubble(t, func(t *testing.T, system *actor.ActorSystem) {
		var box Mailbox[string]
		probe, lanes := testkit.NewProbe(t, system), box.NewLanes()
		box.PostUserMessage("before the spawn")
		spawn(probe, &box)
		lanes.Post(items(model.Marketing, "offer"))
		require.Equal(t, "before the spawn", testkit.Expect[string](probe))
		probe.ExpectNothing(time.Second)

		lanes.Gate(true)
		lanes.Post(items(model.OTP, "code"))
		testkit.Expect[Ready](probe)
		probe.ExpectNothing(time.Second)
		require.Equal(t, Load{Classes: [model.ClassCount]int{1, 0, 1}}, box.Load())
		require.Equal(t, []string{"code", "offer"}, lanes.Take(nil, 5))

		box.DropLanes()
		lanes.Gate(true)
		lanes.Post(items(model.OTP, "stale"))
		probe.ExpectNothing(time.Second)
	})
}

func TestALowerClassKeepsAShare(t *testing.T) {
	lanes := new(Mailbox[string]).NewLanes()
	lanes.Post(items(model.OTP, slices.Repeat([]string{"code"}, 100)...))
	lanes.Post(items(model.Marketing, "offer"))
	require.Contains(t, lanes.Take(nil, 20), "offer")
}

func TestAPanicReachesTheSupervisorWithItsStack(t *testing.T) {
	testkit.Bubble(t, func(t *testing.T, system *actor.ActorSystem) {
		var box Mailbox[string]
		probe := testkit.NewProbe(t, system)
		box.PostUserMessage(errors.New("a bug"))
		box.PostUserMessage("after")
		spawn(probe, &box)
		crash := testkit.Expect[testkit.ChildFailed](probe).Reason.(*Panic)
		require.Contains(t, string(crash.Stack), "mailbox_test.go")
		require.Equal(t, "after", testkit.Expect[string](probe))
	})
}

type owned struct{ discarded *int }

func (o owned) Discard() { *o.discarded++ }

func TestAfterAStopNothingIsDeliveredAndNothingRestarts(t *testing.T) {
	testkit.Bubble(t, func(t *testing.T, system *actor.ActorSystem) {
		var box Mailbox[string]
		probe, stuck, discarded := testkit.NewProbe(t, system), make(chan struct{}), 0
		pid := spawn(probe, &box)
		box.PostUserMessage(stuck)
		synctest.Wait()
		box.PostUserMessage(owned{&discarded})
		system.Root.Stop(pid)
		box.PostUserMessage(owned{&discarded})
		box.PostSystemMessage(&actor.Restart{})
		require.Equal(t, 2, discarded)
		require.Equal(t, 1, box.system.len())
		close(stuck)
		probe.ExpectTerminated(pid)
	})
}

func TestAQueueKeepsItsOrderAndItsSize(t *testing.T) {
	var q queue[int]
	q.push(0)
	for i := range 10_000 {
		q.push(i + 1)
		require.Equal(t, i, q.pop())
	}
	require.Less(t, cap(q.items), 16)
}

func TestPostLastRunsTheActorOnlyIfItIsAtRest(t *testing.T) {
	testkit.Bubble(t, func(t *testing.T, system *actor.ActorSystem) {
		var box Mailbox[string]
		probe, busy := testkit.NewProbe(t, system), make(chan struct{})
		spawn(probe, &box)
		synctest.Wait()
		returned := false
		go func() {
			box.PostLast(busy)
			returned = true
		}()
		synctest.Wait()
		require.False(t, returned, "the caller runs the actor")

		box.PostLast("second")
		probe.ExpectNothing(time.Second)
		close(busy)
		require.Equal(t, "second", testkit.Expect[string](probe))
		synctest.Wait()
		require.True(t, returned)
	})
}

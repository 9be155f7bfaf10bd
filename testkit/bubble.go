package testkit

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// Bubble runs a test in virtual time, with an actor system of its own. The clock
// moves only when every goroutine is blocked, so use a Network and no sockets.
// Actors that are still alive after the test's own cleanups are stopped.
func Bubble(t *testing.T, test func(t *testing.T, system *actor.ActorSystem)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		system := actor.NewActorSystem(
			actor.WithDeadLetterThrottleCount(0),
			actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }),
		)
		t.Cleanup(func() { shutDown(system) })
		test(t, system)
	})
}

// Advance lets d of virtual time pass, and all that it causes settle.
func Advance(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func shutDown(system *actor.ActorSystem) {
	var alive []*actor.PID
	for _, shard := range system.ProcessRegistry.LocalPIDs.LocalPIDs {
		for id, process := range shard.Items() {
			if _, isActor := process.(*actor.ActorProcess); isActor {
				alive = append(alive, system.NewLocalPID(id))
			}
		}
	}
	for _, pid := range alive {
		system.Root.Stop(pid)
	}
	// A dead letter starts a goroutine that sleeps for a second, and a bubble
	// that ends before it counts as deadlocked.
	synctest.Wait()
	Advance(time.Second)
	if !system.IsStopped() {
		system.Shutdown()
	}
}

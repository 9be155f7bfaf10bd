package actors

import (
	"log/slog"

	"github.com/asynkron/protoactor-go/actor"
)

// registryMaps of 32 shards each are plenty for 100,000 sessions.
const registryMaps = 8

func newSystem() *actor.ActorSystem {
	// The library logs whole messages, with their text. Supervisors log failures themselves.
	system := actor.NewActorSystem(actor.WithDeadLetterThrottleCount(0),
		actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	// Its registry has 1,024 maps, which would be half of all that each collection marks.
	buckets := system.ProcessRegistry.LocalPIDs.LocalPIDs
	for i := registryMaps; i < len(buckets); i++ {
		shared := buckets[i%registryMaps]
		buckets[i].IterCb(shared.Set)
		buckets[i] = shared
	}
	return system
}

package actors

import (
	"log/slog"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
)

// registryBuckets is how many of its 1,024 buckets protoactor's registry keeps. Each has 32 maps, and each map has
// a lock. All the buckets would be 65,000 objects, which every garbage collection of the program would have to mark.
const registryBuckets = 8

// system is shared by the jobs of a process, because making one is slow.
var system = sync.OnceValue(newSystem)

func newSystem() *actor.ActorSystem {
	s := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
	// The only PID so far is that of the event stream. It may go with its bucket, as nothing sends to it.
	registry := s.ProcessRegistry.LocalPIDs
	registry.LocalPIDs = slices.Clone(registry.LocalPIDs[:registryBuckets])
	return s
}

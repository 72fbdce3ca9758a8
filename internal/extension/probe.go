package extension

import (
	"context"

	"github.com/mpigo/mpigo/transports"
)

// A ProbedModule runs on a port that may look usable and yet pass nothing.
type ProbedModule interface {
	// Rail names the modules of the transport, at most one in each process, that reach one another.
	Rail() string
	// Probe trades a message with one process on the rail, if there is another, and says which.
	// All processes call it at about the same time, before AddProcs, with all of them as peers.
	// If it fails anywhere, all close their modules of that rail.
	Probe(ctx context.Context, peers []transports.Proc) (process int, err error)
}

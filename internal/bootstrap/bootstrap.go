// Package bootstrap connects a process to the rest of its job, before any
// transport does and after all have closed.
//
// The package is part of the engine and carries no promise of compatibility.
package bootstrap

import (
	"context"
	"io"

	"github.com/mpigo/mpigo/internal/fault"
)

// An Identity is a process's place in its job.
type Identity struct {
	Job         string
	Secret      []byte
	Host        string // a name that no other host of the job has
	Hostname    string // what the host calls itself, if that may differ
	Process     int
	Processes   int
	Size        int   // ranks in the job
	Ranks       []int // those of this process, in rising order
	OneMachine  bool  // all processes are on this machine
	EnoughCores bool  // the machine has a core for each rank that runs on it
	DisplayMap  bool  // the job prints its routes and subgroups before it starts
}

// A Supervised is a Bootstrap whose launcher stays in touch with the job.
type Supervised interface {
	// Outlive returns once all processes have called it, or ctx has ended. From then
	// on the death of one does not end the job: died is told, and must not block. A
	// process that is reported to Suspect is killed, so that all agree on who lives.
	Outlive(ctx context.Context, died func(process int, reason error)) error
	Suspect(loss *fault.Lost)
	// OnReport registers what answers when the user asks what the ranks are doing.
	OnReport(describe func() string)
}

// A Bootstrap is one process's link to its job. The runtime calls Identity,
// Notify, Exchange unless the process has failed by then, and Finish.
type Bootstrap interface {
	Identity() Identity
	// Notify registers abort, which never blocks, to be called with the job's
	// first cause if it fails elsewhere or has already, or if the link breaks.
	Notify(abort func(cause error))
	// Exchange publishes this process's card and returns all, by process. It
	// returns early if ctx ends, as it does when the job is aborted. All processes
	// call it equally often, and at most MaxExchanges times.
	Exchange(ctx context.Context, card []byte) ([][]byte, error)
	// Fail reports the first cause that this process knows, which may have come
	// through Notify. It never blocks. It may follow the call of Finish, and counts
	// unless the ranks of all processes have ended by then.
	Fail(cause error)
	// Finish waits until the ranks of all processes have ended, or the job has
	// failed, and returns the job's first cause: if that is this process's own,
	// the very error given to Fail. Transports stay open until then.
	Finish() error
	// Stdout returns where a rank's whole lines go, or nil for os.Stdout.
	Stdout(rank int) io.Writer
}

package comm

import (
	"io"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
)

// A rank is what the communicators of one rank share.
type rank struct {
	*actors.Rank
	router      *actors.Router
	process     *Process
	stdout      io.Writer
	instruments *instruments // or nil
	self        self

	kept      *collective // quicker to get than one from the pool; nil if ranks outnumber cores
	keptInUse atomic.Uint32

	// The rank's token guards the rest.
	free      *operation // a list, for reuse
	freeCount int
	waiting   []*pml.Request // room for the requests of a WaitAll
	waitSet   *waitSet       // or nil; holds what the last WaitAny or WaitEach has left
	comms     commList
}

// nobody owns the requests of calls on a nil communicator, which fail at once.
var nobody = &rank{Rank: new(actors.Rank), process: NewProcess()}

func (p *Process) newRank(actor *actors.Rank, stdout io.Writer) *rank {
	r := &rank{Rank: actor, router: actor.Router, process: p, stdout: stdout}
	if !p.Settings.Oversubscribed {
		r.kept = makeCollective()
	}
	return r
}

// RunBody calls body with a rank's end of the world, under the instruments that the job asks for.
func (p *Process) RunBody(actor *actors.Rank, world *actors.Group, l *Layout, stdout io.Writer, body func(*Comm) error) error {
	r := p.newRank(actor, stdout)
	if p.Job.Failures.Enabled() {
		r.comms.all = make(map[pml.Context]*Comm)
		actor.SetClient(r)
	}
	c := r.newComm(world, l, actor.World())
	if p.Recorder == nil && !p.Check && p.Job.Simulation == nil {
		return body(c)
	}
	return r.runInstrumented(c, body)
}

// flush sends what non-blocking sends have left for coalescing.
func (r *rank) flush() {
	if r != nobody {
		r.Network.Flush()
	}
}

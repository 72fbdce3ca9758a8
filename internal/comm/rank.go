package comm

import (
	"io"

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

	// The rank's token guards the rest.
	free    freeList
	waiting []*pml.Request // room for the requests of a WaitAll or WaitAny
	comms   commList       // only in a job that outlives its ranks
}

// nobody owns the requests of calls on a nil communicator, which fail at once.
var nobody = &rank{Rank: new(actors.Rank), process: new(Process)}

func (p *Process) newRank(actor *actors.Rank, stdout io.Writer) *rank {
	return &rank{Rank: actor, router: p.Job.Router, process: p, stdout: stdout}
}

// RunBody calls body with a rank's end of the world, under the instruments that the job asks for.
func (p *Process) RunBody(actor *actors.Rank, world *actors.Group, l *Layout, stdout io.Writer, body func(*Comm) error) error {
	r := p.newRank(actor, stdout)
	if p.Job.Failures.Enabled() {
		actor.SetClient(r)
	}
	c := r.newComm(world, l, actor.World())
	if p.Recorder == nil && !p.Settings.Check {
		return body(c)
	}
	return r.runInstrumented(c, body)
}

// flush sends what non-blocking sends have left for coalescing.
func (r *rank) flush() {
	if r != nobody {
		r.router.Flush()
	}
}

// maxFree is the most operations that a rank keeps for itself. Others go to its process's pool,
// which costs more to use but lets the collector have them.
const maxFree = 256

// A freeList holds operations for reuse.
type freeList struct {
	first *operation
	count int
}

func (l *freeList) push(op *operation) {
	op.next, l.first = l.first, op
	l.count++
}

func (l *freeList) pop() *operation {
	op := l.first
	l.first = op.next
	l.count--
	return op
}

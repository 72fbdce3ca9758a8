package progress

import (
	"context"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/internal/stacks"
)

// A Parked is the state of a call that waits.
type Parked struct {
	Rank        int
	Call        string
	Site        stacks.Site
	Waits       []Wait // the first maxWaits of them
	More        int    // how many others
	Any         bool   // one would do
	Body        bool   // it is on the goroutine of the rank's body
	Background  bool   // it is a non-blocking collective that has no goroutine at present
	Cancellable bool   // a context other than the job's can end it
}

const maxWaits = 8

// A Wait is one thing that a call waits for.
type Wait struct {
	Call       string // that started it
	Comm       pml.Context
	Collective pml.Collective
	Mode       pml.Mode
	Peer       int // in the world, or pml.AnySource, Everyone, SameProcess or Unknown
	Tag, Bytes int

	// A call on a window is for the part of Owner. Its peer is Unknown, until a report finds the holders of its lock.
	Owner   int
	Holders string
}

// The peers of waits that need several members of their communicator.
const (
	Everyone    = -1
	SameProcess = -3 // the members in the rank's process
)

// Unknown is the peer of a wait that may need no rank at all.
const Unknown = -4

// A Dump is the state of all parked calls of a process.
type Dump struct {
	Parked  []Parked
	Members map[pml.Context]ranks.Set // of the communicators that they wait on
	// Advancing says that some non-blocking collective runs in the background, or is about to.
	Advancing bool
	Awaited   []stacks.Goroutine // those of Comm.Go that their ranks wait for
}

// dump is a Dump in the making. Each parked call describes itself, on its own goroutine,
// where it can read its arguments and its stack. That costs calls nothing until they are asked.
type dump struct {
	one         sync.Mutex // at a time
	pending     *WaitGroup
	body        string
	cancellable func(context.Context) bool

	mu sync.Mutex
	Dump
}

// Dump wakes every parked call, and returns once each has answered. The caller holds no token.
// Body is the outermost function of a rank's body, and cancellable reports whether a context,
// which may be nil, can end before the job.
func (s *Scheduler) Dump(body string, cancellable func(context.Context) bool) Dump {
	d := &s.dump
	s.lockAcrossWaits(&d.one)
	defer d.one.Unlock()
	d.pending, d.body, d.cancellable = s.NewWaitGroup(), body, cancellable
	d.Dump = Dump{Parked: make([]Parked, 0, s.policy.Ranks), Members: make(map[pml.Context]ranks.Set)}
	advancing := false
	var awaited []stacks.Goroutine
	for _, r := range s.ranks {
		r.box.Lock()
		for _, slot := range r.slots.all[:r.slots.used] {
			slot.asked = true
			d.pending.Add()
			slot.wake()
		}
		for t := r.tasks.first; t != nil; t = t.next {
			if t.background || t.canAdvance() {
				advancing = true
			} else if t.state != running {
				r.describe(&Parked{Background: true}, t.pending)
			}
		}
		awaited = r.appendAwaited(awaited)
		r.box.Unlock()
	}
	d.pending.Wait()
	result := d.Dump
	result.Advancing, result.Awaited, d.Dump = advancing, awaited, Dump{}
	return result
}

// lockAcrossWaits locks a mutex whose holder may be parked.
func (s *Scheduler) lockAcrossWaits(mu *sync.Mutex) {
	if s.policy.Simulation == nil {
		mu.Lock()
		return
	}
	for !mu.TryLock() {
		s.Yield()
	}
}

// describeCall enters the caller, who waits for need of reqs.
func (r *Rank) describeCall(ctx context.Context, reqs []*pml.Request, need int) {
	if s, ok := reqs[0].Owner.(*WaitSet); ok {
		reqs = s.pending()
	}
	p := Parked{Any: need < len(reqs), Cancellable: r.isCancellable(ctx), Body: stacks.StartedWith(r.dump.body)}
	p.Call, p.Site = stacks.Caller()
	r.describe(&p, reqs)
}

// describe completes p with those of reqs that are not done, and enters it if there are any.
func (r *Rank) describe(p *Parked, reqs []*pml.Request) {
	d := &r.dump
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, req := range reqs {
		if req.Done() {
			continue
		}
		purpose := req.Owner.Purpose()
		p.Cancellable = p.Cancellable || r.isCancellable(purpose.Context)
		if len(p.Waits) == maxWaits {
			p.More++
			continue
		}
		p.Waits, d.Members[purpose.Comm] = append(p.Waits, waitFor(req, &purpose)), purpose.Members
	}
	if len(p.Waits) > 0 {
		p.Rank = r.box.Matcher.Rank()
		d.Parked = append(d.Parked, *p)
	}
}

func waitFor(req *pml.Request, purpose *pml.Purpose) Wait {
	w := Wait{Call: purpose.Call, Comm: purpose.Comm, Collective: purpose.Collective, Mode: req.Mode}
	switch e := &req.Envelope; {
	case req.Mode == pml.Task:
		w.Peer = Everyone
	case req.Mode == pml.Combine:
		w.Mode, w.Peer = pml.Task, SameProcess
	case req.Mode == pml.Go:
		w.Peer = Unknown
	case req.Mode >= pml.Access:
		w.Peer, w.Owner, w.Bytes = Unknown, e.Dest(), req.Room()
	case req.IsSend():
		w.Peer, w.Tag, w.Bytes = e.Dest(), e.Tag(), req.Room()
	case e.Source() == pml.AnySource:
		w.Peer, w.Tag, w.Bytes = pml.AnySource, e.Tag(), req.Room()
	default:
		w.Peer, w.Tag, w.Bytes = purpose.Members.World(e.Source()), e.Tag(), req.Room()
	}
	return w
}

// isCancellable reports whether a context, which may be nil, can end before both the job and the rank.
func (r *Rank) isCancellable(ctx context.Context) bool {
	return r.dump.cancellable(ctx) && ctx.Done() != r.labels.Done()
}

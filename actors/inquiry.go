package actors

import (
	"context"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/internal/stacks"
)

// A Parked is what a call that waits says about itself.
type Parked struct {
	Rank       int
	Call       string
	Site       stacks.Site
	Waits      []Wait // the first maxWaits of them
	More       int    // how many others
	Any        bool   // one would do
	Body       bool   // it is on the goroutine of the rank's body
	Background bool   // it runs a non-blocking collective, for the user
	Mortal     bool   // a context other than the job's can end it
}

const maxWaits = 8

// A Wait is one thing that a call waits for.
type Wait struct {
	Call       string // that started it
	Comm       pml.Context
	Collective pml.Collective
	Mode       pml.Mode
	Peer       int // in the world, or pml.AnySource, Everyone or Neighbours
	Tag, Bytes int
}

// The peers of waits that need several members of their communicator.
const (
	Everyone   = -1
	Neighbours = -3 // those in the same process
)

// A Testimony is what the ranks of a process are doing.
type Testimony struct {
	Parked   []Parked
	Members  map[pml.Context]ranks.Set // of the communicators that they wait on
	Returned []int
	Live     []int // all others
}

// An inquiry has each parked call describe itself, on its own goroutine, where it
// can read its arguments and its stack. That costs calls nothing until they are asked.
type inquiry struct {
	one     sync.Mutex // at a time
	pending sync.WaitGroup

	mu        sync.Mutex
	testimony Testimony
}

// Inquire wakes every parked call, and returns once each has answered or returned.
func (j *Job) Inquire() Testimony {
	q := &j.inquiry
	q.one.Lock()
	defer q.one.Unlock()
	q.testimony = Testimony{Parked: make([]Parked, 0, len(j.local)), Members: make(map[pml.Context]ranks.Set)}
	for _, r := range j.local {
		for b, state := range r.berths.occupied() {
			if q.pending.Add(1); b.state.CompareAndSwap(state, state|summoned) {
				b.wake(state)
			} else {
				q.pending.Done()
			}
		}
	}
	q.pending.Wait()

	t := q.testimony
	q.testimony = Testimony{}
	for _, r := range j.local {
		if r.ended.Load() {
			t.Returned = append(t.Returned, r.World())
		} else {
			t.Live = append(t.Live, r.World())
		}
	}
	return t
}

// testify answers a summons for a call that waits for need of reqs.
func (r *Rank) testify(ctx context.Context, b *berth, reqs []*pml.Request, need int) {
	p := Parked{Any: need < len(reqs), Mortal: r.job.isMortal(ctx)}
	pending := false
	for _, req := range reqs {
		if req.Done() {
			continue
		}
		purpose := req.Owner.Purpose()
		w := Wait{Mode: req.Mode, Peer: req.Envelope.Source(), Tag: req.Envelope.Tag(), Bytes: req.Room()}
		switch {
		case req.Mode == pml.Task:
			w = Wait{Mode: pml.Task, Peer: Everyone}
		case req.Mode <= pml.Ssend:
			w.Peer = req.Envelope.Dest()
		case w.Peer != pml.AnySource:
			w.Peer = purpose.Members.World(w.Peer)
		}
		r.addWait(&p, &w, &purpose)
		pending = true
	}
	if pending {
		r.depose(&p)
	}
	r.dismiss(b)
}

// testifyOfVisit answers a summons for a call that is a guest of a meeting.
func (r *Rank) testifyOfVisit(ctx context.Context, b *berth, v *Visit) {
	p := Parked{Mortal: r.job.isMortal(ctx)}
	purpose := v.Owner.Purpose()
	r.addWait(&p, &Wait{Mode: pml.Task, Peer: Neighbours}, &purpose)
	r.depose(&p)
	r.dismiss(b)
}

func (r *Rank) addWait(p *Parked, w *Wait, purpose *pml.Purpose) {
	q := &r.job.inquiry
	p.Background, p.Mortal = purpose.Background, p.Mortal || r.job.isMortal(purpose.Context)
	if len(p.Waits) == maxWaits {
		p.More++
		return
	}
	w.Call, w.Comm, w.Collective = purpose.Call, purpose.Comm, purpose.Collective
	p.Waits = append(p.Waits, *w)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.testimony.Members[w.Comm] = purpose.Members
}

// depose hands p in.
func (r *Rank) depose(p *Parked) {
	q := &r.job.inquiry
	p.Rank, p.Body = r.World(), stacks.Outermost() == bodyFunction()
	p.Call, p.Site = stacks.Caller()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.testimony.Parked = append(q.testimony.Parked, *p)
}

func (r *Rank) dismiss(b *berth) {
	b.state.And(^summoned)
	r.job.inquiry.pending.Done()
}

func (j *Job) isMortal(ctx context.Context) bool {
	return ctx != nil && ctx.Done() != nil && ctx.Done() != j.ctx.Done() && ctx.Done() != j.parent.Done()
}

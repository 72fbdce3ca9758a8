package actors

import (
	"context"
	"reflect"
	"runtime"
	"runtime/pprof"
	"slices"

	"github.com/mpigo/mpigo/actors/internal/progress"
	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/stacks"
)

// An Inspector looks at the ranks of a process from outside, to find hangs and unreceived messages.
type Inspector struct{ *Job }

type (
	// A Parked is the state of a call that waits.
	Parked = progress.Parked
	// A Wait is one thing that it waits for.
	Wait = progress.Wait
)

// The peers of waits that name no single rank, and the changes that a monitor tells apart.
const (
	Everyone    = progress.Everyone
	SameProcess = progress.SameProcess
	Unknown     = progress.Unknown

	Unchanged  = progress.Unchanged
	Progressed = progress.Progressed
)

// A Dump is what the ranks of a process are doing.
type Dump struct {
	progress.Dump
	Returned []int
	Live     []int // all others
	Locks    []osc.HeldLock
}

// Dump wakes every parked call, and returns once each has described itself or returned.
func (in Inspector) Dump() Dump {
	d := Dump{Dump: in.scheduler.Dump(functionName((*body).run), in.isCancellable)}
	d.Locks = in.Router.OneSided.HeldLocks()
	for _, r := range in.ranks {
		if r.Ended() {
			d.Returned = append(d.Returned, r.World())
		} else {
			d.Live = append(d.Live, r.World())
		}
	}
	return d
}

func (in Inspector) isCancellable(ctx context.Context) bool {
	return ctx != nil && ctx.Done() != nil && ctx.Done() != in.life.ctx.Done() && ctx.Done() != in.life.parent.Done()
}

// AllParked reports whether every rank that has not returned has a parked call.
func (in Inspector) AllParked() bool {
	return !slices.ContainsFunc(in.ranks, func(r *Rank) bool {
		r.Lock()
		defer r.Unlock()
		return !r.IsParked() && !r.Ended()
	})
}

// AllReturned reports whether every rank has.
func (in Inspector) AllReturned() bool {
	return !slices.ContainsFunc(in.ranks, func(r *Rank) bool { return !r.Ended() })
}

// Monitor returns what tells of changes in the process.
func (in Inspector) Monitor() *progress.Monitor { return &in.scheduler.Monitor }

// Drain has every rank receive all that has been posted to it so far, and returns how many messages
// have ever reached them. The monitor does not show that for ranks that never park.
func (in Inspector) Drain() (arrivals uint64) {
	for _, r := range in.ranks {
		r.Lock()
		r.box.Drain()
		arrivals += r.box.Matcher.Arrivals()
		r.Unlock()
	}
	return arrivals
}

// Balance is that of control.Router.
func (in Inspector) Balance() (begun, ended int64) {
	in.box.Ask(func() { begun, ended = in.Control.Balance() })
	return begun, ended
}

// Suspect sets the report that goes with the error of the caller's context, should that
// end the job. Nil clears it. Once the context has ended, the ranks' waking changes nothing.
func (in Inspector) Suspect(report *string) {
	if in.life.parent.Err() == nil {
		in.life.suspicion.Store(report)
	}
}

// Blame is Suspect for a report that holds although the context has ended.
func (in Inspector) Blame(report string) { in.life.suspicion.Store(&report) }

// Waiting returns some of the messages that await a receive.
func (in Inspector) Waiting() (waiting []pml.Unreceived) {
	for _, r := range in.ranks {
		r.box.Ask(func() { waiting = append(waiting, r.box.Matcher.Waiting()...) })
	}
	return waiting
}

// Dropped returns the record of the messages that the ranks have dropped.
func (in Inspector) Dropped() *pml.Dropped { return &in.Router.shared.Dropped }

// Scope returns what tells the job's goroutines from others in a profile. The
// function launch is the one that runs jobs.
func (in Inspector) Scope(everyone bool, launch any) *stacks.Scope {
	label, _ := pprof.Label(in.life.ctx, stacks.JobLabel)
	return &stacks.Scope{
		Label: label, Everyone: everyone, Launch: functionName(launch),
		Body: functionName((*body).run), Task: functionName(progress.Background), Park: functionName(progress.Parking),
		Go: functionName((*progress.Goroutine).Run),
	}
}

func functionName(function any) string {
	return runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name()
}

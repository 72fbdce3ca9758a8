package runtime

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/agree"
	"github.com/mpigo/mpigo/internal/fault"
)

// conclude fails the job for what shows only once the process's ranks have ended.
func (p *process) conclude() {
	var err error
	if p.Recovery {
		err = p.unacknowledged()
	}
	if err == nil && p.Job.Context().Err() == nil {
		err = p.receipts.settle(&p.Sends)
	}
	if err != nil {
		p.Job.Fail(err)
	}
}

// unacknowledged waits for the ranks of all processes, and returns the first
// failure that none of them has acknowledged.
func (p *process) unacknowledged() error {
	decisions := make(chan *agree.Tally, 1)
	last := &agree.Instance{Key: agree.Key{Comm: pml.World.Collective()}, Size: p.identity.Size}
	p.Vote(last, new(agree.Tally), func(v *agree.Tally) { decisions <- v })
	select {
	case <-p.Job.Context().Done():
		return p.Job.Context().Err()
	case decision := <-decisions:
		if err := p.Job.Context().Err(); err != nil {
			return err
		}
		// The rank's own process has the very error, and speaks for it unless it may die first.
		f := p.firstUnacknowledged(decision)
		if f == nil || !p.Job.Failures.OutlivesProcesses() && int(p.Directory.Owners[f.Rank]) != p.Index {
			return nil
		}
		return &fault.Rank{Rank: f.Rank, Err: f.Cause}
	}
}

// firstUnacknowledged returns the first unacknowledged failure, or nil. The news of one can
// overtake that of its cause, so those that follow from others come last.
func (p *process) firstUnacknowledged(decision *agree.Tally) (first *pml.Failure) {
	for _, rank := range decision.Failed {
		if _, acknowledged := slices.BinarySearch(decision.Acknowledged, rank); acknowledged {
			continue
		}
		f := p.Job.Failures.Known().Of(rank)
		if !errors.Is(f.Cause, fault.ErrProcFailed) && !errors.Is(f.Cause, fault.ErrRevoked) {
			return f
		}
		first = cmp.Or(first, f)
	}
	return first
}

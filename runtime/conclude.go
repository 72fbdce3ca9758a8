package runtime

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/runtime/internal/agree"
)

// conclude fails the job for what shows only once the process's ranks have ended.
func (p *process) conclude() {
	var err error
	if p.Recovery {
		err = p.unacknowledged()
	}
	if err == nil && p.job.Context().Err() == nil {
		err = p.receipts.settle()
	}
	if err != nil {
		p.job.Fail(err)
	}
}

// unacknowledged waits for the ranks of all processes, and returns the first
// failure that none of them has acknowledged.
func (p *process) unacknowledged() error {
	verdicts := make(chan *agree.Tally, 1)
	finale := &agree.Instance{Key: agree.Key{Comm: pml.World.Collective()}, Size: p.identity.Size}
	p.submit(finale, new(agree.Tally), func(v *agree.Tally) { verdicts <- v })
	select {
	case <-p.job.Context().Done():
		return p.job.Context().Err()
	case verdict := <-verdicts:
		if err := p.job.Context().Err(); err != nil {
			return err
		}
		// The rank's own process has the very error, and speaks for it unless it may die first.
		f := p.culprit(verdict)
		if f == nil || !p.outlivesProcesses && int(p.directory.owners[f.Rank]) != p.identity.Process {
			return nil
		}
		return &fault.Rank{Rank: f.Rank, Err: f.Cause}
	}
}

// culprit returns the first unacknowledged failure, or nil. The news of one can
// overtake that of its cause, so those that follow from others come last.
func (p *process) culprit(verdict *agree.Tally) (first *pml.Failure) {
	for _, rank := range verdict.Failed {
		if _, acknowledged := slices.BinarySearch(verdict.Acknowledged, rank); acknowledged {
			continue
		}
		f := p.job.Failures().Of(rank)
		if !errors.Is(f.Cause, fault.ErrProcFailed) && !errors.Is(f.Cause, fault.ErrRevoked) {
			return f
		}
		first = cmp.Or(first, f)
	}
	return first
}

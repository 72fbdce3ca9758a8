package actors

import (
	"context"
	"fmt"

	"github.com/mpigo/mpigo/actors/internal/progress"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// An ending lets either the body or a goroutine end a rank, whichever comes first. Only a job
// that outlives its ranks has them.
type ending struct {
	cancel context.CancelFunc  // the rank's context
	over   *progress.WaitGroup // done once a goroutine has ended the rank

	// The token guards these.
	begun, failed bool
}

// newContext returns the rank's, and readies its ending.
func (r *Rank) newContext() context.Context {
	ctx := r.fault.contextOr(r.job.life.ctx)
	if !r.job.Failures.Enabled() {
		return ctx
	}
	withCancel := context.WithCancel
	if s := r.job.Simulation; s != nil {
		withCancel = s.WithCancel
	}
	r.ending = &ending{over: r.NewWaitGroup()}
	r.ending.over.Add()
	ctx, r.ending.cancel = withCancel(ctx)
	return ctx
}

// beginEnding reports whether the caller is the first to end the rank, and whether that is by a failure.
func (r *Rank) beginEnding(failure error) (first, failed bool) {
	r.Lock()
	defer r.Unlock()
	e := r.ending
	if first = !e.begun; first {
		e.begun, e.failed = true, failure != nil
	}
	return first, e.failed
}

// finish follows the body, whose failure is nil if it has succeeded.
func (b *body) finish(failure error) {
	defer b.job.life.bodies.Done()
	if b.ending == nil {
		b.end(failure)
	} else if first, _ := b.beginEnding(failure); first {
		b.end(failure)
	} else {
		b.ending.over.Wait()
	}
}

// FailByGoroutine takes the failure of a goroutine of the rank as the rank's own, and returns the error
// for those who wait for that goroutine. If the job outlives the rank, the body finds its calls failing and
// its context ended. It ends the job for a rank that has returned nil, as the others may rely on that.
func (r *Rank) FailByGoroutine(failure error) error {
	if r.ending == nil || r.Killed() || r.job.life.ctx.Err() != nil {
		r.Fail(failure)
		return fault.ErrAborted
	}
	switch first, failed := r.beginEnding(failure); {
	case first:
		r.end(failure)
		r.ending.cancel()
		r.ending.over.Done()
	case !failed:
		r.Fail(failure)
		return fault.ErrAborted
	}
	return fmt.Errorf("%w: %w", fault.ErrProcFailed, failure)
}

// fail reports the rank's failure to its supervisor.
func (r *Rank) fail(err error) {
	if !r.job.Failures.Enabled() {
		r.failJob(err)
		return
	}
	r.flushWindows()
	failure := &pml.Failure{Rank: r.World(), Cause: err}
	if !r.Killed() { // or else nothing is known, as when a process dies
		failure.Progress = r.client.Progress()
	}
	if s := r.job.Simulation; s != nil {
		s.delayNotice(r.World())
	}
	r.job.box.Ask(rankFailed{failure})
	if r.job.life.ctx.Err() != nil {
		return // the job does not go on
	}
	r.job.hooks.RankFailed(&fault.Rank{Rank: r.World(), Err: err})
	// The failure stops its tasks. One that met the rank's end instead would revoke.
	r.Lock()
	r.Windows.fail()
	r.AwaitTasks()
	r.Unlock()
}

// end reports a failure, if any, withdraws what the rank left outstanding and waits for those who
// still copy to or from its buffers. Only then has the rank ended.
func (r *Rank) end(failure error) {
	if failure != nil {
		r.fail(failure)
	}
	r.flushWindows()
	r.Lock()
	loans := r.withdrawAll()
	r.Windows = nil
	r.AwaitTasks()
	r.Unlock()
	loans.Wait()
	r.job.box.PostUserMessage(rankEnded{r.World()})
}

// withdrawAll fails the rank's waits and its later calls, and returns its loans. The caller holds the token.
func (r *Rank) withdrawAll() *progress.WaitGroup {
	loans := r.NewWaitGroup()
	r.unsure.Store(true)
	r.ended.Store(true)
	r.box.Drain()
	r.box.Matcher.Close(context.Canceled, ErrEnded)
	r.Windows.interrupt(ErrEnded)
	r.recallLoans(loans)
	return loans
}

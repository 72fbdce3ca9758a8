package actors

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strconv"

	"github.com/mpigo/mpigo/actors/internal/progress"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
)

// A body is a rank's goroutine.
type body struct {
	*Rank
	function func(*Rank) error
}

// run reports its own end to the job actor, however that comes, because protoactor does
// not supervise goroutines.
func (b *body) run() {
	growStack()
	b.SetLabels(pprof.WithLabels(b.fault.contextOr(b.job.life.ctx), pprof.Labels(stacks.RankLabel, strconv.Itoa(b.World()))))
	returned := false
	defer func() {
		if s := b.job.Simulation; s != nil {
			s.bodyEnded()
		}
		if b.Killed() {
			_ = recover() // nothing that it does since counts
			b.fail(b.fault.cause)
		} else if !returned {
			b.fail(Unwinding(recover()))
		}
		b.end()
	}()
	b.ExitIfKilled()
	if err := b.function(b.Rank); err != nil && !b.Killed() {
		b.fail(err)
	}
	returned = true
}

// growStack has the goroutine outgrow its first stack now, when there is no frame to
// move. Any call that communicates would do so at its deepest.
//
//go:noinline
func growStack() {
	var frame [2 << 10]byte
	runtime.KeepAlive(&frame)
}

// Fail ends the job, with err as this rank's error unless there is an earlier cause.
func (r *Rank) Fail(err error) {
	if !r.Killed() {
		r.failJob(err)
	}
}

func (r *Rank) failJob(err error) { r.job.Fail(&fault.Rank{Rank: r.World(), Err: err}) }

// Unwinding returns the error for a deferred function that has recovered reason,
// which is nil after runtime.Goexit.
func Unwinding(reason any) error {
	switch err, isError := reason.(error); {
	case reason == nil:
		return errors.New("its goroutine called runtime.Goexit")
	case isError:
		return fmt.Errorf("panic: %w\n\n%s", err, stacks.OfPanic())
	default:
		return fmt.Errorf("panic: %v\n\n%s", reason, stacks.OfPanic())
	}
}

// fail reports the failure of the body to its supervisor.
func (b *body) fail(err error) {
	if !b.job.Failures.Enabled() {
		b.failJob(err)
		return
	}
	b.flushWindows()
	failure := &pml.Failure{Rank: b.World(), Cause: err}
	if !b.Killed() { // or else nothing is known, as when a process dies
		failure.Progress = b.client.Progress()
	}
	if s := b.job.Simulation; s != nil {
		s.delayNotice(b.World())
	}
	b.job.box.Ask(rankFailed{failure})
	if b.job.life.ctx.Err() != nil {
		return // the job does not go on
	}
	b.job.hooks.RankFailed(&fault.Rank{Rank: b.World(), Err: err})
	// The failure stops its tasks. One that met the rank's end instead would revoke.
	b.Lock()
	b.Windows.fail()
	b.AwaitTasks()
	b.Unlock()
}

// end withdraws what the body left outstanding and waits for those who still
// copy to or from its buffers. Only then has the rank ended.
func (b *body) end() {
	b.flushWindows()
	b.Lock()
	loans := b.withdrawAll()
	b.Windows = nil
	b.AwaitTasks()
	b.Unlock()
	loans.Wait()
	b.job.box.PostUserMessage(rankEnded{b.World()})
	b.job.life.bodies.Done()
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

package actors

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"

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
	b.SetLabels(pprof.WithLabels(b.job.life.ctx, pprof.Labels(stacks.RankLabel, strconv.Itoa(b.World()))))
	returned := false
	defer func() {
		if !returned {
			b.fail(Unwinding(recover()))
		}
		b.end()
	}()
	if err := b.function(b.Rank); err != nil {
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
func (r *Rank) Fail(err error) { r.job.Fail(&fault.Rank{Rank: r.World(), Err: err}) }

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
		b.Fail(err)
		return
	}
	b.flushWindows()
	b.job.box.Ask(rankFailed{&pml.Failure{Rank: b.World(), Cause: err, Progress: b.client.Progress()}})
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
	var loans sync.WaitGroup
	b.Lock()
	b.unsure.Store(true)
	b.ended.Store(true)
	b.box.Drain()
	b.box.Matcher.Close(context.Canceled, ErrEnded)
	b.Windows.interrupt(ErrEnded)
	b.Windows = nil
	b.recallLoans(&loans)
	b.AwaitTasks()
	b.Unlock()
	loans.Wait()
	b.job.box.PostUserMessage(rankEnded{b.World()})
	b.job.life.bodies.Done()
}

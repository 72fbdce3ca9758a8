package actors

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strconv"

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
	b.SetLabels(pprof.WithLabels(b.newContext(), pprof.Labels(stacks.RankLabel, strconv.Itoa(b.World()))))
	var failure error
	returned := false
	defer func() {
		if s := b.job.Simulation; s != nil {
			s.bodyEnded()
		}
		if b.Killed() {
			_ = recover() // nothing that it does since counts
			failure = b.fault.cause
		} else if !returned {
			failure = Unwinding(recover())
		}
		b.finish(failure)
	}()
	b.ExitIfKilled()
	failure = b.function(b.Rank)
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

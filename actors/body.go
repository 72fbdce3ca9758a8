package actors

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strconv"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
)

// run is the rank's goroutine. Protoactor does not supervise goroutines, so it
// reports its own end to the job actor, however that comes.
func (r *Rank) run() {
	growStack[[2 << 10]byte]()
	r.ctx = pprof.WithLabels(r.job.ctx, pprof.Labels(stacks.RankLabel, strconv.Itoa(r.World())))
	pprof.SetGoroutineLabels(r.ctx)
	returned := false
	defer func() {
		if !returned {
			r.collapse(Unwinding(recover()))
		}
		r.finish()
	}()
	if err := r.job.body(r); err != nil {
		r.collapse(err)
	}
	returned = true
}

// growStack has the goroutine outgrow a stack the size of Frame now, when there
// is no frame to move. Any call that communicates would do so at its deepest.
//
//go:noinline
func growStack[Frame any]() {
	var frame Frame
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

// collapse reports the failure of the rank's body to its supervisor.
func (r *Rank) collapse(err error) {
	if r.job.recovery == nil {
		r.Fail(err)
		return
	}
	r.job.box.ask(rankFailed{&pml.Failure{Rank: r.World(), Cause: err, Progress: r.comms.progress()}})
	if r.job.ctx.Err() != nil {
		return // the job does not go on
	}
	r.job.onRankFailure(&fault.Rank{Rank: r.World(), Err: err})
	// The failure stops its tasks. One that met the rank's end instead would revoke.
	r.tasks.end()
}

// finish withdraws what the body left outstanding and waits for those who still
// copy to or from its buffers. Only then has the rank ended.
func (r *Rank) finish() {
	r.ended.Store(true)
	r.box.ask(closeRank{})
	r.withdrawOffers()
	r.berths.wakeVisitors()
	r.tasks.end()
	for r.berths.wakeVisitors() {
		runtime.Gosched() // a last guest is at work on the buffers of another goroutine of the rank
	}
	r.matcher.Quiesce()
	r.job.tell(rankEnded{r.World()})
	r.job.bodies.Done()
}

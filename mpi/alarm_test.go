package mpi_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/mpi"
)

// lastTag marks the deadlock with which a job ends on purpose. A false alarm would
// come earlier and lack it.
const (
	lastTag    = 99
	lastReport = "ranks 0-3: Recv from any rank with tag 99 "
)

func deadlock(c *mpi.Comm) error { return get(c, 1, mpi.AnySource, lastTag) }

// outlastDetection returns once two jobs in a row have been found deadlocked. So it
// takes longer than a detection, however slow the machine is.
func outlastDetection(t *testing.T) {
	for range 2 {
		assert.ErrorIs(t, alone(1, abortOn).run(t.Context(), t, deadlock), mpi.ErrDeadlock)
	}
}

// A lull keeps rank 0 from sending until ctx ends.
type lull = func(ctx context.Context, c *mpi.Comm) error

// inHelper moves a lull to a goroutine, for which the rank waits in a receive.
func inHelper(l lull) lull {
	return func(ctx context.Context, c *mpi.Comm) error {
		go func() { _ = mpi.SendValue(c, l(ctx, c) == nil, 0, 1) }()
		ok, _, err := mpi.RecvValue[bool](c, 0, 1)
		return cmp.Or(err, either(ok, errBoom, nil))
	}
}

func unlessEnded(ctx context.Context, err error) error {
	return either(errors.Is(err, ctx.Err()), err, nil)
}

func sleepThrough(ctx context.Context, _ *mpi.Comm) error {
	for ctx.Err() == nil {
		time.Sleep(pace.Watch.Of(100 * time.Millisecond))
	}
	return nil
}

func receiveUntil(ctx context.Context, c *mpi.Comm) error {
	return unlessEnded(ctx, get(c.WithContext(ctx), 1, 0, 2))
}

func runNestedJob(ctx context.Context, _ *mpi.Comm) error {
	return mpi.Run(context.Background(), 2, func(c *mpi.Comm) error { return receiveUntil(ctx, c) })
}

// idleLulls work in a bubble too.
var idleLulls = map[string]lull{
	"sleep":                sleepThrough,
	"helper sleeps":        inHelper(sleepThrough),
	"deadline":             receiveUntil,
	"helper with deadline": inHelper(receiveUntil),
	"nested job":           runNestedJob,
	"helper's nested job":  inHelper(runNestedJob),
	"deadline on the last of many requests": func(ctx context.Context, c *mpi.Comm) error {
		var reqs []mpi.Request
		for i := range 20 {
			reqs = append(reqs, mpi.Irecv(either(i == 19, c, c.WithContext(ctx)), int32s(1), 0, 2))
		}
		return unlessEnded(ctx, errorOfBoth(mpi.WaitAny(reqs)))
	},
	"select on Done": func(ctx context.Context, c *mpi.Comm) error {
		select {
		case <-mpi.Irecv(c, int32s(1), 0, 2).Done():
			return errBoom
		case <-ctx.Done():
			return nil
		}
	},
	"select beside a parked helper": func(ctx context.Context, c *mpi.Comm) error {
		var helper sync.WaitGroup
		defer helper.Wait()
		helper.Go(func() { _ = get(c, 1, 0, 2) })
		<-ctx.Done()
		return put(c, 1, 0, 2)
	},
}

// thenDeadlock is a job whose other ranks wait for a lull, and that then deadlocks.
func thenDeadlock(ctx context.Context, l lull) func(*mpi.Comm) error {
	return func(c *mpi.Comm) (err error) {
		if c.Rank() == 0 {
			err = l(ctx, c)
		}
		if err != nil {
			return err
		}
		return cmp.Or(c.Barrier(), deadlock(c))
	}
}

func readPipe(ctx context.Context, _ *mpi.Comm) error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = w.Close() })
	return cmp.Or(errorOf(io.ReadAll(r)), r.Close())
}

func compute(ctx context.Context, _ *mpi.Comm) error {
	for ctx.Err() == nil {
		runtime.Gosched()
	}
	return nil
}

func forkAndJoin(ctx context.Context, _ *mpi.Comm) error {
	for ctx.Err() == nil {
		var tasks sync.WaitGroup
		tasks.Go(runtime.Gosched)
		tasks.Wait()
	}
	return nil
}

// slowCollectives keep every rank in a collective until ctx ends.
var slowCollectives = map[string]lull{
	"slow operator": func(ctx context.Context, c *mpi.Comm) error {
		return mpi.Allreduce(c, int32s(1), int32s(1), mpi.NewOp(func(a, _ int32) int32 { <-ctx.Done(); return a }))
	},
	"slow operator in the background": func(ctx context.Context, c *mpi.Comm) error {
		return mpi.WaitAll(mpi.Iallreduce(c, int32s(1), int32s(1), mpi.NewOp(func(a, _ int32) int32 { <-ctx.Done(); return a })))
	},
	"barrier with a deadline":  abandonedBarrier((*mpi.Comm).Barrier),
	"Ibarrier with a deadline": abandonedBarrier(func(c *mpi.Comm) error { return mpi.WaitAll(c.Ibarrier()) }),
}

// abandonedBarrier lacks rank 3, and only rank 0 has a deadline.
func abandonedBarrier(barrier func(*mpi.Comm) error) lull {
	return func(ctx context.Context, c *mpi.Comm) error {
		twin, err := c.Dup()
		if err == nil && c.Rank() < 3 {
			_ = barrier(either(c.Rank() == 0, twin, twin.WithContext(ctx))) // it ends revoked
		}
		return err
	}
}

// It is not parallel, as its batch alone takes most of 4,096 descriptors.
func TestNoAlarmUntilTheDeadlock(t *testing.T) {
	ctx, end := context.WithCancel(t.Context())
	inBatch(t, func(b *batch) {
		defer end()
		reported := func(body func(*mpi.Comm) error) func(*testing.T, job) {
			return func(t *testing.T, j job) {
				j.opts = []mpi.Option{abortOn}
				requireError(t, j.run(t.Context(), t, body), mpi.ErrDeadlock, lastReport)
			}
		}
		for name, l := range idleLulls {
			b.eachLayout(name, reported(thenDeadlock(ctx, l)))
		}
		for name, l := range slowCollectives {
			b.eachLayout(name, reported(func(c *mpi.Comm) error { return cmp.Or(l(ctx, c), c.Barrier(), deadlock(c)) }))
		}
		b.eachLayout("pipe", reported(thenDeadlock(ctx, readPipe)))
		b.eachLayout("helper reads a pipe", reported(thenDeadlock(ctx, inHelper(readPipe))))
		b.eachLayout("helper ends in silence", reported(func(c *mpi.Comm) error {
			go func() { <-ctx.Done() }()
			err := deadlock(c)
			assert.Error(t, ctx.Err(), "the helper could still have sent")
			return err
		}))
		b.eachLayout("detection off", func(t *testing.T, j job) {
			require.Equal(t, context.Canceled, j.run(ctx, t, deadlock))
		}, mpi.WithParam("deadlock", "off"))
		// These use a core each, so one layout must do.
		for name, l := range map[string]lull{"compute": compute, "helper computes": inHelper(compute), "helper forks": inHelper(forkAndJoin)} {
			b.run(name, func(t *testing.T) { reported(thenDeadlock(ctx, l))(t, job{layouts[len(layouts)-1], 4, nil}) })
		}
		outlastDetection(t)
	})
}

// The job's own deadline, on the bubble's clock, comes soon after the lull.
func TestDeadlockAfterALongLullIsReportedInABubble(t *testing.T) {
	const lullFor = 10 * time.Minute
	for name, l := range idleLulls {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				ctx, end := context.WithTimeout(t.Context(), lullFor)
				defer end()
				soon, stop := context.WithTimeout(t.Context(), lullFor+5*time.Second)
				defer stop()
				requireError(t, mpi.Run(soon, 4, thenDeadlock(ctx, l), abortOn), mpi.ErrDeadlock, lastReport)
			})
		})
	}
}

func TestDeadlockAfterLongHealthIsReportedInABubble(t *testing.T) {
	const rounds = 300
	for _, pause := range []time.Duration{100 * time.Millisecond, 700 * time.Millisecond, 1500 * time.Millisecond} {
		bubble(t, func(t *testing.T) {
			soon, stop := context.WithTimeout(t.Context(), rounds*pause+5*time.Second)
			defer stop()
			requireError(t, mpi.Run(soon, 4, func(c *mpi.Comm) (err error) {
				for i := 0; i < rounds && err == nil; i++ {
					time.Sleep(either(c.Rank() == i%4, 0, pause))
					err = c.Barrier()
				}
				return cmp.Or(err, deadlock(c))
			}, abortOn), mpi.ErrDeadlock, lastReport)
		})
	}
}

func TestTheWayOutThatTheReportNamesWorks(t *testing.T) {
	run := func(opts ...mpi.Option) (err error) {
		bubble(t, func(t *testing.T) {
			err = mpi.Run(t.Context(), 1, func(c *mpi.Comm) error {
				defer time.AfterFunc(time.Hour, func() { _ = put(c, 1, 0, lastTag) }).Stop()
				return deadlock(c)
			}, opts...)
		})
		return err
	}
	requireError(t, run(abortOn), mpi.ErrDeadlock, "time.AfterFunc", "deadlock to off, or to report")
	require.ErrorIs(t, run(checkOn), mpi.ErrDeadlock)
	require.NoError(t, run())
	require.NoError(t, run(checkOn, mpi.WithParam("deadlock", "report")))
	require.NoError(t, run(mpi.WithParam("deadlock", "off")))
}

func TestBubbleStuckOutsideTheLibraryEndsInItsOwnPanic(t *testing.T) {
	const variable = "MPI_TEST_STUCK"
	stuck := func(context.Context, *mpi.Comm) error { select {} }
	lulls := map[string]lull{"rank": stuck, "helper": inHelper(stuck)}
	if l := lulls[os.Getenv(variable)]; l != nil {
		bubble(t, func(t *testing.T) { fmt.Println(mpi.Run(t.Context(), 4, thenDeadlock(t.Context(), l))) })
		return
	}
	for who := range lulls {
		stdout, stderr, _ := child(t, []string{"-test.run=^" + t.Name() + "$"}, variable+"="+who)
		require.Contains(t, stderr, "panic: deadlock: all goroutines in bubble are blocked", stdout)
	}
}

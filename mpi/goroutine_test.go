package mpi_test

import (
	"cmp"
	"context"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/stacks"
	"github.com/mpigo/mpigo/mpi"
)

// takers are the ways to get the result of a request.
var takers = map[string]func(r mpi.Request) error{
	"Wait":    func(r mpi.Request) error { return errorOf(r.Wait()) },
	"WaitAll": func(r mpi.Request) error { return mpi.WaitAll(mpi.Request{}, r) },
	"WaitAny": func(r mpi.Request) error { return errorOfBoth(mpi.WaitAny([]mpi.Request{r})) },
	"Done":    func(r mpi.Request) error { <-r.Done(); return errorOf(r.Wait()) },
	"WaitEach": func(r mpi.Request) (err error) {
		for _, result := range mpi.WaitEach([]mpi.Request{r}) {
			err = result.Err
		}
		return err
	},
	"Test": func(r mpi.Request) error {
		for {
			if _, done, err := r.Test(); done {
				return err
			}
		}
	},
	"TestEach": func(r mpi.Request) error {
		for {
			for _, result := range mpi.TestEach([]mpi.Request{r}) {
				return result.Err
			}
		}
	},
}

func TestGoGivesTheErrorOfItsFunction(t *testing.T) {
	parallel(t)
	leaveOut(t, usesPlainGo)
	everywhere(t, fewAndMany(), func(t testing.TB, c *mpi.Comm) {
		for _, want := range []error{nil, errBoom, mpi.ErrAborted, mpi.ErrType, mpi.ErrTruncate} {
			for name, take := range takers {
				r := c.Go(func() error { return cmp.Or(c.Barrier(), want) })
				require.Equal(t, want, take(r), name)
				require.ErrorIs(t, errorOf(r.Wait()), mpi.ErrRequest)
			}
		}
	}, checkOn)
}

func TestOnlyItsFunctionEndsAGo(t *testing.T) {
	alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
		ctx, cancel := context.WithCancel(t.Context())
		release := make(chan struct{})
		r := c.WithContext(ctx).Go(func() error { <-release; return nil })
		r.Cancel()
		cancel()
		requirePending(t, r)
		close(release)
		require.Zero(t, wait(t, r))

		never := func() error { return errBoom }
		require.Equal(t, context.Canceled, mpi.WaitAll(c.WithContext(ctx).Go(never)))
		requireError(t, mpi.WaitAll(c.Go(nil)), mpi.ErrArg, "Go", "f is nil")
	})
}

func TestGoHasTheLabelsOfItsRankWhoeverCallsIt(t *testing.T) {
	alone(2).pass(t, func(t testing.TB, c *mpi.Comm) {
		pprof.SetGoroutineLabels(context.Background())
		for range 3 {
			wait(t, c.Go(func() error {
				labels := stacks.OwnLabels()
				assert.Equal(t, strconv.Itoa(c.Rank()), labels[stacks.RankLabel])
				assert.Equal(t, "1", labels[stacks.GoroutineLabel], "numbers are reused")
				return nil
			}))
		}
	})
}

func TestGoThatDoesNotReturnEndsTheJob(t *testing.T) {
	for text, f := range map[string]func() error{
		"panic: boom":    func() error { panic(errBoom) },
		"runtime.Goexit": func() error { runtime.Goexit(); return nil },
	} {
		eachJob(t, []int{2}, func(t *testing.T, j job) {
			err := j.run(t.Context(), t, func(c *mpi.Comm) error {
				if c.Rank() == 1 {
					assert.Equal(t, mpi.ErrAborted, mpi.WaitAll(c.Go(f)))
				}
				return c.Barrier()
			})
			require.ErrorContains(t, requireRankError(t, err, 1), text)
		})
	}
}

func TestCheckReportsAGoThatWasNeverWaitedFor(t *testing.T) {
	err := alone(1, checkOn).run(t.Context(), t, func(c *mpi.Comm) error {
		c.Go(func() error { return nil }) // forgotten
		return nil
	})
	require.ErrorIs(t, err, mpi.ErrRequest)
	require.Contains(t, markSites(t, err.Error()), "Go at forgotten was never waited for")
}

func TestGoMayOutliveItsJob(t *testing.T) {
	var caller, sleeper, panicker mpi.Request
	ended := make(chan struct{})
	alone(1).pass(t, func(_ testing.TB, c *mpi.Comm) {
		caller = c.Go(func() error { <-ended; return c.Barrier() })
		sleeper = c.Go(func() error { return c.Sleep(forever) })
		panicker = c.Go(func() error { <-ended; panic(errBoom) })
	})
	close(ended)
	defer watchdog(t)()
	requireError(t, mpi.WaitAll(caller), mpi.ErrComm, "the rank's body has returned")
	requireError(t, mpi.WaitAll(sleeper), mpi.ErrComm, "the rank's body has returned")
	require.Equal(t, mpi.ErrAborted, mpi.WaitAll(panicker))
}

func TestWaitForASleepingGoroutineRaisesNoAlarm(t *testing.T) {
	nap := func() error { time.Sleep(time.Minute); return nil }
	for name, take := range takers {
		if name != "Test" && name != "TestEach" { // a bubble's clock stands still while they poll
			t.Run(name, func(t *testing.T) {
				requireNoAlarm(t, func(c *mpi.Comm) error { return take(c.Go(func() error { return c.Sleep(time.Minute) })) })
			})
		}
	}
	for name, f := range map[string]func(c *mpi.Comm) error{
		"time.Sleep":   func(*mpi.Comm) error { return nap() },
		"nested":       func(c *mpi.Comm) error { return mpi.WaitAll(c.Go(nap)) },
		"deep":         func(*mpi.Comm) error { return atDepth(200, nap) },
		"other labels": func(c *mpi.Comm) error { pprof.SetGoroutineLabels(c.Context()); return nap() },
		"no labels":    func(*mpi.Comm) error { pprof.SetGoroutineLabels(context.Background()); return nap() },
		"WaitGroup": func(*mpi.Comm) (err error) {
			var tasks sync.WaitGroup
			tasks.Go(func() { err = nap() })
			tasks.Wait()
			return err
		},
		"after many that wait for it": func(c *mpi.Comm) error {
			var reqs []mpi.Request
			for range 20 {
				reqs = append(reqs, c.Go(func() error { return get(c, 1, 0, 0) }))
			}
			return mpi.WaitAll(append(reqs, c.Go(func() (err error) {
				err = nap()
				for range 20 {
					err = cmp.Or(err, put(c, 1, 0, 0))
				}
				return err
			}))...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			requireNoAlarm(t, func(c *mpi.Comm) error { return mpi.WaitAll(c.Go(func() error { return f(c) })) })
		})
	}
}

func TestWaitForAComputingGoroutineRaisesNoAlarm(t *testing.T) {
	parallel(t)
	quicken(t)
	ctx, end := context.WithCancel(t.Context())
	defer end()
	log := newJournal()
	var job sync.WaitGroup
	job.Go(func() {
		assert.NoError(t, alone(1, abortOn, log.option()).run(t.Context(), t, func(c *mpi.Comm) error {
			return mpi.WaitAll(c.Go(func() error { return compute(ctx, c) }))
		}))
	})
	for range 2 { // which takes longer than one suspicion
		_, err := alone(1).untilSuspected(t, deadlock)
		require.ErrorContains(t, err, "suspected deadlock")
	}
	end()
	job.Wait()
	require.Empty(t, log.all())
}

func receiveInGoroutine(c *mpi.Comm) error {
	return mpi.WaitAll(c.Go(func() error { return receiveFromRight(c) })) // join
}

const goroutineRingReport = `deadlock: rank 0 waits for rank 1, which waits for rank 0: a cycle
  rank 0: Recv from rank 1 with tag 0 on the world, at ring
  rank 1: Recv from rank 0 with tag 0 on the world, at ring
  ranks 0-1: WaitAll for a goroutine of Go, at join`

func TestDeadlockOfGoroutinesEndsTheJob(t *testing.T) {
	bubble(t, func(t *testing.T) {
		err := mpi.Run(t.Context(), 2, receiveInGoroutine, abortOn)
		require.ErrorIs(t, err, mpi.ErrDeadlock)
		require.Contains(t, markSites(t, err.Error()), goroutineRingReport)
	})
}

func TestHangsOfGoroutinesAreSuspected(t *testing.T) {
	for name, hang := range map[string]struct {
		body func(c *mpi.Comm) error
		text []string
	}{
		"cycle": {receiveInGoroutine, []string{goroutineRingReport}},
		"cycle beside one that sleeps": {func(c *mpi.Comm) error {
			c.Go(func() error { return c.Sleep(forever) })
			return receiveInGoroutine(c)
		}, []string{goroutineRingReport}},
		"blocked outside the library": {rankZeroElsewhere(func(c *mpi.Comm) error {
			return mpi.WaitAll(c.Go(func() error { return awaitEnd(c.Context()) })) // join
		}), []string{
			"rank 1 waits in Barrier for rank 0, which is blocked outside the library",
			"rank 0: WaitAll for a goroutine of Go, at join", "1 other goroutine in mpi_test.awaitEnd, at end",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				logged, _ := alone(2).untilSuspected(t, hang.body)
				require.Len(t, logged, 1)
				for _, text := range hang.text {
					require.Contains(t, markSites(t, logged[0]), text)
				}
			})
		})
	}
}

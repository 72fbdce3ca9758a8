package mpi_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/mpi"
)

// errorList is an error that cannot be compared with ==.
type errorList []error

func (errorList) Error() string     { return "several errors" }
func (l errorList) Unwrap() []error { return l }

func explode(reason any) error { panic(reason) }

// failures are the ways for a rank to end the job, and what Run then reports.
var failures = map[string]struct {
	fail  func(world *mpi.Comm) error
	is    error
	words []string
}{
	"error":            {func(*mpi.Comm) error { return errBoom }, errBoom, []string{"boom"}},
	"uncomparable":     {func(*mpi.Comm) error { return errorList{errBoom} }, errBoom, []string{"several errors"}},
	"panic":            {func(*mpi.Comm) error { return explode("oh no") }, nil, []string{"panic", "oh no", "explode", "failure_test.go"}},
	"panic with error": {func(*mpi.Comm) error { return explode(errBoom) }, errBoom, []string{"explode"}},
	"panic with nil":   {func(*mpi.Comm) error { return explode(nil) }, nil, []string{"panic", "explode"}},
	"Goexit":           {func(*mpi.Comm) error { runtime.Goexit(); return nil }, nil, []string{"Goexit"}},
	"Abort":            {func(c *mpi.Comm) error { return c.Abort(42) }, nil, []string{"42"}},
}

func TestFailureOfOneRankEndsTheJob(t *testing.T) {
	parallel(t)
	for name, failure := range failures {
		t.Run(name, func(t *testing.T) {
			eachJob(t, fewAndMany(), func(t *testing.T, j job) {
				for _, culprit := range []int{0, j.ranks - 1} {
					var returned atomic.Int64
					err := j.run(t.Context(), t, func(world *mpi.Comm) error {
						defer returned.Add(1)
						if err := world.Barrier(); err == nil && world.Rank() == culprit {
							return failure.fail(world)
						}
						err := blockers["Recv"](world, culprit)
						assert.ErrorIs(t, err, mpi.ErrAborted)
						<-world.Context().Done()
						assert.ErrorIs(t, mpi.Send(world, []int{1}, culprit, 0), mpi.ErrAborted)
						assert.ErrorIs(t, world.Barrier(), mpi.ErrAborted)
						return fmt.Errorf("a consequence: %w", err)
					})
					require.EqualValues(t, j.ranks, returned.Load())
					require.Same(t, err, requireRankError(t, err, culprit))
					requireError(t, err, cmp.Or(failure.is, err), append(failure.words, fmt.Sprint("rank ", culprit))...)
					require.NotErrorIs(t, err, mpi.ErrAborted)
				}
			})
		})
	}
}

func TestFailureBeforeAnyMessageIsTheOneReported(t *testing.T) {
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		for range 5 {
			err := j.run(t.Context(), t, func(world *mpi.Comm) error {
				if world.Rank() == 0 {
					return errBoom
				}
				return blockers["Recv"](world, 0)
			})
			require.Same(t, errBoom, requireRankError(t, err, 0).Err)
		}
	})
}

func TestFailureReleasesEveryKindOfCall(t *testing.T) {
	leaveOut(t, usesPlainGo)
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		var waiting sync.WaitGroup
		waiting.Add(len(blockers) + len(collectiveCalls))
		err := j.run(t.Context(), t, func(world *mpi.Comm) error {
			var calls sync.WaitGroup
			defer calls.Wait()
			last := world.Size() - 1
			start := func(name string, call func(c *mpi.Comm) error) {
				c, err := world.Dup()
				if assert.NoError(t, err) && c.Rank() == 0 {
					calls.Go(func() {
						waiting.Done()
						assert.ErrorIs(t, call(c), mpi.ErrAborted, name)
					})
				}
			}
			for _, name := range slices.Sorted(maps.Keys(blockers)) {
				start(name, func(c *mpi.Comm) error { return blockers[name](c.WithContext(c.Context()), last) })
			}
			for _, name := range slices.Sorted(maps.Keys(collectiveCalls)) {
				start(name, func(c *mpi.Comm) error { return collectiveCalls[name](c, 5000) })
			}
			if err := errorOf(mpi.GatherValue(world, 0, last)); err != nil || world.Rank() != last {
				return err
			}
			waiting.Wait()
			return errBoom
		})
		require.ErrorIs(t, err, errBoom)
	})
}

func TestAbortEndsTheJobWhateverTheBodyReturns(t *testing.T) {
	leaveOut(t, usesPlainGo)
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		for code, returned := range map[int]error{0: nil, -3: errBoom, 300: mpi.ErrAborted} {
			err := j.run(t.Context(), t, func(world *mpi.Comm) error {
				reversed, err := world.Split(0, -world.Rank())
				if world.Rank() != 0 {
					<-world.Context().Done()
					return nil
				}
				assert.NoError(t, err)
				assert.ErrorIs(t, reversed.Abort(code), mpi.ErrAborted)
				assert.ErrorIs(t, reversed.Abort(code+1), mpi.ErrAborted)
				return returned
			})
			var abort *mpi.AbortError
			require.ErrorAs(t, requireRankError(t, err, 0), &abort)
			require.Equal(t, code, abort.Code)
		}
	})
}

func TestFailureInAnOperatorEndsTheJob(t *testing.T) {
	parallel(t)
	calls := map[string]func(c *mpi.Comm, fail func()) error{
		"Reduce": func(c *mpi.Comm, fail func()) error {
			return mpi.Reduce(c, make([]int, 5000), make([]int, 5000), mpi.NewOp(func(a, _ int) int { fail(); return a }), 1)
		},
		"AllreduceValue": func(c *mpi.Comm, fail func()) error {
			return errorOf(mpi.AllreduceValue(c, "a", mpi.NewOp(func(a, _ string) string { fail(); return a })))
		},
		"Allreduce": func(c *mpi.Comm, fail func()) error {
			return mpi.Allreduce(c, make([]int, 5000), make([]int, 5000), mpi.NewOp(func(a, _ int) int { fail(); return a }))
		},
	}
	for name, call := range calls {
		for _, algorithm := range either(name == "Allreduce", []string{"auto"}, collectives.Algorithms(collectives.Allreduce)) {
			t.Run(name+"="+algorithm, func(t *testing.T) {
				eachJob(t, fewAndMany(), func(t *testing.T, j job) {
					for word, fail := range map[string]func(){"explode": func() { _ = explode("oh no") }, "Goexit": runtime.Goexit} {
						err := j.run(t.Context(), t, func(world *mpi.Comm) error {
							defer func() { _ = recover() }() // which must not leave the others waiting
							return call(world, fail)
						})
						require.ErrorAs(t, err, new(*mpi.RankError))
						require.ErrorContains(t, err, word)
					}
				}, mpi.WithParam("coll_allreduce", algorithm))
			})
		}
	}
}

func TestCancelledContextIsTheJobsResult(t *testing.T) {
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err := j.run(ctx, t, func(world *mpi.Comm) error {
			if world.Barrier() == nil && world.Rank() == 1 {
				cancel()
			}
			assert.ErrorIs(t, blockers["Recv"](world, 0), mpi.ErrAborted)
			return errBoom
		})
		require.Equal(t, context.Canceled, err)

		require.Equal(t, context.Canceled, j.run(ctx, t, func(*mpi.Comm) error {
			t.Error("a body runs although the context has ended")
			return nil
		}))
	})
}

// The deadlines fall in the wire-up, and in the middle of traffic.
func TestDeadlineAtAnyMomentIsTheJobsResult(t *testing.T) {
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		for step := range 10 {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Microsecond<<step)
			err := j.run(ctx, t, func(world *mpi.Comm) (err error) {
				for buf := make([]int32, 20_000); err == nil; {
					err = mpi.Allreduce(world, buf, buf, mpi.Sum)
				}
				return err
			})
			cancel()
			require.Equal(t, context.DeadlineExceeded, err)
		}
	})
}

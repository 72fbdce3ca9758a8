package mpi_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// recovering runs b on each layout under WithRecovery, with check off and on.
func recovering(t *testing.T, ranks int, b body) {
	t.Helper()
	for _, check := range []string{"off", "on"} {
		t.Run("check "+check, func(t *testing.T) {
			everywhere(t, []int{ranks}, b, mpi.WithRecovery(), mpi.WithParam("check", check))
		})
	}
}

// perishIf fails the calling rank.
func perishIf(doomed bool) {
	if doomed {
		panic(errBoom)
	}
}

// awaitFailure returns once a rank that sends nothing with its tag is known to have failed.
func awaitFailure(t testing.TB, c *mpi.Comm, rank int) {
	t.Helper()
	require.ErrorIs(t, errorOf(c.Probe(rank, 999)), mpi.ErrProcFailed)
	require.Contains(t, c.Failed(), rank)
}

func shrink(t testing.TB, c *mpi.Comm) *mpi.Comm {
	t.Helper()
	rest, err := c.Shrink()
	require.NoError(t, err)
	return rest
}

func agreed(t testing.TB, c *mpi.Comm, ok bool) bool {
	t.Helper()
	all, err := c.Agree(ok)
	require.NoError(t, err)
	return all
}

func TestJobOutlivesEveryKindOfFailure(t *testing.T) {
	for name, failure := range failures {
		if name == "Abort" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			eachJob(t, []int{3}, func(t *testing.T, j job) {
				require.NoError(t, j.run(t.Context(), t, func(world *mpi.Comm) error {
					if world.Rank() == 1 {
						return failure.fail(world)
					}
					assert.ErrorIs(t, world.Barrier(), mpi.ErrProcFailed)
					assert.NoError(t, world.Context().Err())
					assert.Equal(t, []int{1}, world.AckFailed())
					why, _ := errors.AsType[*mpi.RankError](world.Failure(1))
					assert.Equal(t, 1, why.Rank)
					for _, word := range failure.words {
						assert.ErrorContains(t, why, word)
					}
					if failure.is != nil && j.shape == nil {
						assert.ErrorIs(t, why, failure.is)
					}
					return nil
				}))
			}, mpi.WithRecovery())
		})
	}
}

func TestAbortEndsAJobUnderRecovery(t *testing.T) {
	eachJob(t, []int{3}, func(t *testing.T, j job) {
		err := j.run(t.Context(), t, func(world *mpi.Comm) error {
			if world.Rank() == 1 {
				return world.Abort(42)
			}
			assert.ErrorIs(t, errorOf(world.Agree(true)), mpi.ErrAborted)
			assert.ErrorIs(t, errorOf(world.Shrink()), mpi.ErrAborted)
			assert.Empty(t, world.AckFailed())
			return nil
		})
		require.Equal(t, &mpi.RankError{Rank: 1, Err: &mpi.AbortError{Code: 42}}, err)
	}, mpi.WithRecovery())
}

func TestContextEndsAJobUnderRecovery(t *testing.T) {
	eachJob(t, []int{3}, func(t *testing.T, j job) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		require.Equal(t, context.Canceled, j.run(ctx, t, func(world *mpi.Comm) error {
			if err := world.Barrier(); world.Rank() == 1 {
				cancel()
				return err
			}
			return blockers["Recv"](world, 1)
		}))
	}, mpi.WithRecovery())
}

func TestJobSucceedsOnlyIfEveryFailureIsAcknowledged(t *testing.T) {
	parallel(t)
	errLate := errors.New("late")
	// Rank 3 fails, and the others run the code once they know.
	for name, test := range map[string]struct {
		code func(c *mpi.Comm) error
		rank int
		want error
	}{
		"ignored":          {func(*mpi.Comm) error { return nil }, 3, errBoom},
		"only looked at":   {func(c *mpi.Comm) error { _, _ = c.Failed(), c.Failure(3); return nil }, 3, errBoom},
		"only agreed":      {func(c *mpi.Comm) error { return errorOf(c.Agree(true)) }, 3, errBoom},
		"passed on by all": {func(c *mpi.Comm) error { return c.Barrier() }, 3, errBoom},
		"Shrink":           {func(c *mpi.Comm) error { return errorOf(c.Shrink()) }, 0, nil},
		"AckFailed on one rank": {func(c *mpi.Comm) error {
			if c.Rank() == 1 {
				c.AckFailed()
			}
			return nil
		}, 0, nil},
		"a survivor fails too": {func(c *mpi.Comm) error {
			_, err := c.Shrink()
			return either(c.Rank() == 2, err, errLate)
		}, 2, errLate},
	} {
		t.Run(name, func(t *testing.T) {
			eachJob(t, []int{4}, func(t *testing.T, j job) {
				err := j.run(t.Context(), t, func(world *mpi.Comm) error {
					if world.Rank() == 3 {
						return errBoom
					}
					assert.ErrorIs(t, blockers["Recv"](world, 3), mpi.ErrProcFailed)
					return test.code(world)
				})
				if test.want == nil {
					require.NoError(t, err)
				} else {
					require.Same(t, test.want, requireRankError(t, err, test.rank).Err)
				}
			}, mpi.WithRecovery())
		})
	}
}

func TestJobReportsAFailureRatherThanItsConsequence(t *testing.T) {
	eachJob(t, []int{3}, func(t *testing.T, j job) {
		err := j.run(t.Context(), t, func(world *mpi.Comm) error {
			if world.Rank() == 0 {
				return fmt.Errorf("heard of first: %w", mpi.ErrRevoked)
			}
			assert.ErrorIs(t, blockers["Recv"](world, 0), mpi.ErrProcFailed)
			return either(world.Rank() == 2, nil, errBoom)
		})
		require.Same(t, errBoom, requireRankError(t, err, 2).Err)
	}, mpi.WithRecovery())
}

func TestFailedAndFailureSpeakOfTheirCommunicator(t *testing.T) {
	eachJob(t, []int{6}, func(t *testing.T, j job) {
		require.NoError(t, j.run(t.Context(), t, func(world *mpi.Comm) error {
			half, err := world.Split(world.Rank()%2, -world.Rank())
			assert.NoError(t, err)
			if world.Rank() == 0 || world.Rank() == 2 {
				return fmt.Errorf("%w on %d", mpi.ErrTruncate, world.Rank())
			}
			_, err = world.Agree(true)
			assert.NoError(t, err)
			assert.Equal(t, []int{0, 2}, world.Failed())
			if world.Rank() != 4 {
				assert.Empty(t, half.AckFailed())
				assert.NoError(t, half.Failure(2))
				return half.Barrier()
			}
			assert.NoError(t, half.Free())
			assert.Equal(t, []int{1, 2}, half.AckFailed())
			assert.EqualError(t, half.Failure(2), "rank 0: message truncated on 0")
			assert.ErrorIs(t, half.Failure(1), mpi.ErrTruncate)
			for _, rank := range []int{0, 3, mpi.AnySource, mpi.ProcNull} {
				assert.NoError(t, half.Failure(rank))
			}
			return nil
		}))
	}, mpi.WithRecovery())
}

func TestRecoveryCallsOnNilAndFreedCommunicators(t *testing.T) {
	parallel(t)
	recovering(t, 2, func(t testing.TB, world *mpi.Comm) {
		freed, revoked := dup(t, world), dup(t, world)
		require.True(t, agreed(t, world, true))
		require.NoError(t, errors.Join(freed.Free(), revoked.Revoke(), revoked.Free()))
		for _, c := range []*mpi.Comm{nil, new(mpi.Comm), freed, revoked} {
			require.Nil(t, c.Failed())
			require.Nil(t, c.AckFailed())
			require.NoError(t, c.Failure(0))
			requireError(t, c.Revoke(), mpi.ErrComm, "Revoke")
			ok, err := c.Agree(true)
			requireError(t, err, mpi.ErrComm, "Agree")
			require.False(t, ok)
			rest, err := c.Shrink()
			requireError(t, err, mpi.ErrComm, "Shrink")
			require.Nil(t, rest)
		}
	})
}

func TestPanicInAnOperatorEndsAJobUnderRecovery(t *testing.T) {
	op := mpi.NewOp(func(int, int) int { panic(errBoom) })
	eachJob(t, []int{3}, func(t *testing.T, j job) {
		err := j.run(t.Context(), t, func(world *mpi.Comm) error {
			assert.ErrorIs(t, mpi.Allreduce(world, []int{1}, []int{0}, op), mpi.ErrAborted)
			return nil
		})
		require.ErrorIs(t, err, errBoom)
	}, mpi.WithRecovery())
}

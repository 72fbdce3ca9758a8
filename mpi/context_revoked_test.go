package mpi_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestOnlyATimeoutPassesItsClassToTheOtherRanks(t *testing.T) {
	leaveOut(t, usesPlainGo)
	everywhere(t, []int{2}, func(t testing.TB, world *mpi.Comm) {
		for _, timeout := range []time.Duration{0, time.Hour} {
			c := dup(t, world)
			require.NoError(t, world.Barrier())
			if c.Rank() == 0 {
				ctx, cancel := context.WithTimeout(t.Context(), timeout)
				cancel()
				require.ErrorIs(t, c.WithContext(ctx).Barrier(), ctx.Err())
				continue
			}
			err := c.Barrier()
			require.ErrorIs(t, err, mpi.ErrRevoked)
			require.Equal(t, timeout == 0, errors.Is(err, context.DeadlineExceeded), err)
			require.NotErrorIs(t, err, context.Canceled)
		}
	})
}

// lateTimer is a context whose deadline has passed, and whose timer has yet to fire.
type lateTimer struct{ context.Context }

func (lateTimer) Deadline() (time.Time, bool) { return time.Unix(0, 0), true }

func TestARevocationAfterTheDeadlineIsATimeout(t *testing.T) {
	require.NoError(t, mpi.Run(t.Context(), 1, func(c *mpi.Comm) error {
		require.NoError(t, c.Revoke())
		require.Equal(t, context.DeadlineExceeded, c.WithContext(lateTimer{t.Context()}).Barrier())
		return nil
	}))
}

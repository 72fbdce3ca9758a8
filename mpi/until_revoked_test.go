package mpi_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

func TestUntilRevoked(t *testing.T) {
	parallel(t)
	body := func(t testing.TB, world *mpi.Comm) {
		c := dup(t, world)
		ctx, cancel := c.UntilRevoked()
		defer cancel()
		unrelated, cancelUnrelated := world.UntilRevoked()
		require.NoError(t, ctx.Err())
		require.NoError(t, world.Barrier())
		if c.Rank() == 1 {
			require.NoError(t, c.Revoke())
		}
		require.ErrorIs(t, errorOf(mpi.Recv(world.WithContext(ctx), []int{0}, mpi.AnySource, 0)), context.Canceled)
		requireError(t, context.Cause(ctx), mpi.ErrRevoked, "by rank 1")
		require.NoError(t, c.Context().Err())

		late, cancelLate := c.UntilRevoked()
		defer cancelLate()
		require.ErrorIs(t, context.Cause(late), mpi.ErrRevoked)
		require.NoError(t, unrelated.Err())
		cancelUnrelated()
		require.Equal(t, context.Canceled, context.Cause(unrelated))
	}
	mpitest.Run(t, 4, body, mpi.WithLayout(2, 1))
	mpitest.Explore(t, 3, body)
}

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
	"github.com/mpigo/mpigo/transports/transporttest"
)

func TestConformance(t *testing.T) { transporttest.Run(t, unixTransport{}) }

func TestRingRunsOverTheTransport(t *testing.T) {
	var out strings.Builder
	require.NoError(t, mpi.Run(t.Context(), 3, ring,
		mpi.WithLayout(1, 3), mpi.WithTransport(unixTransport{}), mpi.WithParam("transports", "unix"), mpi.WithStdout(&out)))
	require.ElementsMatch(t, []string{"rank 0 got 2 over unix", "rank 1 got 0 over unix", "rank 2 got 1 over unix"},
		strings.Split(strings.TrimSpace(out.String()), "\n"))
}

func TestLargeMessagesAndCommunicators(t *testing.T) {
	mpitest.Run(t, 6, func(t testing.TB, world *mpi.Comm) {
		half, err := world.Split(world.Rank()%2, -world.Rank())
		require.NoError(t, err)
		sums := make([]int, 1<<17)
		sums[len(sums)-1] = world.Rank()
		require.NoError(t, mpi.Allreduce(half, sums, sums, mpi.Sum))
		require.Equal(t, 6+3*(world.Rank()%2), sums[len(sums)-1])
	}, mpi.WithLayout(1, 3), mpi.WithTransport(unixTransport{}), mpi.WithParam("transports", "unix"))
}

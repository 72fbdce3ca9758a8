package mpi_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// awaitReport returns once some rank waits in a call whose line of a report has the given text.
func awaitReport(t testing.TB, c *mpi.Comm, text string) {
	for {
		report, err := c.Report(t.Context())
		require.NoError(t, err)
		if strings.Contains(report, text) {
			return
		}
	}
}

func TestAFailureDuringTheCollectiveOfAGoroutineDoesNotRevoke(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	calls := map[string]func(c *mpi.Comm) error{
		"Barrier":     (*mpi.Comm).Barrier,
		"Allreduce":   func(c *mpi.Comm) error { return mpi.Allreduce(c, int32s(long), int32s(long), mpi.Sum) },
		"Dup":         func(c *mpi.Comm) error { return errorOf(c.Dup()) },
		"CreateGroup": func(c *mpi.Comm) error { return errorOf(c.CreateGroup(c.Group(), 0)) },
	}
	for _, name := range slices.Sorted(maps.Keys(calls)) {
		t.Run(name, func(t *testing.T) {
			everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) {
				if world.Rank() == 2 {
					world.Go(func() error { return calls[name](world) })
					awaitReport(t, world, "rank 2: "+name)
					perishIf(true)
				}
				awaitFailure(t, world, 2)
				rest := shrink(t, world)
				require.ErrorIs(t, calls[name](world), mpi.ErrProcFailed)
				require.NoError(t, rest.Barrier())
				require.NoError(t, errorOf(mpi.Sendrecv(world, int32s(1), 1-world.Rank(), 0, int32s(1), 1-world.Rank(), 0)))
			}, mpi.WithRecovery())
		})
	}
}

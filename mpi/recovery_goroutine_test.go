package mpi_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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
				if err := calls[name](world); err != nil { // the failed rank may have done its part
					require.ErrorIs(t, err, mpi.ErrProcFailed)
				}
				require.NoError(t, rest.Barrier())
				require.NoError(t, errorOf(mpi.Sendrecv(world, int32s(1), 1-world.Rank(), 0, int32s(1), 1-world.Rank(), 0)))
			}, mpi.WithRecovery())
		})
	}
}

func TestAPanicOfAGoroutineFailsOnlyItsRank(t *testing.T) {
	parallel(t)
	leaveOut(t, reliesOnTheEngine)
	for name, body := range map[string]func(c *mpi.Comm, req mpi.Request){
		"waits for it": func(_ *mpi.Comm, req mpi.Request) { assert.ErrorIs(t, mpi.WaitAll(req), mpi.ErrProcFailed) },
		"receives":     func(c *mpi.Comm, _ mpi.Request) { assert.Error(t, errorOf(mpi.Recv(c, int32s(1), 0, 0))) },
		"collective":   func(c *mpi.Comm, _ mpi.Request) { assert.Error(t, c.Barrier()) },
		"sleeps":       func(c *mpi.Comm, _ mpi.Request) { assert.Error(t, c.Sleep(forever)) },
		"its context":  func(c *mpi.Comm, req mpi.Request) { _, _ = req.Wait(); <-c.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			eachJob(t, []int{3}, func(t *testing.T, j job) {
				require.NoError(t, j.run(t.Context(), t, func(world *mpi.Comm) error {
					if world.Rank() == 2 {
						body(world, world.Go(func() error { panic(errBoom) }))
						return nil
					}
					awaitFailure(t, world, 2)
					assert.ErrorContains(t, world.Failure(2), "panic: boom")
					assert.NoError(t, shrink(t, world).Barrier())
					assert.ErrorIs(t, world.Barrier(), mpi.ErrProcFailed)
					return world.Context().Err()
				}))
			}, mpi.WithRecovery(), checkOn)
		})
	}
}

package mpi_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/race"
	"github.com/mpigo/mpigo/mpi"
)

func TestCheckFindsMemoryThatRanksShare(t *testing.T) {
	for name, call := range map[string]func(*mpi.Comm, []int) error{
		"Allreduce":  func(c *mpi.Comm, shared []int) error { return mpi.Allreduce(c, []int{1}, shared, mpi.Sum) },
		"Iallreduce": func(c *mpi.Comm, shared []int) error { return mpi.WaitAll(mpi.Iallreduce(c, shared, shared, mpi.Sum)) },
		"Reduce":     func(c *mpi.Comm, shared []int) error { return mpi.Reduce(c, shared, shared, mpi.Sum, 1) },
		"NewWin":     func(c *mpi.Comm, shared []int) error { return errorOf(mpi.NewWin(c, shared)) },
	} {
		t.Run(name, func(t *testing.T) {
			if race.Enabled && name != "NewWin" {
				t.Skip("the race detector reports it too")
			}
			for _, processes := range []int{1, 2} {
				shared := []int{1}
				err := mpi.Run(t.Context(), 4, func(c *mpi.Comm) error {
					_ = call(c, either(c.Rank() < 2, []int{1}, shared))
					return nil
				}, mpi.WithParam("check", "on"), mpi.WithLayout(1, processes))
				requireError(t, err, mpi.ErrBuffer, "world ranks 0 and 1 passed the same writable memory to "+name, "check_sharing_test.go")
			}
		})
	}
}

func TestCheckLetsRanksShareWhatTheyDoNotWrite(t *testing.T) {
	ones, sums := []int{1}, make([]int, 4)
	require.NoError(t, mpi.Run(t.Context(), 4, func(c *mpi.Comm) error {
		own := sums[c.Rank():][:1]
		require.NoError(t, mpi.Gather(c, ones, sums, 0))
		require.NoError(t, c.Barrier())
		require.NoError(t, mpi.Allreduce(c, ones, own, mpi.Sum))
		win, err := mpi.NewWin(c, own)
		require.NoError(t, err)
		return win.Free()
	}, mpi.WithParam("check", "on")))
	require.Equal(t, []int{4, 4, 4, 4}, sums)
}

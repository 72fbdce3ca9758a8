package mpi_test

import (
	"cmp"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// bytesOfJob returns how many bytes a job in one process allocates.
func bytesOfJob(t *testing.T, ranks int, body func(*mpi.Comm) error) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.NoError(t, alone(ranks, withoutFIFOs).run(t.Context(), t, body))
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

type namedRank struct {
	Rank int
	Name string
}

func nameOfRank(c *mpi.Comm) namedRank { return namedRank{c.Rank(), strconv.Itoa(1e6 + c.Rank())} }

// useWindow has every rank use the part of rank 0.
func useWindow(w *mpi.Win[int], err error) error {
	if err != nil {
		return err
	}
	return cmp.Or(errorOf(w.FetchAndOp(1, 0, 0, mpi.Sum)), w.Lock(0), w.Put([]int{1}, 0, 1), w.Unlock(0), w.FlushAll(), w.Fence(), w.Free())
}

func TestMemoryOfGroupsValuesAndWindowsGrowsWithTheRanks(t *testing.T) {
	const few = 300
	for name, body := range map[string]func(*mpi.Comm) error{
		"Excl and Create": func(c *mpi.Comm) error {
			g, err := c.Group().Excl(0)
			if err != nil {
				return err
			}
			return errorOf(c.Create(g))
		},
		"algebra and CreateGroup": func(c *mpi.Comm) error {
			all := c.Group()
			last, own := include(t, all, c.Size()-1), include(t, all, c.Rank())
			return errorOf(c.CreateGroup(last.Union(all).Union(own).Intersection(all).Difference(last), 0))
		},
		"NewWin":             func(c *mpi.Comm) error { return useWindow(mpi.NewWin(c, []int{0, 0})) },
		"AllocWin":           func(c *mpi.Comm) error { return useWindow(mpi.AllocWin[int](c, 2)) },
		"CreateGroup of one": func(c *mpi.Comm) error { return errorOf(c.CreateGroup(c.Self().Group(), 0)) },
		"Split into pairs":   func(c *mpi.Comm) error { return errorOf(c.Split(c.Rank()/2, 0)) },
		"GatherValue":        func(c *mpi.Comm) error { return errorOf(mpi.GatherValue(c, nameOfRank(c), 0)) },
	} {
		t.Run(name, func(t *testing.T) {
			require.Less(t, bytesOfJob(t, 10*few, body), 15*bytesOfJob(t, few, body))
		})
	}
}

// Each value takes 32 bytes in the result, with its string, and 24 in the message that brings it.
func TestAllgatherValueAllocatesLittleBesideItsResult(t *testing.T) {
	if underRace {
		t.Skip("the race detector empties pools at random")
	}
	const ranks = 500
	gather := bytesOfJob(t, ranks, func(c *mpi.Comm) error { return errorOf(mpi.GatherValue(c, nameOfRank(c), 0)) })
	allgather := bytesOfJob(t, ranks, func(c *mpi.Comm) error { return errorOf(mpi.AllgatherValue(c, nameOfRank(c))) })
	require.Less(t, allgather, gather+72*ranks*ranks)
}

package mpisim_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

var slowLinks = mpisim.Platform{RanksPerHost: 4, Latency: time.Microsecond}

func liveBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAWindowKeepsNoLinkForEachPairThatHasMet(t *testing.T) {
	const ranks = 96
	var kept int64
	before := liveBytes()
	_, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: ranks, Platform: slowLinks}, func(c *mpi.Comm) error {
		w, err := mpi.AllocWin[int](c, ranks)
		for step := range ranks {
			target := (c.Rank() + step) % ranks
			err = errors.Join(err, w.Put([]int{1}, target, c.Rank()), w.Flush(target))
		}
		err = errors.Join(err, c.Barrier())
		if c.Rank() == 0 {
			kept = liveBytes() - before
		}
		return errors.Join(err, w.Free())
	})
	require.NoError(t, err)
	require.Less(t, kept, int64(ranks*ranks)<<10)
}

// The job has more pairs than links, which therefore change hands between operations of all kinds.
func TestOperationsOnLinksThatChangeHands(t *testing.T) {
	const ranks = 40
	for _, platform := range []mpisim.Platform{{}, slowLinks} {
		_, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: ranks, Platform: platform}, func(c *mpi.Comm) error {
			w, err := mpi.AllocWin[int](c, ranks+2)
			for step := range ranks {
				target, count := (c.Rank()+step)%ranks, []int{0}
				err = errors.Join(err, w.Lock(target), w.Get(count, target, ranks), c.Barrier())
				err = errors.Join(err, w.Put([]int{count[0] + 1}, target, ranks), w.Unlock(target))
			}
			for target := range ranks { // only the Fence flushes these
				err = errors.Join(err, w.Put([]int{ranks}, target, c.Rank()), w.Accumulate([]int{1}, target, ranks+1, mpi.Sum), c.Sleep(time.Microsecond))
			}
			err = errors.Join(err, w.Fence())
			if slices.ContainsFunc(w.Local(), func(v int) bool { return v != ranks }) {
				return fmt.Errorf("the part is %v", w.Local())
			}
			return errors.Join(err, w.Free())
		})
		require.NoError(t, err)
	}
}

package mpi_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestFreePassesOnALockThatIsStillHeld(t *testing.T) {
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		for owner := range 2 {
			w := window[int](t, c, overSlice, 1)
			if c.Rank() == 0 {
				require.NoError(t, errors.Join(w.Lock(owner), w.Put([]int{7}, owner, 0), c.Barrier()))
				require.ErrorIs(t, w.Free(), mpi.ErrArg)
				continue
			}
			got := []int{0}
			require.NoError(t, errors.Join(c.Barrier(), w.Lock(owner), w.Get(got, owner, 0), w.Unlock(owner), w.Free()))
			require.Equal(t, 7, got[0])
		}
	})
}

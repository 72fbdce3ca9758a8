package mpiio_test

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

func TestRevokeReachesAFileThatTheRevokerHasDropped(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	mpitest.Run(t, 2, func(t testing.TB, world *mpi.Comm) {
		c, err := world.Dup()
		require.NoError(t, err)
		if c.Rank() == 0 {
			f := create(t, c, name)
			require.NoError(t, world.Barrier())
			require.ErrorIs(t, f.Close(), mpi.ErrRevoked)
			return
		}
		create(t, c, name)
		require.NoError(t, world.Barrier())
		for len(beside(t, name)) > 0 { // until the collector has removed the draft
			runtime.GC()
		}
		require.NoError(t, c.Revoke())
	}, mpi.WithLayout(1, 2))
}

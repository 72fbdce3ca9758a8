package mpiio_test

import (
	"context"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
)

func TestAContextLimitsOnlyTheCallsThatAreGivenIt(t *testing.T) {
	require.Nil(t, (*mpiio.File)(nil).WithContext(t.Context()))
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		ctx, cancel := context.WithCancel(t.Context())
		f := create(t, c.WithContext(ctx), name)
		cancel()
		require.NoError(t, mpiio.WriteAt(f, []byte{'0' + byte(c.Rank())}, int64(c.Rank())))
		for _, limited := range []*mpiio.File{f.WithContext(ctx), f.WithContext(ctx).WithContext(t.Context())} {
			require.ErrorIs(t, mpiio.ReadAt(limited, []byte{0}, 0), context.Canceled)
		}
		require.NoError(t, f.WithContext(t.Context()).Close())
		require.ErrorIs(t, f.Close(), fs.ErrClosed)
		requireContents(t, name, "0123")
	})
}

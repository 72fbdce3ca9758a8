package mpiio_test

import (
	"io/fs"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
)

func TestDiscardReleasesTheOthersAndKeepsTheOldContents(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		onRoot(t, c, func() { require.NoError(t, os.WriteFile(name, []byte("old"), 0o600)) })
		f := create(t, c, name)
		require.NoError(t, mpiio.WriteAt(f, []byte("new"), int64(3*c.Rank())))
		require.NoError(t, c.Barrier())
		if c.Rank() == 2 {
			f.Discard()
			require.ErrorIs(t, f.Close(), fs.ErrClosed)
		} else {
			err := f.Close()
			require.ErrorIs(t, err, mpi.ErrRevoked)
			require.ErrorContains(t, err, "rank 2 has discarded")
		}
		require.NoError(t, c.Barrier())
		requireContents(t, name, "old")
		require.Equal(t, []string{"file"}, beside(t, name))
	})
}

func TestDiscardDoesNothingAfterClose(t *testing.T) {
	(*mpiio.File)(nil).Discard()
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		f := create(t, c, name)
		require.NoError(t, mpiio.WriteAt(f, []byte{'0' + byte(c.Rank())}, int64(c.Rank())))
		require.NoError(t, f.Close())
		f.Discard()
		requireContents(t, name, "0123")
	})
}

func TestTheDraftOfAFileThatIsDroppedIsRemoved(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		require.NoError(t, mpiio.WriteAt(create(t, c, name), []byte{1}, int64(c.Rank())))
		onRoot(t, c, func() {
			for len(beside(t, name)) > 0 { // until the collector has found it
				runtime.GC()
			}
		})
	})
}

func TestAFileIsRevokedAlongWithItsCommunicator(t *testing.T) {
	everywhere(t, func(t testing.TB, world *mpi.Comm, name string) {
		c, err := world.Dup()
		require.NoError(t, err)
		f := create(t, c, name)
		require.NoError(t, world.Barrier())
		if c.Rank() == 3 {
			require.NoError(t, c.Revoke())
		} else {
			require.ErrorIs(t, f.Sync(), mpi.ErrRevoked)
		}
		require.NoError(t, world.Barrier())
		require.ErrorIs(t, f.Close(), mpi.ErrRevoked)
		onRoot(t, world, func() { require.Empty(t, beside(t, name)) })
	})
}

func TestAFileThatIsRenamedBeforeCloseStillGivesItsPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no such permissions")
	}
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		onRoot(t, c, func() {
			require.NoError(t, os.WriteFile(name, nil, 0o600))
			require.NoError(t, os.Chmod(name, 0o640))
		})
		f := create(t, c, name)
		onRoot(t, c, func() { require.NoError(t, os.Rename(name, name+".old")) })
		require.NoError(t, f.Close())
		info, err := os.Stat(name)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o640), info.Mode().Perm())
	})
}

func TestADeviceCanBeTruncatedAndSynced(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, _ string) {
		f, err := mpiio.OpenFile(c, os.DevNull, os.O_WRONLY|os.O_TRUNC, 0)
		require.NoError(t, err)
		require.NoError(t, mpiio.WriteAt(f, []byte{1}, 0))
		require.NoError(t, f.Sync())
		require.NoError(t, f.Close())
	})
}

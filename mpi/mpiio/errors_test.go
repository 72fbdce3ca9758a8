package mpiio_test

import (
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// arguments are a rank's for an array of 4 rows of 3.
type arguments struct {
	block         mpi.View[int32]
	offset        int64
	global, start []int
}

func TestOneRanksBadArgumentFailsAllAndPublishesNothing(t *testing.T) {
	cases := []struct {
		spoil func(*arguments)
		class error
		text  string
	}{
		{func(a *arguments) { a.start[0] = 1 }, mpi.ErrArg, "the blocks of ranks 1 and 3 overlap"},
		{func(a *arguments) { a.start[1] = 1 }, mpi.ErrArg, "rank 3: invalid argument: the block at [3 1] with extents [1 3] is not within global [4 3]"},
		{func(a *arguments) { a.start[0] = -1 }, mpi.ErrArg, "is not within"},
		{func(a *arguments) { a.start[0] = math.MaxInt }, mpi.ErrArg, "is not within"},
		{func(a *arguments) { a.start = nil }, mpi.ErrArg, "start is []"},
		{func(a *arguments) { a.block = mpi.ViewOf(make([]int32, 3)) }, mpi.ErrArg, "the block has the extents [3]"},
		{func(a *arguments) { a.block = mpi.ViewOf(make([]int32, 3), 2, 2) }, mpi.ErrArg, "ViewOf"},
		{func(a *arguments) { a.global[1] = -3 }, mpi.ErrArg, "negative extent"},
		{func(a *arguments) { a.global[1] = math.MaxInt / 8 }, mpi.ErrArg, "too large"},
		{func(a *arguments) { a.offset = -1 }, mpi.ErrArg, "offset is -1"},
		{func(a *arguments) { a.offset = math.MaxInt64 - 47 }, mpi.ErrArg, "past the end of any file"},
		{func(a *arguments) { a.offset = 8 }, mpi.ErrMismatch, "and 8 on rank 3"},
		{func(a *arguments) { a.global[0] = 5 }, mpi.ErrMismatch, "and [5 3] on rank 3"},
	}
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		onRoot(t, c, func() { require.NoError(t, os.WriteFile(name, []byte("old"), 0o600)) })
		for _, test := range cases {
			a := arguments{mpi.ViewOf(make([]int32, 3), 1, 3), 0, []int{4, 3}, []int{c.Rank(), 0}}
			if c.Rank() == 3 {
				test.spoil(&a)
			}
			f := create(t, c, name)
			errs := []error{mpiio.WriteArray(f, a.block, a.offset, a.global, a.start), f.Close()}
			spoilt := arguments{global: make([]int, 2), start: make([]int, 2)}
			if test.spoil(&spoilt); spoilt.offset == 0 { // Save has none
				errs = append(errs, mpiio.Save(c, name, a.block, a.global, a.start))
			}
			for _, err := range errs {
				require.ErrorIs(t, err, test.class)
				require.ErrorContains(t, err, test.text)
				require.ErrorContains(t, err, "errors_test.go:")
			}
		}
		onRoot(t, c, func() {
			requireContents(t, name, "old")
			require.Len(t, beside(t, name), 1)
		})
	})
}

func TestSaveWantsTheWholeArray(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		block := either(c.Rank() == 2, mpi.View[int]{}, mpi.ViewOf([]int{1}))
		err := mpiio.Save(c, name, block, []int{4}, []int{c.Rank()})
		require.ErrorIs(t, err, mpi.ErrArg)
		require.ErrorContains(t, err, "cover only 3 of the 4 elements")
		// The number of elements is right, but one is there twice.
		require.ErrorContains(t, mpiio.Save(c, name, mpi.ViewOf([]int{1}), []int{4}, []int{max(c.Rank(), 1)}), "ranks 0 and 1 overlap")
		require.ErrorContains(t, mpiio.Save(c, name, mpi.View[int]{}, make([]int, 65), nil), "at most 64")
		require.Empty(t, beside(t, name))
	})
}

func TestRanksMustAgreeOnTheNameTheFlagAndTheType(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		odd := c.Rank() == 3
		_, err := mpiio.Create(c, either(odd, name+"3", name))
		require.ErrorIs(t, err, mpi.ErrMismatch)
		require.ErrorContains(t, err, "file3 on rank 3")
		_, err = mpiio.OpenFile(c, name, os.O_CREATE|either(odd, os.O_RDWR, os.O_WRONLY), 0o600)
		require.ErrorIs(t, err, mpi.ErrMismatch)
		if odd {
			err = mpiio.Save(c, name, mpi.ViewOf([]float64{1}), []int{4}, []int{3})
		} else {
			err = saveRanks(c, name, 0)
		}
		require.ErrorIs(t, err, mpi.ErrMismatch)
		require.ErrorContains(t, err, "and float64 on rank 3")
		require.Empty(t, beside(t, name))
	})
}

func TestDifferentCallsAreAMismatch(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout, name string) {
		err := mpi.Run(t.Context(), 4, func(c *mpi.Comm) error {
			if c.Rank() == 3 {
				return c.Barrier()
			}
			return saveRanks(c, name, 0)
		}, l.option(), mpi.WithParam("check", "on"))
		require.ErrorIs(t, err, mpi.ErrMismatch)
		require.ErrorContains(t, err, "called mpiio.Save")
	})
}

func TestErrorsOfTheSystemKeepTheirClassOnEveryRank(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		_, err := mpiio.Open(c, name)
		require.ErrorIs(t, err, fs.ErrNotExist)
		require.ErrorIs(t, err, syscall.ENOENT)
		var path *fs.PathError
		require.ErrorAs(t, err, &path)
		require.Equal(t, name, path.Path)

		_, err = mpiio.Shape(c, name)
		require.ErrorIs(t, err, fs.ErrNotExist)
		for _, bad := range []string{"", filepath.Join(name, "below"), name + "/"} {
			err = saveRanks(c, bad, 0)
			require.ErrorIs(t, err, fs.ErrNotExist, bad)
			require.NotContains(t, err.Error(), "draft")
		}
		require.ErrorIs(t, saveRanks(c, filepath.Dir(name), 0), syscall.EISDIR)
		_, err = mpiio.Open(c, filepath.Dir(name))
		require.ErrorIs(t, err, syscall.EISDIR)

		f, err := mpiio.OpenFile(c, name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		require.NoError(t, err)
		require.ErrorContains(t, mpiio.ReadAt(f, []byte{0}, 0), "only for writing")
		require.NoError(t, f.Close())
		_, err = mpiio.OpenFile(c, name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		require.ErrorIs(t, err, fs.ErrExist)
		_, err = mpiio.OpenFile(c, name, os.O_WRONLY|os.O_APPEND, 0)
		require.ErrorIs(t, err, mpi.ErrArg)

		f, err = mpiio.Open(c, name)
		require.NoError(t, err)
		require.ErrorIs(t, mpiio.ReadAt(f, []byte{0}, 0), io.ErrUnexpectedEOF)
		require.NoError(t, mpiio.ReadAt(f, []byte{}, 9))
		require.ErrorContains(t, mpiio.WriteAt(f, []byte{0}, 0), "only for reading")
		_, err = mpiio.WriteOrdered(f, []byte{0}, 0)
		require.ErrorIs(t, err, syscall.EBADF)
		require.ErrorIs(t, mpiio.ReadArray(f, mpi.Indexed([]byte{0}, []int{0, 0}), 0, []int{2}, []int{0}), mpi.ErrBuffer)
		require.NoError(t, f.Sync())
		require.NoError(t, f.Close())
		onRoot(t, c, func() { require.Len(t, beside(t, name), 1) })
	})
}

func TestOneRanksFailedWriteFailsEveryClose(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		f := create(t, c, name)
		require.Equal(t, c.Rank() == 3, mpiio.WriteAt(f, []byte{1}, int64(2-c.Rank())) != nil)
		err := f.Close()
		require.ErrorIs(t, err, mpi.ErrArg)
		require.ErrorContains(t, err, "because a write has failed: mpiio.WriteAt on rank 3")
		onRoot(t, c, func() { require.Empty(t, beside(t, name)) })
	})
}

func TestNilAndClosedAreErrors(t *testing.T) {
	calls := func(f *mpiio.File) []error {
		_, sizeErr := f.Size()
		_, orderedErr := mpiio.WriteOrdered(f, []int{1}, 0)
		return []error{
			sizeErr, orderedErr, f.Sync(), f.Close(), mpiio.WriteAt(f, []int{1}, 0), mpiio.ReadAt(f, []int{1}, 0),
			mpiio.WriteArray(f, mpi.View[int]{}, 0, nil, nil), mpiio.ReadArray(f, mpi.View[int]{}, 0, nil, nil),
		}
	}
	for _, err := range append(calls(nil), calls(new(mpiio.File))...) {
		require.ErrorIs(t, err, mpi.ErrArg)
	}
	name := filepath.Join(t.TempDir(), "file")
	mpitest.Run(t, 2, func(t testing.TB, world *mpi.Comm) {
		freed, err := world.Dup()
		require.NoError(t, err)
		f := create(t, freed, name)
		require.NoError(t, freed.Free())
		require.NoError(t, f.Close(), "a file outlives the user's communicator")
		for _, err := range calls(f) {
			require.ErrorIs(t, err, fs.ErrClosed)
		}
		for _, c := range []*mpi.Comm{nil, new(mpi.Comm), freed} {
			_, createErr := mpiio.Create(c, name)
			_, openErr := mpiio.Open(c, name)
			_, shapeErr := mpiio.Shape(c, name)
			for _, err := range []error{createErr, openErr, shapeErr, saveRanks(c, name, 0), mpiio.Load(c, name, mpi.View[int]{}, nil, nil)} {
				require.ErrorIs(t, err, mpi.ErrComm)
			}
		}
	})
}

func TestElementsWithPointersAreErrors(t *testing.T) {
	type record struct{ Name string }
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		f, records := create(t, c, name), []record{{"a"}}
		_, orderedErr := mpiio.WriteOrdered(f, records, 0)
		for _, err := range []error{
			orderedErr, mpiio.WriteAt(f, records, 0), mpiio.ReadAt(f, records, 0),
			mpiio.WriteArray(f, mpi.ViewOf(records), 0, []int{4}, []int{c.Rank()}),
			mpiio.ReadArray(f, mpi.ViewOf(records), 0, []int{4}, []int{c.Rank()}), f.Close(),
		} {
			require.ErrorIs(t, err, mpi.ErrType)
			require.ErrorContains(t, err, "field Name is a string")
		}
	})
}

func TestPaddingIsStoredAsZeros(t *testing.T) {
	type pair struct {
		A uint16
		B uint8
	}
	type record struct {
		Flag  uint8
		Pairs [2]pair
		_     [2]uint8
		Last  uint32
	}
	const stored = "\xff\x00" + "\xff\xff\xff\x00\xff\xff\xff\x00" + "\x00\x00" + "\xff\xff\xff\xff"
	mpiio.SetChunkSize(t, 40)
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		records := make([]record, 2)
		memory := unsafe.Slice((*byte)(unsafe.Pointer(&records[0])), 2*len(stored))
		for i := range memory {
			memory[i] = 0xff
		}
		f := create(t, c, name)
		require.NoError(t, mpiio.WriteArray(f, mpi.ViewOf(records, 2, 1), 0, []int{2, 4}, []int{0, c.Rank()}))
		end, err := mpiio.WriteOrdered(f, records, int64(8*len(stored)))
		require.NoError(t, err)
		require.NoError(t, mpiio.WriteAt(f, records, end+int64(c.Rank()*len(memory))))
		require.NoError(t, f.Close())
		requireContents(t, name, strings.Repeat(stored, 24))
		require.Equal(t, strings.Repeat("\xff", len(memory)), string(memory))
	})
}

func TestElementsWithoutBytesWriteNothing(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		f, nothing := create(t, c, name), make([]struct{}, 2)
		end, err := mpiio.WriteOrdered(f, nothing, 7)
		require.NoError(t, err)
		require.EqualValues(t, 7, end)
		require.NoError(t, mpiio.WriteAt(f, nothing, 7))
		require.NoError(t, mpiio.WriteArray(f, mpi.ViewOf(nothing), 0, []int{8}, []int{2 * c.Rank()}))
		require.NoError(t, mpiio.ReadArray(f, mpi.ViewOf(nothing), 0, []int{8}, []int{0}))
		require.NoError(t, f.Close())
		requireContents(t, name, "")
	})
}

package mpiio_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// element returns that of the files of testdata/write.py.
func element[T mpi.Number](index int) (v T) {
	if r, x := reflect.ValueOf(&v).Elem(), float64(index%100); r.CanComplex() {
		r.SetComplex(complex(x, -1-x))
	} else {
		r.Set(reflect.ValueOf(x).Convert(r.Type()))
	}
	return v
}

// reload loads a file of testdata/write.py in slices of its last dimension, checks it, and saves it in dir.
func reload[T mpi.Number](t testing.TB, c *mpi.Comm, name, dir string) {
	shape, err := mpiio.Shape(c, name)
	require.NoError(t, err)
	extents := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", "x")
	require.True(t, strings.HasSuffix(name, "-"+extents+".npy"), "%s has the shape %v", name, shape)
	own := whole(shape)
	if last := len(shape) - 1; last >= 0 {
		own.start[last] = c.Rank() * shape[last] / c.Size()
		own.dims[last] = (c.Rank()+1)*shape[last]/c.Size() - own.start[last]
	}
	indices := own.indices(shape)
	got := make([]T, len(indices))
	block := mpi.ViewOf(got, own.dims...)
	require.NoError(t, mpiio.Load(c, name, block, shape, own.start))
	for i, index := range indices {
		require.Equal(t, element[T](index), got[i], "%s, element %d", name, index)
	}
	if len(shape) == 0 && c.Rank() != c.Size()-1 {
		block = mpi.View[T]{}
	}
	require.NoError(t, mpiio.Save(c, filepath.Join(dir, filepath.Base(name)), block, shape, own.start))
}

type celsius float64

// reloaders has those of every mpi.Number, by NumPy's code.
var reloaders = map[string][]func(testing.TB, *mpi.Comm, string, string){
	"i1": {reload[int8]}, "i2": {reload[int16]}, "i4": {reload[int32]}, "i8": {reload[int64], reload[int]},
	"u1": {reload[uint8]}, "u2": {reload[uint16]}, "u4": {reload[uint32]}, "u8": {reload[uint64], reload[uint], reload[uintptr]},
	"f4": {reload[float32]}, "f8": {reload[float64], reload[celsius]}, "c8": {reload[complex64]}, "c16": {reload[complex128]},
}

// reloadAll returns the files of a directory, and the directory in which it has saved them.
func reloadAll(t *testing.T, l layout, from string) (names []string, to string) {
	names, err := filepath.Glob(filepath.Join(from, "*.npy"))
	require.NoError(t, err)
	require.NotEmpty(t, names)
	to = t.TempDir()
	mpiio.SetChunkSize(t, 48)
	mpitest.Run(t, 4, func(t testing.TB, c *mpi.Comm) {
		for _, name := range names {
			code, _, _ := strings.Cut(filepath.Base(name), "-")
			for _, reload := range reloaders[code] {
				reload(t, c, name, to)
			}
		}
	}, l.option())
	return names, to
}

func TestFixturesLoadAndSaveGivesTheSameBytes(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout, _ string) {
		names, saved := reloadAll(t, l, "testdata")
		for _, name := range names {
			if strings.Contains(name, "-little-C-1-") {
				want, err := os.ReadFile(name)
				require.NoError(t, err)
				requireContents(t, filepath.Join(saved, filepath.Base(name)), string(want))
			}
		}
	})
}

// findNumPy returns a function that runs a script. Debian's packages are for its own interpreter.
func findNumPy(t *testing.T) func(arguments ...string) string {
	for _, python := range []string{"/usr/bin/python3", "python3"} {
		if exec.CommandContext(t.Context(), python, "-c", "import numpy").Run() == nil {
			return func(arguments ...string) string {
				out, err := exec.CommandContext(t.Context(), python, append([]string{"-B"}, arguments...)...).CombinedOutput()
				require.NoError(t, err, string(out))
				return strings.TrimSpace(string(out))
			}
		}
	}
	require.Empty(t, os.Getenv("CI"), "NumPy is missing: apt-get install python3-numpy")
	t.Skip("NumPy is missing: apt-get install python3-numpy")
	return nil
}

func TestBothWaysAgainstNumPy(t *testing.T) {
	python, written := findNumPy(t), t.TempDir()
	python("testdata/write.py", "all", written)
	names, saved := reloadAll(t, layouts[len(layouts)-1], written)
	require.Equal(t, strconv.Itoa(len(names)), python("testdata/check.py", saved))
}

func TestLoadNamesBothSides(t *testing.T) {
	const fixture = "testdata/f8-little-C-1-2x3.npy"
	data, err := os.ReadFile(fixture)
	require.NoError(t, err)
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		got := []float64{-1}
		block, origin := mpi.ViewOf(got, 1, 1), []int{0, 0}
		err := mpiio.Load(c, fixture, mpi.ViewOf([]int64{0}, 1, 1), []int{2, 3}, origin)
		require.ErrorIs(t, err, mpi.ErrType)
		require.ErrorContains(t, err, fixture+" has elements of float64, and the block has int64")
		err = mpiio.Load(c, fixture, block, []int{3, 2}, origin)
		require.ErrorIs(t, err, mpi.ErrCount)
		require.ErrorContains(t, err, "has the shape [2 3], and global is [3 2]")

		for _, cut := range []struct {
			length int
			text   string
		}{
			{0, "within its header, after 0 bytes"},
			{100, "within its header, after 100 bytes"},
			{175, "has 47 bytes after its header, and float64 of shape (2, 3) takes 48"},
		} {
			onRoot(t, c, func() { require.NoError(t, os.WriteFile(name, data[:cut.length], 0o600)) })
			err = mpiio.Load(c, name, block, []int{2, 3}, origin)
			require.ErrorIs(t, err, io.ErrUnexpectedEOF)
			require.ErrorContains(t, err, cut.text)
		}
		require.ErrorContains(t, mpiio.Load(c, "testdata/write.py", block, []int{2, 3}, origin), "write.py: not a .npy file")
		require.Equal(t, []float64{-1}, got)
	})
}

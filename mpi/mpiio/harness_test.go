package mpiio_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
	"github.com/mpigo/mpigo/mpi/mpisim"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// A layout is one way to place a job's ranks.
type layout struct {
	name             string
	hosts, processes int
}

var layouts = []layout{{"process", 1, 1}, {"shm", 1, 4}, {"tcp", 4, 1}, {"mixed", 2, 2}}

func (l layout) option() mpi.Option { return mpi.WithLayout(l.hosts, l.processes) }

// eachLayout runs test on each, with the name of a file in an empty directory.
func eachLayout(t *testing.T, test func(t *testing.T, l layout, name string)) {
	t.Helper()
	for _, l := range layouts {
		t.Run(l.name, func(t *testing.T) { test(t, l, filepath.Join(t.TempDir(), "file")) })
	}
}

// everywhere runs body on each of four ranks, on each layout, under a few seeds and on a simulated cluster.
func everywhere(t *testing.T, body func(t testing.TB, c *mpi.Comm, name string)) {
	t.Helper()
	eachLayout(t, func(t *testing.T, l layout, name string) {
		mpitest.Run(t, 4, func(t testing.TB, c *mpi.Comm) { body(t, c, name) }, l.option())
	})
	t.Run("searched", func(t *testing.T) {
		t.Setenv("MPIGO_EXPLORE_RUNS", cmp.Or(os.Getenv("MPIGO_EXPLORE_RUNS"), "4"))
		mpitest.Explore(t, 4, func(t testing.TB, c *mpi.Comm) { body(t, c, sharedName(t, c)) })
	})
	t.Run("timed", func(t *testing.T) {
		name := filepath.Join(t.TempDir(), "file")
		platform := mpisim.Platform{RanksPerHost: 2, Latency: time.Microsecond, Bandwidth: 1e9, Jitter: time.Microsecond}
		_, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: 4, Platform: platform}, func(c *mpi.Comm) error {
			body(t, c, name)
			return nil
		}, mpi.WithParam("check", "on"))
		require.NoError(t, err)
	})
}

// sharedName returns on every rank the name of a file in an empty directory of this run.
func sharedName(t testing.TB, c *mpi.Comm) (name string) {
	if c.Rank() == 0 {
		name = filepath.Join(t.TempDir(), "file")
	}
	name, err := mpi.BcastValue(c, name, 0)
	require.NoError(t, err)
	return name
}

// onRoot runs f on rank 0, while the others wait.
func onRoot(t testing.TB, c *mpi.Comm, f func()) {
	require.NoError(t, c.Barrier())
	if c.Rank() == 0 {
		f()
	}
	require.NoError(t, c.Barrier())
}

func create(t testing.TB, c *mpi.Comm, name string) *mpiio.File {
	f, err := mpiio.Create(c, name)
	require.NoError(t, err)
	return f
}

// saveRanks saves the array whose element i is base plus i, of which each rank has one.
func saveRanks(c *mpi.Comm, name string, base int) error {
	return mpiio.Save(c, name, mpi.ViewOf([]int{base + c.Rank()}), []int{c.Size()}, []int{c.Rank()})
}

// loadAll returns the whole of a file with one dimension.
func loadAll[T mpi.Number](c *mpi.Comm, name string) ([]T, error) {
	shape, err := mpiio.Shape(c, name)
	if err != nil {
		return nil, err
	}
	if len(shape) != 1 {
		return nil, fmt.Errorf("the shape is %v", shape)
	}
	all := make([]T, shape[0])
	return all, mpiio.Load(c, name, mpi.ViewOf(all), shape, []int{0})
}

func requireContents(t testing.TB, name, want string) {
	t.Helper()
	got, err := os.ReadFile(name)
	require.NoError(t, err)
	require.Equal(t, want, string(got))
}

// beside returns the names in the directory of a file.
func beside(t testing.TB, name string) (names []string) {
	entries, err := os.ReadDir(filepath.Dir(name))
	require.NoError(t, err)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

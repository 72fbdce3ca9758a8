package mpi_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/stacks"
	"github.com/mpigo/mpigo/mpi"
)

// Lengths in int32s of a message that does not wait for its receive, and of one that does.
const (
	short = 3
	long  = 70_001
	waits = 32<<10 + 1 // the shortest that waits on every layout
)

var errBoom = errors.New("boom")

// shortAndLong runs test for a length on each side of the eager limit.
func shortAndLong(t *testing.T, test func(t *testing.T, n int)) {
	t.Helper()
	t.Run("short", func(t *testing.T) { test(t, short) })
	t.Run("long", func(t *testing.T) { test(t, long) })
}

// element is the i'th number of the pattern for seed.
func element(seed, i int) int32 { return int32(seed*1_000_003 + i*7 + 1) }

// pattern returns n numbers that differ by place and by seed.
func pattern(seed, n int) []int32 { return fill(make([]int32, n), seed) }

func fill(buf []int32, seed int) []int32 {
	for i := range buf {
		buf[i] = element(seed, i)
	}
	return buf
}

// requireEach is require.Equal for long slices: quick, and brief when it fails.
func requireEach[T comparable](t testing.TB, got []T, want func(i int) T, what ...any) {
	for i, v := range got {
		if v != want(i) {
			t.Helper()
			t.Fatalf("element %d of %d is %v, not %v %v", i, len(got), v, want(i), what)
		}
	}
}

func requirePattern(t testing.TB, got []int32, seed int, what ...any) {
	requirePatternFrom(t, got, seed, 0, what...)
}

// requirePatternFrom wants the elements of the pattern from offset on.
func requirePatternFrom(t testing.TB, got []int32, seed, offset int, what ...any) {
	for i, v := range got { // without a call for each element, or of Helper
		if v != element(seed, offset+i) {
			t.Helper()
			requireEach(t, got, func(i int) int32 { return element(seed, offset+i) }, what...)
		}
	}
}

func requireZeros(t testing.TB, got []int32) {
	t.Helper()
	requireEach(t, got, func(int) int32 { return 0 })
}

// requireError wants an error of the class whose text has all the words.
func requireError(t testing.TB, err, class error, words ...string) {
	t.Helper()
	require.ErrorIs(t, err, class)
	for _, word := range words {
		require.ErrorContains(t, err, word)
	}
}

func requireRankError(t testing.TB, err error, rank int) *mpi.RankError {
	t.Helper()
	var failure *mpi.RankError
	require.ErrorAs(t, err, &failure)
	require.Equal(t, rank, failure.Rank, err)
	return failure
}

func requirePending(t testing.TB, r mpi.Request) {
	t.Helper()
	_, done, err := r.Test()
	require.NoError(t, err)
	require.False(t, done, "the request has completed")
}

// either returns unusual if odd is set, and otherwise usual.
func either[T any](odd bool, usual, unusual T) T {
	if odd {
		return unusual
	}
	return usual
}

// errorOf drops the result of a call.
func errorOf[T any](_ T, err error) error { return err }

func errorOfBoth[T, U any](_ T, _ U, err error) error { return err }

func send(t testing.TB, c *mpi.Comm, seed, n, dest, tag int) {
	t.Helper()
	require.NoError(t, mpi.Send(c, pattern(seed, n), dest, tag))
}

// expect receives a message that must be the pattern for seed.
func expect(t testing.TB, c *mpi.Comm, seed, n, source, tag int) mpi.Status {
	t.Helper()
	buf := make([]int32, n)
	status, err := mpi.Recv(c, buf, source, tag)
	require.NoError(t, err)
	require.Equal(t, n, status.Count)
	requirePattern(t, buf, seed)
	return status
}

func wait(t testing.TB, r mpi.Request) mpi.Status {
	t.Helper()
	status, err := r.Wait()
	require.NoError(t, err)
	return status
}

func dup(t testing.TB, c *mpi.Comm) *mpi.Comm {
	t.Helper()
	twin, err := c.Dup()
	require.NoError(t, err)
	return twin
}

func split(t testing.TB, c *mpi.Comm, color, key int) *mpi.Comm {
	t.Helper()
	part, err := c.Split(color, key)
	require.NoError(t, err)
	return part
}

func neighbours(c *mpi.Comm) (left, right int) {
	return (c.Rank() + c.Size() - 1) % c.Size(), (c.Rank() + 1) % c.Size()
}

// exercise checks that long and short messages and a collective work on c.
func exercise(t testing.TB, c *mpi.Comm) {
	t.Helper()
	left, right := neighbours(c)
	for _, n := range []int{short, 5000} {
		buf := pattern(c.Rank(), n)
		require.NoError(t, errorOf(mpi.Sendrecv(c, buf, right, 0, buf, left, 0)))
		requirePattern(t, buf, left)
	}
	total, err := mpi.AllreduceValue(c, c.Rank()+1, mpi.Sum)
	require.NoError(t, err)
	require.Equal(t, c.Size()*(c.Size()+1)/2, total)
}

// withoutFIFOs is for a test that measures the heap to the kilobyte. A mailbox's FIFO takes
// its memory in steps of 128 KiB, at moments that depend on which goroutine meets a message.
var withoutFIFOs = mpi.WithParam("unexpected_limit", "3MiB")

// liveHeap returns the bytes in use, once pools have been emptied.
func liveHeap() int64 {
	var stats runtime.MemStats
	stacks.WithoutProfiles(func() { // which the hang detector takes at any moment
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
	})
	return int64(stats.HeapAlloc)
}

package mpi_test

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/mpigo/mpigo/mpi"
)

// On the mixed layout, ranks reach an element of rank 0 from its process, by shm and by TCP at once.

func TestEveryTicketIsDrawnOnce(t *testing.T) {
	leaveOut(t, usesPlainGo)
	const goroutines, draws = 2, 100
	eachWindow(t, []int{8}, 1, func(t testing.TB, c *mpi.Comm, w *mpi.Win[int]) {
		own := make([]int, goroutines*draws)
		var g errgroup.Group
		for part := range slices.Chunk(own, draws) {
			g.Go(func() (err error) {
				for i := 0; i < draws && err == nil; i++ {
					part[i], err = w.FetchAndOp(1, 0, 0, mpi.Sum)
				}
				return err
			})
		}
		require.NoError(t, g.Wait())
		all := make([]int, c.Size()*len(own))
		require.NoError(t, mpi.Allgather(c, own, all))
		slices.Sort(all)
		requireEach(t, all, func(i int) int { return i })
	})
}

// countUp has every rank add to each element of rank 0 in all four ways. Swap takes the sum out, and Accumulate puts it back.
func countUp[T mpi.Number](t testing.TB, c *mpi.Comm, w *mpi.Win[T]) {
	const rounds = 5
	ones := slices.Repeat([]T{1}, w.Len(0))
	for range rounds {
		require.NoError(t, w.Accumulate(ones, 0, 0, mpi.Sum))
		for i := range 3 {
			seen := must(w.FetchAndOp(1, 0, i, mpi.Sum))
			for want := seen + 1; ; want = seen {
				if seen = must(w.CompareAndSwap(want, want+1, 0, i)); seen == want {
					break
				}
			}
			require.NoError(t, w.Accumulate([]T{must(w.Swap(0, 0, i))}, 0, i, mpi.Sum))
		}
	}
	fence(t, w)
	var each T
	for range rounds * c.Size() {
		each++
	}
	got := make([]T, len(ones))
	require.NoError(t, w.Get(got, 0, 0))
	requireEach(t, got, func(i int) T { return either(i < 3, each, 3*each) })
	require.NoError(t, w.Free())
}

// misaligned returns n complex64s that straddle words.
func misaligned(n int) []complex64 {
	words := make([]uint64, n+1)
	return unsafe.Slice((*complex64)(unsafe.Add(unsafe.Pointer(&words[0]), 4)), n)
}

func TestAtomicOperationsMixOnEveryWidth(t *testing.T) {
	const n = 5000 // of the widest, more than a frame takes
	everywhere(t, []int{8}, func(t testing.TB, c *mpi.Comm) {
		for _, kind := range winKinds {
			countUp(t, c, window[uint8](t, c, kind, n))
			countUp(t, c, window[int16](t, c, kind, n))
			countUp(t, c, window[int32](t, c, kind, n))
			countUp(t, c, window[float32](t, c, kind, n))
			countUp(t, c, window[uint64](t, c, kind, n))
			countUp(t, c, window[float64](t, c, kind, n))
			countUp(t, c, window[complex64](t, c, kind, n))
			countUp(t, c, window[complex128](t, c, kind, n))
		}
		countUp(t, c, must(mpi.NewWin(c, misaligned(n))))
	})
}

// applies checks one operator on the part of the other of two ranks.
func applies[T any](t testing.TB, c *mpi.Comm, op mpi.Op[T], start, v, want T) {
	t.Helper()
	peer, w := 1-c.Rank(), must(mpi.NewWin(c, []T{start, start}))
	require.NoError(t, w.Accumulate([]T{v}, peer, 0, op))
	require.Equal(t, start, must(w.FetchAndOp(v, peer, 1, op)))
	fence(t, w)
	require.Equal(t, []T{want, want}, w.Local())
	require.NoError(t, w.Free())
}

func TestEveryBuiltInOperatorWorksOnAWindow(t *testing.T) {
	type loc = mpi.Loc[float32]
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		applies(t, c, mpi.Sum, int32(5), -7, -2)
		applies(t, c, mpi.Sum, 0.5, 0.25, 0.75)
		applies(t, c, mpi.Prod, 2i, 3i, -6)
		applies(t, c, mpi.Prod, uint16(300), 300, 90000%65536)
		applies(t, c, mpi.Min, -1, 3, -1)
		applies(t, c, mpi.Max, uint32(1), math.MaxUint32, math.MaxUint32)
		applies(t, c, mpi.And, true, false, false)
		applies(t, c, mpi.Or, false, true, true)
		applies(t, c, mpi.Xor, true, true, false)
		applies(t, c, mpi.BitAnd, 0b110, 0b011, 0b010)
		applies(t, c, mpi.BitOr, int32(0b110), 0b011, 0b111)
		applies(t, c, mpi.BitXor, int8(0b110), 0b011, 0b101)
		applies(t, c, mpi.MinLoc, loc{2, 7}, loc{2, 3}, loc{2, 3})
		applies(t, c, mpi.MaxLoc, loc{2, 7}, loc{4, 9}, loc{4, 9})
	})
}

func TestOneGoroutinesUpdatesOfAnElementKeepTheirOrder(t *testing.T) {
	parallel(t)
	const n = 20_000
	eachWindow(t, []int{2}, n, func(t testing.TB, c *mpi.Comm, w *mpi.Win[uint32]) {
		peer, want := 1-c.Rank(), uint32(0)
		for i := range uint32(20) {
			require.NoError(t, w.Accumulate(slices.Repeat([]uint32{i}, n), peer, 0, mpi.Sum))
			require.NoError(t, w.Accumulate([]uint32{3}, peer, n-1, mpi.Prod))
			want = (want + i) * 3
		}
		require.Equal(t, want, must(w.Swap(0, peer, n-1)))
	})
}

// ignoresPadding has rank 0 start with an element whose memory is all ones, and rank 1 name it with zeros for padding.
func ignoresPadding[T comparable](t testing.TB, c *mpi.Comm, ones, other T) {
	t.Helper()
	w := window[T](t, c, allocated, 1)
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&w.Local()[0])), unsafe.Sizeof(ones))
	copy(memory, slices.Repeat([]byte{0xff}, len(memory)))
	fence(t, w)
	require.Equal(t, ones, must(w.CompareAndSwap(other, other, 1-c.Rank(), 0)))
	require.Equal(t, ones, must(w.CompareAndSwap(ones, other, 1-c.Rank(), 0)))
	fence(t, w)
	require.Equal(t, other, w.Local()[0])
}

func TestCompareAndSwapComparesBitsButNotPadding(t *testing.T) {
	type word struct {
		A int8
		B int32
	}
	type wide struct {
		A int16
		B [2]word
		C int64
	}
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		ignoresPadding(t, c, word{-1, -1}, word{-1, 2})
		ignoresPadding(t, c, wide{-1, [2]word{{-1, -1}, {-1, -1}}, -1}, wide{-1, [2]word{{-1, -1}, {0, -1}}, -1})

		peer, w := 1-c.Rank(), must(mpi.NewWin(c, []float64{math.NaN(), 0}))
		must(w.CompareAndSwap(math.NaN(), 1, peer, 0))
		must(w.CompareAndSwap(math.Copysign(0, -1), 1, peer, 1))
		fence(t, w)
		require.Equal(t, []float64{1, 0}, w.Local())
	})
}

func TestAtomicElementsHaveUpTo2KiB(t *testing.T) {
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		peer, largest := 1-c.Rank(), window[[2048]byte](t, c, overSlice, 1)
		must(largest.CompareAndSwap([2048]byte{}, [2048]byte{2047: 1}, peer, 0))
		require.Equal(t, [2048]byte{2047: 1}, must(largest.Swap([2048]byte{}, peer, 0)))

		larger := window[[2049]byte](t, c, overSlice, 1)
		requireError(t, errorOf(larger.Swap([2049]byte{}, peer, 0)), mpi.ErrType, "2049", "2048")
		require.NoError(t, larger.Put(make([][2049]byte, 1), peer, 0))
	})
}

package mpi_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// A winKind is one of the two ways to make a window.
type winKind bool

const (
	overSlice winKind = false
	allocated winKind = true
)

var winKinds = []winKind{overSlice, allocated}

func (k winKind) String() string { return either(k == allocated, "NewWin", "AllocWin") }

// window returns one in which the caller has n elements that are zero.
func window[T any](t testing.TB, c *mpi.Comm, kind winKind, n int) *mpi.Win[T] {
	t.Helper()
	var w *mpi.Win[T]
	var err error
	if kind == allocated {
		w, err = mpi.AllocWin[T](c, n)
	} else {
		w, err = mpi.NewWin(c, make([]T, n))
	}
	require.NoError(t, err)
	return w
}

// eachWindow runs b on every layout, with a window of each kind that it then frees.
func eachWindow[T any](t *testing.T, sizes []int, n int, b func(t testing.TB, c *mpi.Comm, w *mpi.Win[T]), opts ...mpi.Option) {
	t.Helper()
	everywhere(t, sizes, func(t testing.TB, c *mpi.Comm) {
		for _, kind := range winKinds {
			w := window[T](t, c, kind, n)
			b(t, c, w)
			require.NoError(t, w.Free(), kind)
		}
	}, opts...)
}

func fence[T any](t testing.TB, w *mpi.Win[T]) {
	t.Helper()
	require.NoError(t, w.Fence())
}

// must returns the result of an atomic operation that cannot fail.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// winSizes are lengths in int32s around those at which a Put or a Get changes its way, and above that of a stream.
var winSizes = []int{0, 1, 1024, 1025, 8192, 8193, long, 1<<20 + 5}

func TestPutAndGetMoveEverySize(t *testing.T) {
	parallel(t)
	room := slices.Max(winSizes) + 2
	eachWindow(t, []int{1, 3}, room, func(t testing.TB, c *mpi.Comm, w *mpi.Win[int32]) {
		left, right := neighbours(c)
		for _, n := range winSizes {
			for _, blocking := range []bool{true, false} {
				clear(w.Local()[:n+2])
				fence(t, w)
				src := pattern(c.Rank(), n)
				if blocking {
					require.NoError(t, w.Put(src, right, 1))
				} else {
					wait(t, w.Iput(src, right, 1))
				}
				clear(src)
				fence(t, w)
				requirePattern(t, w.Local()[1:][:n], left, n)
				requireZeros(t, []int32{w.Local()[0], w.Local()[n+1]})
				if blocking {
					require.NoError(t, w.Get(src, right, 1))
				} else {
					wait(t, w.Iget(src, right, 1))
				}
				requirePattern(t, src, c.Rank(), n)
				fence(t, w)
			}
		}
	})
}

func TestViewsLieSideBySideInAWindow(t *testing.T) {
	parallel(t)
	eachWindow(t, []int{2}, 300_000, func(t testing.TB, c *mpi.Comm, w *mpi.Win[int32]) {
		peer := 1 - c.Rank()
		for _, n := range []int{0, 5, 299_999} {
			require.NoError(t, w.PutView(mpi.Strided(pattern(c.Rank(), 2*n), n, 1, 2), peer, 1))
			fence(t, w)
			requireEach(t, w.Local()[1:][:n], func(i int) int32 { return element(peer, 2*i) })
			back := make([]int32, 3*n)
			require.NoError(t, w.GetView(mpi.Strided(back, n, 1, 3), peer, 1))
			requireEach(t, back, func(i int) int32 { return either(i%3 == 0, 0, element(c.Rank(), i/3*2)) })
			fence(t, w)
		}
	})
}

func TestFlushCoversRequestsThatHaveNotBeenWaitedFor(t *testing.T) {
	const pieces = 8
	eachWindow(t, []int{2}, pieces*long, func(t testing.TB, c *mpi.Comm, w *mpi.Win[int32]) {
		if c.Rank() == 1 {
			expect(t, c, 0, 0, 0, 0)
			requirePattern(t, w.Local(), 7)
			return
		}
		src, reqs := pattern(7, pieces*long), []mpi.Request{}
		for i := range pieces {
			reqs = append(reqs, w.Iput(src[i*long:][:long], 1, i*long))
		}
		require.NoError(t, w.Flush(1))
		send(t, c, 0, 0, 1, 0)
		require.NoError(t, mpi.WaitAll(reqs...))
	})
}

func TestWritesGoOnWithoutCredit(t *testing.T) {
	parallel(t)
	const n = 3000
	for _, limit := range []string{"0", "64KiB"} {
		placed(2, 2, 1, mpi.WithParam("unexpected_limit", limit)).pass(t, func(t testing.TB, c *mpi.Comm) {
			w, peer := window[int32](t, c, overSlice, 2*n), 1-c.Rank()
			for i := range n {
				require.NoError(t, w.Put([]int32{element(1, i)}, peer, i))
				require.NoError(t, w.Accumulate([]int32{element(1, n+i)}, peer, n+i, mpi.Sum))
			}
			fence(t, w)
			requirePattern(t, w.Local(), 1)
		})
	}
}

func TestPartsHaveTheirOwnLengths(t *testing.T) {
	leaveOut(t, testsARealJob)
	everywhere(t, []int{5}, func(t testing.TB, c *mpi.Comm) {
		for _, kind := range winKinds {
			w := window[int32](t, c, kind, 3*c.Rank())
			require.Len(t, w.Local(), 3*c.Rank())
			require.Equal(t, 3*c.Rank(), cap(w.Local()))
			requireZeros(t, w.Local())
			fill(w.Local(), c.Rank())
			fence(t, w)
			for rank := range c.Size() {
				require.Equal(t, 3*rank, w.Len(rank))
				route := c.Route(rank)[0].Transport
				shared := w.Shared(rank)
				require.Equal(t, route == "self" || route == "shm" && kind == allocated, shared != nil, "%v, %s", kind, route)
				require.Len(t, shared, either(shared != nil, 0, 3*rank))
				requirePattern(t, shared, rank)
			}
			require.Nil(t, w.Shared(c.Size()))
			require.Zero(t, w.Len(mpi.ProcNull))
			require.NoError(t, w.Free())
		}
	})
}

func TestAWindowHasTheRanksOfItsCommunicatorAndOutlivesIt(t *testing.T) {
	everywhere(t, []int{6}, func(t testing.TB, world *mpi.Comm) {
		for _, kind := range winKinds {
			c := split(t, world, world.Rank()%2, -world.Rank())
			w, rank := window[int](t, c, kind, 1), c.Rank()
			require.NoError(t, c.Free())
			require.NoError(t, w.Put([]int{world.Rank()}, (rank+1)%3, 0))
			fence(t, w)
			require.Equal(t, (world.Rank()+2)%6, w.Local()[0])
			require.NoError(t, w.Free())
		}
	})
}

func TestAWindowOfElementsWithoutSize(t *testing.T) {
	eachWindow(t, []int{2}, 4, func(t testing.TB, c *mpi.Comm, w *mpi.Win[struct{}]) {
		require.Len(t, w.Local(), 4)
		require.NoError(t, w.Put(make([]struct{}, 4), 1, 0))
		require.NoError(t, errorOf(w.Swap(struct{}{}, 1-c.Rank(), 3)))
		require.ErrorIs(t, w.Get(make([]struct{}, 4), 1, 1), mpi.ErrCount)
	})
}

func TestTheTargetNeedNotCallTheLibrary(t *testing.T) {
	parallel(t)
	for _, kind := range winKinds {
		pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
			w := window[int32](t, c, kind, long)
			meet()
			require.NoError(t, w.Lock(1))
			require.NoError(t, w.Put(pattern(3, long), 1, 0))
			require.NoError(t, w.Unlock(1))
			require.Equal(t, element(3, 0), must(w.FetchAndOp(0, 1, 0, mpi.Sum)))
			back := make([]int32, long)
			require.NoError(t, w.Get(back, 1, 0))
			requirePattern(t, back, 3)
			meet()
		}, func(t testing.TB, c *mpi.Comm, meet func()) {
			window[int32](t, c, kind, long)
			meet()
			meet()
		})
	}
}

func TestAPartStaysAfterItsRankHasReturned(t *testing.T) {
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		windows := []*mpi.Win[int32]{window[int32](t, c, overSlice, long), window[int32](t, c, allocated, long)}
		if c.Rank() == 1 {
			return
		}
		// An agreement waits for a rank until that has returned.
		require.NoError(t, errorOf(c.Agree(true)))
		for _, w := range windows {
			require.NoError(t, w.Lock(1))
			require.NoError(t, w.Put(pattern(3, long), 1, 0))
			require.NoError(t, w.Unlock(1))
			back := make([]int32, long)
			require.NoError(t, w.Get(back, 1, 0))
			requirePattern(t, back, 3)
		}
	})
}

func TestWhatARankHasPutArrivesAlthoughItReturnsAtOnce(t *testing.T) {
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		w := window[int32](t, c, overSlice, 1000)
		if c.Rank() == 1 {
			for i := range 1000 {
				require.NoError(t, w.Put([]int32{element(2, i)}, 0, i))
			}
			return
		}
		require.NoError(t, errorOf(c.Agree(true)))
		requirePattern(t, w.Local(), 2)
	})
}

func TestASliceThatIsKeptAfterFreeReachesNoOtherWindow(t *testing.T) {
	everywhere(t, []int{3}, func(t testing.TB, c *mpi.Comm) {
		var kept [][]int32
		for range 4 {
			w := window[int32](t, c, allocated, 5000)
			for _, old := range kept {
				fill(old, 9)
			}
			fence(t, w)
			requireZeros(t, w.Local())
			kept = append(kept, w.Local())
			require.NoError(t, w.Free())
			require.Nil(t, w.Local())
		}
	})
}

func TestAllocWinFailsOnAllRanksWhenOneAsksForTooMuch(t *testing.T) {
	everywhere(t, []int{4}, func(t testing.TB, c *mpi.Comm) {
		for _, n := range []int{1 << 42, math.MaxInt / 8, math.MaxInt} {
			w, err := mpi.AllocWin[float64](c, either(c.Rank() == 2, 10, n))
			require.Nil(t, w)
			require.ErrorContains(t, err, "memory")
			require.ErrorContains(t, err, "AllocWin")
		}
		requireError(t, errorOf(mpi.AllocWin[float64](c, either(c.Rank() == 2, 10, -1))), mpi.ErrArg, "-1 on rank 2")
		require.NoError(t, window[float64](t, c, allocated, 10).Free())
		exercise(t, c)
	})
}

func TestMisuseOfAWindowIsAnError(t *testing.T) {
	eachWindow(t, []int{2}, 4, func(t testing.TB, c *mpi.Comm, w *mpi.Win[int]) {
		peer, two := 1-c.Rank(), make([]int, 2)
		for _, offset := range []int{-1, 3, 5, math.MaxInt, math.MinInt} {
			requireError(t, w.Put(two, peer, offset), mpi.ErrCount, "Put on rank", "has 4 elements", "win_test.go")
			require.ErrorIs(t, w.Get(two, peer, offset), mpi.ErrCount)
			require.ErrorIs(t, w.Accumulate(two, peer, offset, mpi.Sum), mpi.ErrCount)
			require.ErrorIs(t, w.PutView(mpi.ViewOf(two), peer, offset), mpi.ErrCount)
			require.ErrorIs(t, errorOf(w.Iget(two, peer, offset).Wait()), mpi.ErrCount)
		}
		for _, offset := range []int{-1, 4} {
			require.ErrorIs(t, errorOf(w.FetchAndOp(1, peer, offset, mpi.Sum)), mpi.ErrCount)
			require.ErrorIs(t, errorOf(w.Swap(1, peer, offset)), mpi.ErrCount)
			require.ErrorIs(t, errorOf(w.CompareAndSwap(0, 1, peer, offset)), mpi.ErrCount)
		}
		for _, rank := range []int{-1, 2, mpi.AnySource} {
			for name, call := range callsOn(w, rank) {
				requireError(t, call(), mpi.ErrRank, name)
			}
		}
		for name, call := range callsOn(w, mpi.ProcNull) {
			require.NoError(t, call(), name)
		}
		for _, op := range []mpi.Op[int]{nil, mpi.NewOp(func(a, b int) int { return a + b }), func() (none mpi.Reduction[int]) { return }} {
			requireError(t, w.Accumulate(two, peer, 0, op), mpi.ErrArg, "built-in")
			require.ErrorIs(t, errorOf(w.FetchAndOp(1, peer, 0, op)), mpi.ErrArg)
		}
		require.ErrorIs(t, w.PutView(mpi.ViewOf(two, 3), peer, 0), mpi.ErrArg)
		require.ErrorIs(t, w.GetView(mpi.Indexed(two, []int{1, 1}), peer, 0), mpi.ErrBuffer)
		require.ErrorIs(t, w.PutView(mpi.Strided(w.Local(), 2, 1, 2), c.Rank(), 1), mpi.ErrBuffer)
		require.ErrorIs(t, w.Accumulate(w.Local()[:2], c.Rank(), 1, mpi.Sum), mpi.ErrBuffer)
		requireError(t, w.Unlock(peer), mpi.ErrArg, "does not hold")
		require.NoError(t, w.RLock(peer))
		require.ErrorIs(t, w.Unlock(peer), mpi.ErrArg)
		require.NoError(t, w.RUnlock(peer))
		require.ErrorIs(t, w.RUnlock(peer), mpi.ErrArg)
		fence(t, w)
		require.Equal(t, make([]int, 4), w.Local())
	})
}

// callsOn returns every call that names a rank.
func callsOn(w *mpi.Win[int], rank int) map[string]func() error {
	one := make([]int, 1)
	return map[string]func() error{
		"Put":            func() error { return w.Put(one, rank, 0) },
		"Get":            func() error { return w.Get(one, rank, 0) },
		"Iput":           func() error { return errorOf(w.Iput(one, rank, 0).Wait()) },
		"Iget":           func() error { return errorOf(w.Iget(one, rank, 0).Wait()) },
		"PutView":        func() error { return w.PutView(mpi.ViewOf(one), rank, 0) },
		"GetView":        func() error { return w.GetView(mpi.ViewOf(one), rank, 0) },
		"Accumulate":     func() error { return w.Accumulate(one, rank, 0, mpi.Sum) },
		"FetchAndOp":     func() error { return errorOf(w.FetchAndOp(1, rank, 0, mpi.Sum)) },
		"Swap":           func() error { return errorOf(w.Swap(1, rank, 0)) },
		"CompareAndSwap": func() error { return errorOf(w.CompareAndSwap(0, 1, rank, 0)) },
		"Flush":          func() error { return w.Flush(rank) },
		"Lock":           func() error { return w.Lock(rank) },
		"Unlock":         func() error { return w.Unlock(rank) },
		"RLock":          func() error { return w.RLock(rank) },
		"RUnlock":        func() error { return w.RUnlock(rank) },
	}
}

func TestAWindowThatIsNilOrFreedTakesNoCalls(t *testing.T) {
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		freed := window[int](t, c, allocated, 1)
		require.NoError(t, freed.Free())
		requireError(t, freed.Free(), mpi.ErrComm, "freed")
		for _, w := range []*mpi.Win[int]{nil, {}, freed} {
			for name, call := range callsOn(w.WithContext(t.Context()), 1) {
				requireError(t, call(), mpi.ErrComm, name, "window")
			}
			require.ErrorIs(t, w.Fence(), mpi.ErrComm)
			require.ErrorIs(t, w.FlushAll(), mpi.ErrComm)
			require.Nil(t, w.Local())
			require.Zero(t, w.Len(0))
		}
		require.ErrorIs(t, errorOf(mpi.AllocWin[int](nil, 1)), mpi.ErrComm)
		requireError(t, errorOf(mpi.NewWin(c, []string{""})), mpi.ErrType, "pointers")
	})
}

func TestRanksMustAgreeAboutAWindow(t *testing.T) {
	for words, other := range map[string]func(*mpi.Comm) error{
		"different types": func(c *mpi.Comm) error { return errorOf(mpi.AllocWin[float64](c, 1)) },
		"called NewWin":   func(c *mpi.Comm) error { return errorOf(mpi.NewWin(c, []int{1})) },
	} {
		eachJob(t, []int{2}, func(t *testing.T, j job) {
			requireError(t, j.run(t.Context(), t, func(c *mpi.Comm) error {
				if c.Rank() == 1 {
					return other(c)
				}
				return errorOf(mpi.AllocWin[int](c, 1))
			}), mpi.ErrMismatch, words)
		})
	}
}

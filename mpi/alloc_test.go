//go:build !race

package mpi_test

import (
	"cmp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// The race detector makes sync.Pool drop items, so this cannot hold under it.
func TestReusedBuffersAllocateNothing(t *testing.T) {
	leaveOut(t, testsARealJob)
	steps := map[string]func(c *mpi.Comm, out, in []int32, n int) error{
		"Send and Recv": func(c *mpi.Comm, out, in []int32, n int) error {
			left, right := neighbours(c)
			if c.Rank() == 0 {
				return cmp.Or(mpi.Send(c, out[:n], right, 0), errorOf(mpi.Recv(c, in[:n], left, 0)))
			}
			return cmp.Or(errorOf(mpi.Recv(c, in[:n], left, 0)), mpi.Send(c, out[:n], right, 0))
		},
		"Isend and Irecv": func(c *mpi.Comm, out, in []int32, n int) error {
			left, right := neighbours(c)
			return mpi.WaitAll(mpi.Irecv(c, in[:n], left, 0), mpi.Isend(c, out[:n], right, 0))
		},
		"WaitEach": func(c *mpi.Comm, out, in []int32, n int) (err error) {
			left, right := neighbours(c)
			for _, result := range mpi.WaitEach([]mpi.Request{mpi.Irecv(c, in[:n], left, 0), mpi.Isend(c, out[:n], right, 0)}) {
				err = cmp.Or(err, result.Err)
			}
			return err
		},
		"WaitAny": func(c *mpi.Comm, out, in []int32, n int) error {
			left, right := neighbours(c)
			reqs := []mpi.Request{mpi.Irecv(c, in[:n], left, 0), mpi.Isend(c, out[:n], right, 0)}
			return cmp.Or(errorOfBoth(mpi.WaitAny(reqs)), errorOfBoth(mpi.WaitAny(reqs)))
		},
		"Bsend": func(c *mpi.Comm, out, in []int32, n int) error {
			left, right := neighbours(c)
			return cmp.Or(mpi.Bsend(c, out[:n], right, 0), errorOf(mpi.Recv(c, in[:n], left, 0)))
		},
		"Sendrecv": func(c *mpi.Comm, out, _ []int32, n int) error {
			left, right := neighbours(c)
			return errorOf(mpi.Sendrecv(c, out[:n], right, 0, out[:n], left, 0))
		},
		"Allreduce":     sliceCalls["Allreduce"],
		"Iallreduce":    sliceCalls["Iallreduce"],
		"ReduceScatter": sliceCalls["ReduceScatter"],
		"Allgather":     sliceCalls["Allgather"],
		"Alltoall":      sliceCalls["Alltoall"],
		// The barrier keeps a root from running ahead, which would fill the pools with messages.
		"Scatter, Scan, Gather and Bcast": func(c *mpi.Comm, out, in []int32, n int) error {
			return cmp.Or(mpi.Scatter(c, out, in[:n], 1), mpi.Exscan(c, out[:n], in[:n], mpi.Sum),
				mpi.Gather(c, out[:n], in, 1), mpi.Bcast(c, in[:n], 1), c.Barrier())
		},
		"Allgatherv and Alltoallv": func(c *mpi.Comm, out, in []int32, n int) error {
			send, recv := make([][]int32, 1024), make([][]int32, 1024) // on the stack
			for rank := range c.Size() {
				send[rank], recv[rank] = out[rank*n:][:n], in[rank*n:][:n]
			}
			return cmp.Or(mpi.Allgatherv(c, out[:n], recv[:c.Size()]), mpi.Alltoallv(c, send[:c.Size()], recv[:c.Size()]))
		},
	}
	for name, step := range steps {
		t.Run(name, func(t *testing.T) {
			everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
				for _, n := range []int{2, 500, 5000} {
					out, in := make([]int32, n*world.Size()), make([]int32, n*world.Size())
					requireNoAllocations(t, world, n, func() error { return step(world, out, in, n) })
				}
			})
		})
	}
}

func TestReusedViewsAllocateNothing(t *testing.T) {
	leaveOut(t, testsARealJob)
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		c := ringOf(t, world)
		left, right := neighbours(c)
		for _, n := range []int{2, 500, 5000} {
			send, recv := haloOf(c, n)
			out, in := columns(int32s(2*c.Size()), 2), columns(int32s(2*c.Size()), 2)
			requireNoAllocations(t, world, n, func() error {
				return cmp.Or(mpi.NeighborAlltoallView(c, send, recv), mpi.AlltoallView(c, out, in),
					mpi.WaitAll(mpi.IrecvView(c, recv[0], left, 0), mpi.IsendView(c, send[0], right, 0)),
					errorOf(mpi.SendrecvView(c, send[0], right, 0, recv[0], left, 0)))
			})
		}
	})
}

func TestOperationsOnAWindowAllocateNothing(t *testing.T) {
	leaveOut(t, testsARealJob)
	eachWindow(t, []int{2}, 30_000, func(t testing.TB, c *mpi.Comm, w *mpi.Win[float32]) {
		peer := 1 - c.Rank()
		for _, n := range []int{2, 10_000} {
			buf := make([]float32, 2*n)
			view := mpi.Strided(buf, n, 1, 2)
			requireNoAllocations(t, c, n, func() error {
				return cmp.Or(w.Lock(peer), w.Put(buf[:n], peer, 0), w.Flush(peer), w.GetView(view, peer, 0), w.Unlock(peer),
					mpi.WaitAll(w.Iget(buf[:n], peer, 0), w.Iput(buf[n:], peer, n)), w.Accumulate(buf[:n], peer, 2*n, mpi.Sum),
					errorOf(w.FetchAndOp(1, peer, 2*n, mpi.Max)), errorOf(w.CompareAndSwap(0, 1, peer, 2*n)), w.Fence())
			})
		}
	})
}

func TestViewsNeedNoTemporaryAsLargeAsTheMessage(t *testing.T) {
	leaveOut(t, testsARealJob)
	const n = 8 << 20
	arrays := [][]int32{make([]int32, 2*n), make([]int32, 2*n)}
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		exercise(t, c)
		buf, peer := arrays[c.Rank()], 1-c.Rank()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for _, views := range [][2]mpi.View[int32]{
			{mpi.Strided(buf, n, 1, 2), mpi.Strided(buf[1:], n, 1, 2)},
			{mpi.ViewOf(buf[:n/2]), mpi.Strided(buf[n:], n/2, 1, 2)},
			{mpi.Strided(buf[n:], n/2, 1, 2), mpi.ViewOf(buf[:n/2])},
		} {
			require.NoError(t, errorOf(mpi.SendrecvView(c, views[0], peer, 0, views[1], peer, 0)))
		}
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4<<20))
	})
}

// requireNoAllocations counts the whole process's allocations, and rounds the number for each step down, as
// testing.AllocsPerRun does. Pools grow for a while, so it runs batches until one is free of that. A step
// that allocates does so in every batch.
func requireNoAllocations(t testing.TB, world *mpi.Comm, n int, step func() error) {
	const batches, steps = 16, 20
	count := func() uint64 {
		var stats runtime.MemStats
		require.NoError(t, world.Barrier())
		if world.Rank() == 0 {
			runtime.ReadMemStats(&stats)
		}
		return must(mpi.AllreduceValue(world, stats.Mallocs, mpi.Max))
	}
	var grown uint64
	for before, batch := count(), 0; batch < batches; before, batch = before+grown, batch+1 {
		for range steps {
			if err := step(); err != nil {
				t.Fatal(err)
			}
		}
		if grown = count() - before; grown < steps {
			return
		}
	}
	t.Fatalf("%d allocations in %d steps of %d elements", grown, steps, n)
}

func TestAlltoallvInPlaceTakesOneCopy(t *testing.T) {
	const ranks, n = 16, 32 << 10
	all := make([]int32, ranks*ranks*n)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	alone(ranks).pass(t, func(t testing.TB, c *mpi.Comm) {
		parts := evenParts(all[c.Rank()*ranks*n:][:ranks*n], n)
		require.NoError(t, mpi.Alltoallv(c, parts, parts))
	})
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4*len(all))*3/2)
}

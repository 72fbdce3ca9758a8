package mpi_test

import (
	"cmp"
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/mpi"
)

// These are for profiling. The comparison with other MPIs is in ../benchmarks.

func benchmark(b *testing.B, ranks, size int, step func(world *mpi.Comm, send, recv []float64) error, opts ...mpi.Option) {
	b.Run(fmt.Sprintf("ranks=%d/bytes=%d", ranks, size), func(b *testing.B) {
		b.ReportAllocs()
		require.NoError(b, mpi.Run(context.Background(), ranks, func(world *mpi.Comm) error {
			send, recv := make([]float64, size/8), make([]float64, ranks*size/8)
			for i := range send {
				send[i] = float64(i)
			}
			// The first step makes the connections and touches the memory.
			err := cmp.Or(step(world, send, recv), world.Barrier())
			if world.Rank() == 0 {
				b.ResetTimer()
				defer b.StopTimer()
			}
			for i := 0; i < b.N && err == nil; i++ {
				err = step(world, send, recv)
			}
			return err
		}, opts...))
	})
}

func BenchmarkPingPong(b *testing.B) {
	for _, size := range []int{8, 1 << 10, 64 << 10, 1 << 20} {
		benchmark(b, 2, size, func(world *mpi.Comm, send, recv []float64) error {
			if world.Rank() == 0 {
				if err := mpi.Send(world, send, 1, 0); err != nil {
					return err
				}
			}
			if _, err := mpi.Recv(world, recv, 1-world.Rank(), 0); err != nil || world.Rank() == 0 {
				return err
			}
			return mpi.Send(world, send, 0, 0)
		})
	}
}

// BenchmarkToSelf is the cost of a message when no cache line changes cores.
func BenchmarkToSelf(b *testing.B) {
	benchmark(b, 1, 8, func(world *mpi.Comm, send, recv []float64) error {
		if err := mpi.Send(world, send, 0, 0); err != nil {
			return err
		}
		_, err := mpi.Recv(world, recv, 0, 0)
		return err
	})
}

func BenchmarkAllreduce(b *testing.B) {
	for _, c := range [][2]int{{2, 8}, {2, 1 << 20}, {5, 8}, {64, 8}} {
		benchmark(b, c[0], c[1], func(world *mpi.Comm, send, recv []float64) error {
			return mpi.Allreduce(world, send, recv[:len(send)], mpi.Sum)
		})
	}
}

func BenchmarkAllgather(b *testing.B) {
	for _, c := range [][2]int{{2, 64 << 10}, {64, 8}} {
		benchmark(b, c[0], c[1], mpi.Allgather[float64])
	}
}

// BenchmarkHierarchy compares allreduces on 4 hosts of 8 ranks.
func BenchmarkHierarchy(b *testing.B) {
	for _, algorithm := range []string{"hierarchical", "tree", "recursive_doubling", "rabenseifner"} {
		b.Run(algorithm, func(b *testing.B) {
			for _, size := range []int{8, 8 << 10, 1 << 20} {
				benchmark(b, 32, size, func(world *mpi.Comm, send, recv []float64) error {
					return mpi.Allreduce(world, send, recv[:len(send)], mpi.Sum)
				}, mpi.WithLayout(4, 1), mpi.WithParam("coll_allreduce", algorithm))
			}
		})
	}
}

func BenchmarkAlltoall(b *testing.B) {
	for _, algorithm := range algorithmsOf(collectives.Alltoall) {
		b.Run(algorithm, func(b *testing.B) {
			for _, size := range []int{8, 512, 4 << 10} {
				benchmark(b, 32, size, func(world *mpi.Comm, _, recv []float64) error {
					return mpi.Alltoall(world, recv, recv)
				}, mpi.WithParam("coll_alltoall", algorithm))
			}
		})
	}
}

func BenchmarkIallreduce(b *testing.B) {
	for _, c := range [][2]int{{2, 8}, {2, 1 << 20}, {64, 8}} {
		benchmark(b, c[0], c[1], func(world *mpi.Comm, send, recv []float64) error {
			return errorOf(mpi.Iallreduce(world, send, recv[:len(send)], mpi.Sum).Wait())
		})
	}
}

func BenchmarkStream(b *testing.B) {
	const window = 64
	var requests [2][window]mpi.Request
	benchmark(b, 2, window*8, func(world *mpi.Comm, send, recv []float64) error {
		reqs := requests[world.Rank()][:]
		for i := range reqs {
			if world.Rank() == 0 {
				reqs[i] = mpi.Isend(world, send[i:i+1], 1, 0)
			} else {
				reqs[i] = mpi.Irecv(world, recv[i:i+1], 0, 0)
			}
		}
		if err := mpi.WaitAll(reqs...); err != nil {
			return err
		}
		return world.Barrier()
	})
}

func BenchmarkHalo(b *testing.B) {
	for _, ranks := range []int{1, 2, 64} {
		benchmark(b, ranks, 16, func(world *mpi.Comm, send, recv []float64) error {
			left, right := neighbours(world)
			return mpi.WaitAll(mpi.Irecv(world, recv[:1], left, 0), mpi.Irecv(world, recv[1:2], right, 1),
				mpi.Isend(world, send[:1], right, 0), mpi.Isend(world, send[1:], left, 1))
		})
	}
}

func BenchmarkReduce(b *testing.B) {
	benchmark(b, 2, 8, func(world *mpi.Comm, send, recv []float64) error {
		return cmp.Or(mpi.Reduce(world, send, recv[:len(send)], mpi.Sum, 0), world.Barrier())
	})
}

func BenchmarkWindow(b *testing.B) {
	buf := make([]float64, 1<<17)
	for name, step := range map[string]func(w *mpi.Win[float64], counter *mpi.Win[int]) error{
		"Put":       func(w *mpi.Win[float64], _ *mpi.Win[int]) error { return cmp.Or(w.Put(buf[:1], 1, 0), w.Flush(1)) },
		"Get":       func(w *mpi.Win[float64], _ *mpi.Win[int]) error { return cmp.Or(w.Get(buf[:1], 1, 0), w.Flush(1)) },
		"Put 1 MiB": func(w *mpi.Win[float64], _ *mpi.Win[int]) error { return cmp.Or(w.Put(buf, 1, 0), w.Flush(1)) },
		"Accumulate": func(w *mpi.Win[float64], _ *mpi.Win[int]) error {
			return cmp.Or(w.Accumulate(buf, 1, 0, mpi.Sum), w.Flush(1))
		},
		"Lock": func(w *mpi.Win[float64], _ *mpi.Win[int]) error { return cmp.Or(w.Lock(1), w.Unlock(1)) },
		"FetchAndOp": func(_ *mpi.Win[float64], w *mpi.Win[int]) error {
			return cmp.Or(errorOf(w.FetchAndOp(1, 1, 0, mpi.Sum)), w.Flush(1))
		},
	} {
		for layout, opt := range map[string]mpi.Option{"process": mpi.WithLayout(1, 1), "shm": mpi.WithLayout(1, 2), "tcp": mpi.WithLayout(2, 1)} {
			b.Run(name+"/"+layout, func(b *testing.B) {
				require.NoError(b, mpi.Run(context.Background(), 2, func(world *mpi.Comm) (err error) {
					w, counter := must(mpi.AllocWin[float64](world, len(buf))), must(mpi.AllocWin[int](world, 1))
					if world.Rank() == 0 {
						b.ResetTimer()
						for i := 0; i < b.N && err == nil; i++ {
							err = step(w, counter)
						}
						b.StopTimer()
					}
					return cmp.Or(err, world.Barrier())
				}, opt))
			})
		}
	}
}

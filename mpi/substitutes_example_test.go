package mpi_test

import (
	"cmp"
	"fmt"
	"maps"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/mpi"
)

// These examples stand in for the parts of the MPI standard that docs/from-mpi.md lists as absent.

// In place of MPI_Win_create_dynamic and MPI_Win_attach, allocate one large window, and
// reserve pieces of it with an atomic counter. Here element 0 counts the elements in use.
func Example_dynamicWindow() {
	mustRun(3, func(world *mpi.Comm) error {
		w, err := mpi.AllocWin[int](world, 100)
		if err != nil {
			return err
		}
		piece := []int{7, 8}
		used, err := w.FetchAndOp(len(piece), 0, 0, mpi.Sum)
		if err != nil {
			return err
		}
		if err := cmp.Or(w.Put(piece, 0, 1+used), w.Fence()); err != nil {
			return err
		}
		if own := w.Local(); world.Rank() == 0 {
			fmt.Println(own[1:][:own[0]])
		}
		return w.Free()
	})
	// Output: [7 8 7 8 7 8]
}

// In place of MPI_Win_post, _start, _complete and _wait, the target sends a message when
// its part is ready. The origin flushes its operations and then answers.
func Example_postStartCompleteWait() {
	mustRun(2, func(world *mpi.Comm) error {
		part, signal := make([]int, 2), []byte{}
		w, err := mpi.NewWin(world, part)
		if err != nil {
			return err
		}
		if world.Rank() == 0 {
			if _, err = mpi.Recv(world, signal, 1, 0); err == nil {
				err = cmp.Or(w.Put([]int{7}, 1, 1), w.Flush(1), mpi.Send(world, signal, 1, 0))
			}
		} else {
			part[0] = 5
			_, err = mpi.Sendrecv(world, signal, 0, 0, signal, 0, 0)
			fmt.Println(part)
		}
		if err != nil {
			return err
		}
		return w.Free()
	}, mpi.WithLayout(2, 1))
	// Output: [5 7]
}

// In place of a derived datatype at the target, make one call for each contiguous piece.
// Here each rank writes one column of rank 0's matrix.
func Example_targetDatatype() {
	mustRun(2, func(world *mpi.Comm) error {
		const rows, columns = 3, 2
		w, err := mpi.AllocWin[int](world, rows*columns)
		if err != nil {
			return err
		}
		for row := range rows {
			if err := w.Put([]int{1 + world.Rank()}, 0, row*columns+world.Rank()); err != nil {
				return err
			}
		}
		if err := w.Fence(); err != nil {
			return err
		}
		if world.Rank() == 0 {
			fmt.Println(w.Local())
		}
		return w.Free()
	})
	// Output: [1 2 1 2 1 2]
}

// In place of MPI_Get_accumulate, call FetchAndOp on each element. Like the C call, that is atomic
// for each element. Hold the lock as well if the elements must change together.
func Example_getAccumulate() {
	mustRun(2, func(world *mpi.Comm) error {
		w, err := mpi.AllocWin[int](world, 2)
		if err != nil {
			return err
		}
		if err := w.Lock(0); err != nil {
			return err
		}
		old := make([]int, 2)
		for i, v := range []int{1, 10} {
			if old[i], err = w.FetchAndOp(v, 0, i, mpi.Sum); err != nil {
				return err
			}
		}
		fmt.Println(old)
		return cmp.Or(w.Unlock(0), w.Free())
	})
	// Unordered output:
	// [0 0]
	// [1 10]
}

// In place of an intercommunicator, split the world into the two groups, and translate
// the ranks of the remote group into those of the world.
func Example_intercommunicator() {
	mustRun(4, func(world *mpi.Comm) error {
		local, err := world.Split(world.Rank()/2, 0)
		if err != nil {
			return err
		}
		remote := world.Group().Difference(local.Group())
		peer := remote.Translate(local.Rank(), world.Group())
		token := []int{world.Rank()}
		_, err = mpi.Sendrecv(world, token, peer, 0, token, peer, 0)
		fmt.Println(world.Rank(), "got", token)
		return err
	})
	// Unordered output:
	// 0 got [2]
	// 1 got [3]
	// 2 got [0]
	// 3 got [1]
}

// In place of MPI_Comm_spawn, a rank runs a job of its own, in its own process.
// The two jobs share variables, and no communicator.
func Example_spawn() {
	mustRun(1, func(parent *mpi.Comm) error {
		squares := make([]int, 3)
		err := mpi.Run(parent.Context(), len(squares), func(child *mpi.Comm) error {
			return mpi.Gather(child, []int{child.Rank() * child.Rank()}, squares, 0)
		})
		fmt.Println(squares)
		return err
	})
	// Output: [0 1 4]
}

// In place of MPI_Dist_graph_create, tell each rank of its edges with Exchange, and then call Graph.
// Here each rank knows only its destinations.
func Example_distGraphCreate() {
	mustRun(3, func(world *mpi.Comm) error {
		dests := [][]int{{1, 2}, {2}, {}}[world.Rank()]
		notices := make(map[int][]bool)
		for _, dest := range dests {
			notices[dest] = []bool{true}
		}
		senders, err := mpi.Exchange(world, notices)
		if err != nil {
			return err
		}
		graph, err := world.Graph(slices.Sorted(maps.Keys(senders)), dests)
		sources, _ := graph.Neighbors()
		fmt.Println(world.Rank(), "receives from", sources)
		return err
	})
	// Unordered output:
	// 0 receives from []
	// 1 receives from [0]
	// 2 receives from [0 1]
}

// A collective or a persistent request that takes no view can work on a packed copy.
func Example_datatypeInCollective() {
	mustRun(2, func(world *mpi.Comm) error {
		matrix := []int{1, 2, 3, 4}
		column := mpi.Strided(matrix, 2, 1, 2)
		packed := make([]int, column.Len())
		err := cmp.Or(column.Pack(packed), mpi.Allreduce(world, packed, packed, mpi.Sum), column.Unpack(packed))
		if world.Rank() == 0 {
			fmt.Println(matrix)
		}
		return err
	})
	// Output: [2 2 6 4]
}

// In place of a persistent collective, repeat the non-blocking call. The library reuses its schedule.
func Example_persistentCollective() {
	mustRun(2, func(world *mpi.Comm) error {
		sum := []int{1}
		start := func() mpi.Request { return mpi.Iallreduce(world, sum, sum, mpi.Sum) }
		for range 3 {
			if _, err := start().Wait(); err != nil {
				return err
			}
		}
		if world.Rank() == 0 {
			fmt.Println(sum)
		}
		return nil
	})
	// Output: [8]
}

// In place of partitioned communication, send each partition with its own tag as soon as it is ready.
func Example_partitioned() {
	mustRun(2, func(world *mpi.Comm) error {
		buf := make([]int, 4)
		var reqs []mpi.Request
		for tag, partition := range mpi.Parts(buf, []int{2, 2}) {
			if world.Rank() == 1 {
				reqs = append(reqs, mpi.Irecv(world, partition, 0, tag))
				continue
			}
			reqs = append(reqs, world.Go(func() error {
				partition[0], partition[1] = tag, 10+tag
				return mpi.Send(world, partition, 1, tag)
			}))
		}
		err := mpi.WaitAll(reqs...)
		if world.Rank() == 1 {
			fmt.Println(buf)
		}
		return err
	})
	// Output: [0 10 1 11]
}

// In place of MPI_Comm_idup or a generalized request, make the blocking call in Go. Start no other
// collective on the same communicator before the wait, or the ranks may start them in different orders.
func Example_idup() {
	mustRun(2, func(world *mpi.Comm) error {
		var dup *mpi.Comm
		req := world.Go(func() (err error) {
			dup, err = world.Dup()
			return err
		})
		_, err := req.Wait()
		fmt.Println(dup.Rank(), "of", dup.Size())
		return err
	})
	// Unordered output:
	// 0 of 2
	// 1 of 2
}

// In place of Isend and MPI_Request_free, call Bsend, which leaves no request to wait for.
func Example_requestFree() {
	mustRun(2, func(world *mpi.Comm) error {
		buf := make([]byte, 1<<20)
		if world.Rank() == 0 {
			return mpi.Bsend(world, buf, 1, 0)
		}
		status, err := mpi.Recv(world, buf, 0, 0)
		fmt.Println(status.Count)
		return err
	})
	// Output: 1048576
}

// In place of MPI_Reduce_local, write a loop. Keep the function that you give to NewOp.
func Example_reduceLocal() {
	combine := func(a, b int) int { return max(a, b) }
	in, inout := []int{1, 5}, []int{3, 2}
	for i := range inout {
		inout[i] = combine(in[i], inout[i])
	}
	fmt.Println(inout)
	// Output: [3 5]
}

// In place of attributes, names and Info objects, embed the communicator in a struct of your own.
func Example_attributes() {
	type solver struct {
		*mpi.Comm
		name string
	}
	mustRun(1, func(world *mpi.Comm) error {
		s := solver{world, "ocean"}
		fmt.Println(s.name, s.Size())
		return s.Barrier()
	})
	// Output: ocean 1
}

// In place of a session, a library makes its communicator from a group. Other ranks take no part.
func Example_sessions() {
	mustRun(3, func(world *mpi.Comm) error {
		if world.Rank() == 0 {
			return nil
		}
		members, err := world.Group().Excl(0)
		if err != nil {
			return err
		}
		c, err := world.CreateGroup(members, 0)
		fmt.Println(c.Rank(), "of", c.Size())
		return err
	})
	// Unordered output:
	// 0 of 2
	// 1 of 2
}

// In place of PMPI and MPI_T, the parameter stats counts and times the calls, and pprof labels tell the ranks apart.
func Example_profiling() {
	var table strings.Builder
	mustRun(1, func(world *mpi.Comm) error {
		if err := world.Barrier(); err != nil {
			return err
		}
		var profile strings.Builder
		err := pprof.Lookup("goroutine").WriteTo(&profile, 1)
		fmt.Println("labelled:", strings.Contains(profile.String(), `"mpigo.rank":"0"`))
		return err
	}, mpi.WithParam("stats", "on"), mpi.WithStdout(&table))
	for line := range strings.Lines(table.String()) {
		if strings.HasPrefix(line, "Barrier") {
			fmt.Println(strings.Fields(line)[:2])
		}
	}
	// Output:
	// labelled: true
	// [Barrier 1]
}

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/mpigo/mpigo/mpi"
)

// stopped has rank 0 write and read the part of rank 1, whose process is stopped meanwhile.
func stopped(world *mpi.Comm, newWin maker) {
	const n = 9 << 17 // half of it is more than one transfer takes
	w := must(newWin(world, n*world.Rank()))
	pid := must(mpi.BcastValue(world, os.Getpid(), 1))
	if world.Rank() == 0 {
		check(w.Get(make([]int64, n/8), 1, 0)) // connecting each rail does take the target's help
		stop(pid)
		for i, count := range []int{1, 33, 1025, 4097, 1 << 17, n - 1} {
			putAndGet(w, series(i, count), 1, n-count)
		}
		check(syscall.Kill(pid, syscall.SIGCONT))
		old := must(w.FetchAndOp(1, 1, 1, mpi.Sum))
		expect(old == series(5, 1)[0], "FetchAndOp finds %d", old)
		check(w.Put([]int64{old}, 1, 1))
	}
	check(w.Fence())
	if world.Rank() == 1 {
		expect(w.Local()[0] == 0 && slices.Equal(w.Local()[1:], series(5, n-1)), "the target lacks what was put")
		fmt.Println("written while stopped")
	}
	check(w.Free())
}

// stop returns once no thread of a process runs.
func stop(pid int) {
	check(syscall.Kill(pid, syscall.SIGSTOP))
	runs := func(file string) bool { return !bytes.Contains(must(os.ReadFile(file)), []byte("T (stopped)")) }
	for slices.ContainsFunc(must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))), runs) {
	}
}

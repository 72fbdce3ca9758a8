package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"syscall"

	"github.com/mpigo/mpigo/mpi"
)

// failures loses the last rank of four, and then the last of the other three, each
// while it and the others have transfers under way. One is killed, and the other's
// body fails. The survivors free the window, and must stay connected.
func failures(c *mpi.Comm) error {
	const n = 1 << 16
	for i, newWin := range makers {
		w := must(newWin(c, n))
		me, last := c.Rank(), c.Size()-1
		for rank := range c.Size() {
			check(w.Get(make([]int64, n), rank, 0))
		}
		if me == last {
			for rank := range last {
				must(mpi.Recv(c, []byte{}, rank, 0))
			}
			for rank := range last {
				w.Iput(series(0, n), rank, 0)
			}
			if i == 0 {
				check(syscall.Kill(os.Getpid(), syscall.SIGKILL))
			}
			return errors.New("failed as planned")
		}
		check(mpi.Send(c, []byte{}, last, 0))
		var err error
		for err == nil {
			err = w.Put(series(0, n), last, 0)
		}
		expect(errors.Is(err, mpi.ErrProcFailed), "Put returns %v", err)

		// Rank 0's region must outlast its Free, for rank 1 has yet to call that.
		if me == 1 {
			must(mpi.Recv(c, []byte{}, 0, 0))
			putAndGet(w, series(0, n), 0, 0)
		}
		before := pinned()
		err = w.Free()
		expect(errors.Is(err, mpi.ErrProcFailed), "Free returns %v", err)
		if me == 0 {
			check(mpi.Send(c, []byte{}, 1, 0))
		}
		c = must(c.Shrink())
		for pinned() == before { // the job's timeout ends the wait for a region that is never closed
			runtime.Gosched()
		}
		if me == 0 {
			fmt.Println(c.Size(), "survive")
		}
	}
	return nil
}

// pinned returns the memory that the process has registered.
func pinned() string {
	return regexp.MustCompile(`VmPin:.*`).FindString(string(must(os.ReadFile("/proc/self/status"))))
}

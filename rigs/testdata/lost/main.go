// Lost is a job whose last rank kills or stops its own process, as its first argument says, while long messages, Puts
// and Gets are under way between it and every other rank. With a second argument the others recover.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/mpigo/mpigo/mpi"
)

const length = 1 << 20 // 8 MiB, which no socket holds

var signals = map[string]syscall.Signal{"kill": syscall.SIGKILL, "stop": syscall.SIGSTOP}

func main() {
	var opts []mpi.Option
	if len(os.Args) > 2 {
		opts = append(opts, mpi.WithRecovery())
	}
	mpi.Main(run, opts...)
}

func run(c *mpi.Comm) error {
	w, err := mpi.NewWin(c, make([]int64, length))
	if err != nil {
		return err
	}
	last := c.Size() - 1
	if c.Rank() == last {
		return fail(c, w)
	}
	for err == nil {
		err = mpi.WaitAll(startTransfers(c, w, last)...)
	}
	if !errors.Is(err, mpi.ErrProcFailed) {
		return err
	}
	if err := w.Free(); !errors.Is(err, mpi.ErrProcFailed) {
		return fmt.Errorf("Free returns %v", err)
	}
	return carryOn(c)
}

func startTransfers(c *mpi.Comm, w *mpi.Win[int64], peer int) []mpi.Request {
	buffer := func() []int64 { return make([]int64, length) }
	return []mpi.Request{mpi.Isend(c, buffer(), peer, 0), mpi.Irecv(c, buffer(), peer, 0), w.Iput(buffer(), peer, 0), w.Iget(buffer(), peer, 0)}
}

// fail raises the signal when the first transfer of the second round has ended.
func fail(c *mpi.Comm, w *mpi.Win[int64]) error {
	var requests []mpi.Request
	for range 2 {
		if err := mpi.WaitAll(requests...); err != nil {
			return err
		}
		requests = nil
		for peer := range c.Rank() {
			requests = append(requests, startTransfers(c, w, peer)...)
		}
	}
	if _, err := requests[0].Wait(); err != nil {
		return err
	}
	_ = syscall.Kill(os.Getpid(), signals[os.Args[1]])
	select {}
}

// carryOn checks that the survivors still reach each other.
func carryOn(c *mpi.Comm) error {
	rest, err := c.Shrink()
	if err != nil {
		return err
	}
	sums := slices.Repeat([]int{1}, length)
	if err := mpi.Allreduce(rest, sums, sums, mpi.Sum); err != nil {
		return err
	}
	if rest.Rank() == 0 {
		fmt.Println(slices.Compact(sums), "survive over", rest.Route(1)[0].Transport)
	}
	return nil
}

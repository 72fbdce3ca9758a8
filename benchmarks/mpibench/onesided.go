package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// The ranks of a one-sided test.
const (
	origin = 0
	target = 1
)

// A lockable is a window of any element type.
type lockable interface {
	RLock(rank int) error
	RUnlock(rank int) error
}

// onWindow allocates a window of n elements on both ranks, and has build make the workload.
func onWindow[T byte | int64 | float64](j *job, n int, build func(win *mpi.Win[T]) *workload) *workload {
	win, err := mpi.AllocWin[T](j.team, n)
	if err != nil {
		return failing(err)
	}
	w := build(win)
	w.win, w.free = win, win.Free
	return w
}

// copyFrom sets up copies from the sender, between so many buffers of the origin and places in the
// window of the target. It also returns this rank's ends of them.
func (j *job) copyFrom(sender int, win *mpi.Win[byte], slots int) (*workload, [][]byte) {
	memory := win.Local()
	if j.rank == origin {
		memory = j.arena.take(len(memory))
	}
	w, blocks := &workload{operations: 1}, []block{{data: memory, sender: sender}}
	if j.rank == sender {
		w.sends = blocks
	} else {
		w.receives = blocks
	}
	return w, parts(memory, slots)
}

func put(j *job, size int) *workload {
	return onWindow(j, size, func(win *mpi.Win[byte]) *workload {
		w, buffers := j.copyFrom(origin, win, 1)
		buffer := buffers[0]
		w.iterate = func() error {
			if err := win.Put(buffer, target, 0); err != nil {
				return err
			}
			return win.Flush(target)
		}
		return w
	})
}

// get flushes as the twin must, although Get returns with the data.
func get(j *job, size int) *workload {
	return onWindow(j, size, func(win *mpi.Win[byte]) *workload {
		w, buffers := j.copyFrom(target, win, 1)
		buffer := buffers[0]
		w.iterate = func() error {
			if err := win.Get(buffer, target, 0); err != nil {
				return err
			}
			return win.Flush(target)
		}
		return w
	})
}

// putWindow puts a window of messages, each buffer at a place of its own. Their number is a power of two.
func putWindow(win *mpi.Win[byte], buffers [][]byte, rank int) error {
	for i := range window {
		slot := i & (len(buffers) - 1)
		if err := win.Put(buffers[slot], rank, slot*len(buffers[slot])); err != nil {
			return err
		}
	}
	return nil
}

func putStream(j *job, size int) *workload {
	return onWindow(j, j.slots()*size, func(win *mpi.Win[byte]) *workload {
		w, buffers := j.copyFrom(origin, win, j.slots())
		w.operations, w.iterate = window, func() error { return cmp.Or(putWindow(win, buffers, target), win.Flush(target)) }
		return w
	})
}

// getStream uses Iget, because MPI_Get does not wait for its data either.
func getStream(j *job, size int) *workload {
	return onWindow(j, j.slots()*size, func(win *mpi.Win[byte]) *workload {
		w, buffers := j.copyFrom(target, win, j.slots())
		requests := make([]mpi.Request, window)
		w.operations, w.iterate = window, func() error {
			for i := range requests {
				slot := i & (len(buffers) - 1)
				requests[i] = win.Iget(buffers[slot], target, slot*size)
			}
			return mpi.WaitAll(requests...)
		}
		return w
	})
}

// twoPutStreams ends each window with a fence.
func twoPutStreams(j *job, size int) *workload {
	return onWindow(j, j.slots()*size, func(win *mpi.Win[byte]) *workload {
		memory, peer := j.arena.take(j.slots()*size), j.peer()
		buffers := parts(memory, j.slots())
		return &workload{
			operations: 2 * window, sends: []block{{data: memory, sender: j.rank}}, receives: []block{{data: win.Local(), sender: peer}},
			iterate: func() error { return cmp.Or(putWindow(win, buffers, peer), win.Fence()) },
		}
	})
}

// accumulate adds the same numbers in every iteration, so the target has a multiple of them.
func accumulate(j *job, size int) *workload {
	return onWindow(j, size/floatSize, func(win *mpi.Win[float64]) *workload {
		addends := block{data: j.arena.take(size), weight: 1}
		addends.fill(0)
		w, values := &workload{operations: 1}, floats(addends.data)
		w.iterate = func() error {
			if err := win.Accumulate(values, target, 0, mpi.Sum); err != nil {
				return err
			}
			return win.Flush(target)
		}
		w.verify = func(int) error {
			for i, got := range win.Local() {
				if want := float64(w.accesses) * values[i]; j.rank == target && got != want {
					return fmt.Errorf("%w: element %d of the sum is %v, not %v", errWrongData, i, got, want)
				}
			}
			return nil
		}
		return w
	})
}

func fetchAndAdd(j *job, _ int) *workload {
	return onWindow(j, 1, func(win *mpi.Win[int64]) *workload {
		w, fetched := j.counting(win)
		w.iterate = func() (err error) {
			if *fetched, err = win.FetchAndOp(1, target, 0, mpi.Sum); err != nil {
				return err
			}
			return win.Flush(target)
		}
		return w
	})
}

func compareAndSwap(j *job, _ int) *workload {
	return onWindow(j, 1, func(win *mpi.Win[int64]) *workload {
		w, fetched := j.counting(win)
		w.iterate = func() (err error) {
			if *fetched, err = win.CompareAndSwap(*fetched+1, *fetched+2, target, 0); err != nil {
				return err
			}
			return win.Flush(target)
		}
		return w
	})
}

// counting returns a workload that lacks only its iteration. That must add 1 to the target's window, and keep what was there.
func (j *job) counting(win *mpi.Win[int64]) (w *workload, fetched *int64) {
	w, fetched = &workload{operations: 1}, new(int64(-1))
	w.verify = func(int) error {
		counter := *fetched + 1
		if j.rank == target {
			counter = win.Local()[0]
		}
		if counter != w.accesses {
			return fmt.Errorf("%w: the counter is %d after %d additions", errWrongData, counter, w.accesses)
		}
		return nil
	}
	return w, fetched
}

// epoch times n iterations of the origin, under a shared lock that it takes before the clock
// starts. The target waits in the second barrier. It may fill and check its window between epochs.
func (j *job) epoch(w *workload, n int) (total time.Duration, err error) {
	if err := j.team.Barrier(); err != nil {
		return 0, err
	}
	if j.rank == origin {
		if err := w.win.RLock(target); err != nil {
			return 0, err
		}
		total, err = w.loop(n)
		if err := cmp.Or(err, w.win.RUnlock(target)); err != nil {
			return 0, err
		}
	}
	w.accesses += int64(n)
	return total, j.team.Barrier()
}

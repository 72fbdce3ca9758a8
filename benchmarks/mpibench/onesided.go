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

func put(j *job, size int) *workload {
	win, err := mpi.AllocWin[byte](j.team, size)
	if err != nil {
		return failing(err)
	}
	w, buffer := j.copyFrom(origin, win)
	w.iterate = func() error {
		if err := win.Put(buffer, target, 0); err != nil {
			return err
		}
		return win.Flush(target)
	}
	return w
}

// get flushes as the twin must, although Get returns with the data.
func get(j *job, size int) *workload {
	win, err := mpi.AllocWin[byte](j.team, size)
	if err != nil {
		return failing(err)
	}
	w, buffer := j.copyFrom(target, win)
	w.iterate = func() error {
		if err := win.Get(buffer, target, 0); err != nil {
			return err
		}
		return win.Flush(target)
	}
	return w
}

// copyFrom sets up a copy from the sender, between a buffer of the origin and the
// window of the target. It also returns this rank's end of the copy.
func (j *job) copyFrom(sender int, win *mpi.Win[byte]) (*workload, []byte) {
	buffer := win.Local()
	if j.rank == origin {
		buffer = j.arena.take(len(buffer))
	}
	w, blocks := &workload{operations: 1, win: win, free: win.Free}, []block{{data: buffer, sender: sender}}
	if j.rank == sender {
		w.sends = blocks
	} else {
		w.receives = blocks
	}
	return w, buffer
}

// fetchAndAdd counts its iterations in the target's window.
func fetchAndAdd(j *job, _ int) *workload {
	win, err := mpi.AllocWin[int64](j.team, 1)
	if err != nil {
		return failing(err)
	}
	fetched := int64(-1)
	w := &workload{operations: 1, win: win, free: win.Free}
	w.iterate = func() (err error) {
		if fetched, err = win.FetchAndOp(1, target, 0, mpi.Sum); err != nil {
			return err
		}
		return win.Flush(target)
	}
	w.checkCounter = func() error {
		counter := fetched + 1
		if j.rank == target {
			counter = win.Local()[0]
		}
		if counter != w.accesses {
			return fmt.Errorf("%w: the counter is %d after %d additions", errWrongData, counter, w.accesses)
		}
		return nil
	}
	return w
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

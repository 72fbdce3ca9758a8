package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// compute takes a number of seconds. Until the process has run for that long, the
// upper half of the ranks never block.
func compute(w *mpi.Comm) error {
	end := started.Add(seconds(2))
	for w.Rank() >= w.Size()/2 && time.Now().Before(end) {
		continue
	}
	return nil
}

var started = time.Now()

// outstay takes a number of seconds by which the ranks outstay their job, and
// perhaps "boom", with which rank 0 ends it. It prints each process's id on
// standard error, and then what Join returns.
func outstay() {
	err := mpi.Join(context.Background(), func(w *mpi.Comm) error {
		fmt.Fprintln(os.Stderr, os.Getpid())
		if err := w.Barrier(); err == nil && w.Rank() == 0 && len(os.Args) > 3 {
			return errBoom
		}
		<-w.Context().Done()
		time.Sleep(seconds(2))
		return nil
	})
	fmt.Println("Join returned", err)
}

// allPairs has every process connect to every other.
func allPairs(w *mpi.Comm) error {
	for distance := 1; distance < w.Size(); distance++ {
		to, from := (w.Rank()+distance)%w.Size(), (w.Rank()+w.Size()-distance)%w.Size()
		if _, err := mpi.Sendrecv(w, []byte{0}, to, 0, []byte{0}, from, 0); err != nil {
			return err
		}
	}
	return nil
}

// allAtOnce sends to every rank before it receives from any.
func allAtOnce(w *mpi.Comm) error {
	for to := range w.Size() {
		if err := mpi.Send(w, []byte{0}, to, 0); err != nil {
			return err
		}
	}
	for from := range w.Size() {
		if _, err := mpi.Recv(w, []byte{0}, from, 0); err != nil {
			return err
		}
	}
	return nil
}

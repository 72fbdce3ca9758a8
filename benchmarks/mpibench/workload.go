package main

import (
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// A workload is one rank's part in a test at one size.
type workload struct {
	clock
	iterate         func() error
	operations      int // in one iteration
	sends, receives []block
	verify          func(round int) error // checks what is in no block; may be nil
	free            func() error          // or nil
	samples         []float64             // if not nil, takes the time of each iteration, in µs

	// A collective also has a non-blocking form. An overlap test works for compute in each
	// iteration, and notes how long that really took.
	start             func() mpi.Request
	compute, computed time.Duration

	// A one-sided test has a window, and both ranks count the origin's iterations.
	win      lockable
	accesses int64
}

// failing stands for a workload that could not be set up.
func failing(err error) *workload { return &workload{iterate: func() error { return err }} }

func (w *workload) fill(round int) {
	for _, b := range w.sends {
		b.fill(round)
	}
}

func (w *workload) spoil(round int) {
	for _, b := range w.receives {
		b.spoil(round)
	}
}

func (w *workload) check(round int) error {
	for _, b := range w.receives {
		if err := b.check(round); err != nil {
			return err
		}
	}
	if w.verify != nil {
		return w.verify(round)
	}
	return nil
}

// Package bridge lets the packages below mpi see inside the values of package mpi, which sets its variables.
package bridge

import (
	"context"

	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/runtime"
)

var (
	// Comm takes an *mpi.Comm, and returns its end of the communicator and its context. Both may be nil.
	Comm func(c any) (*comm.Comm, context.Context)
	// View takes an mpi.View.
	View func(v any) Selection
	// Simulate takes a func(*mpi.Comm) error and a []mpi.Option, and runs a simulated job as mpi.Run runs any other.
	Simulate func(ctx context.Context, s runtime.Simulation, body, opts any) (runtime.Outcome, error)
)

// A Selection is an mpi.View without its type. Nothing may change its slices.
type Selection struct {
	Data    typemap.Buffer
	Len     int
	Dims    []int
	Strides []int // in elements; nil for a list of indices, which has one dimension
	Err     error
}

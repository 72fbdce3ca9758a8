// Package bridge lets package mpiio see inside the values of package mpi, which sets its variables.
package bridge

import (
	"context"

	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/typemap"
)

var (
	// Comm takes an *mpi.Comm, and returns its end of the communicator and its context. Both may be nil.
	Comm func(c any) (*comm.Comm, context.Context)
	// View takes an mpi.View.
	View func(v any) Selection
)

// A Selection is an mpi.View without its type. Nothing may change its slices.
type Selection struct {
	Data    typemap.Buffer
	Len     int
	Dims    []int
	Strides []int // in elements; nil for a list of indices, which has one dimension
	Err     error
}

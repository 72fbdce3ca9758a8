package mpi

import (
	"context"

	"github.com/mpigo/mpigo/internal/bridge"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/runtime"
)

func init() {
	bridge.Comm = func(handle any) (*comm.Comm, context.Context) {
		if c := handle.(*Comm); c != nil {
			return c.comm, c.ctx
		}
		return nil, nil
	}
	bridge.Simulate = func(ctx context.Context, s runtime.Simulation, body, opts any) (runtime.Outcome, error) {
		return simulate(ctx, s, body.(func(*Comm) error), opts.([]Option))
	}
	bridge.View = func(view any) bridge.Selection {
		s := view.(interface{ selected() *selection }).selected()
		return bridge.Selection{Data: s.data, Len: s.length, Dims: s.dims, Strides: s.strides, Err: s.err}
	}
}

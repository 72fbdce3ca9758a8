package main

import (
	"errors"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

const (
	stride    = 5  // sweeps between two agreements, and so the most that a failure costs
	minSweeps = 25 // so that even a tiny system meets every hazard
	tolerance = 1e-11
)

// A solver is one rank's state, which is the same on all survivors between strides.
type solver struct {
	comm   *mpi.Comm
	x      []float64
	sweeps int
	hazard func(sweep int) error
}

func (s *solver) solve() error {
	for {
		x, err := s.advance()
		if errors.Is(err, mpi.ErrProcFailed) || errors.Is(err, mpi.ErrRevoked) {
			// Bring out of their calls any ranks that still wait for this one.
			err, x = s.comm.Revoke(), nil
		}
		if err != nil {
			return err
		}
		// The last sweep may have succeeded here and failed elsewhere.
		ok, err := s.comm.Agree(x != nil)
		switch {
		case err != nil:
			return err
		case !ok:
			if err := s.repair(); err != nil {
				return err
			}
			continue
		}
		change := distance(s.x, x)
		s.x, s.sweeps = x, s.sweeps+stride
		if change < tolerance && s.sweeps >= minSweeps {
			return nil
		}
	}
}

func (s *solver) repair() error {
	survivors, err := s.comm.Shrink()
	if err == nil {
		err, s.comm = s.comm.Free(), survivors
	}
	return err
}

// advance returns the iterate a stride after s.x, which it leaves alone.
func (s *solver) advance() ([]float64, error) {
	x, exact := slices.Clone(s.x), solutions(len(s.x))
	first := func(rank int) int { return rank * len(x) / s.comm.Size() }
	blocks := make([][]float64, s.comm.Size())
	for rank := range blocks {
		blocks[rank] = x[first(rank):first(rank+1)]
	}
	own := make([]float64, len(blocks[s.comm.Rank()]))
	for sweep := range stride {
		if err := s.hazard(s.sweeps + sweep); err != nil {
			return nil, err
		}
		for i := range own {
			own[i] = relax(x, exact, first(s.comm.Rank())+i)
		}
		if err := mpi.Allgatherv(s.comm, own, blocks); err != nil {
			return nil, err
		}
	}
	return x, nil
}

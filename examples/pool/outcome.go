package main

import (
	"context"
	"errors"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

// An outcome tells rank 0 how a rank's share of a request has ended. An error cannot
// be sent to another process, so it has only the text.
type outcome struct {
	Failed bool
	Cause  bool // the rank has failed by itself, and was not just told to stop
	Text   string
}

func outcomeOf(err error) outcome {
	if err == nil {
		return outcome{}
	}
	stopped := errors.Is(err, mpi.ErrRevoked) || errors.Is(err, context.Canceled)
	return outcome{Failed: true, Cause: !stopped, Text: err.Error()}
}

// firstCause returns the error of the lowest rank that has failed by itself, or else
// of the lowest that has failed at all, or nil. Own is the error of rank 0.
func firstCause(own error, outcomes []outcome) error {
	rank := slices.IndexFunc(outcomes, func(o outcome) bool { return o.Cause })
	if rank < 0 {
		rank = slices.IndexFunc(outcomes, func(o outcome) bool { return o.Failed })
	}
	switch {
	case rank < 0:
		return nil
	case rank == 0:
		return &mpi.RankError{Rank: 0, Err: own}
	}
	return &mpi.RankError{Rank: rank, Err: errors.New(outcomes[rank].Text)}
}

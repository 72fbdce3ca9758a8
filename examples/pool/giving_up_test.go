package main

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestRanksThatComputeStopWithTheRequest(t *testing.T) {
	const hangUp, badInput, operatorPanics = -1, -2, -3
	for name, layout := range map[string]mpi.Option{
		"self": mpi.WithLayout(1, 1), "shm": mpi.WithLayout(1, ranks), "tcp": mpi.WithLayout(ranks, 1),
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p := startPool(ranks, func(c *mpi.Comm, input int) (int, error) {
				switch {
				case input >= 0:
					return countPrimes(c, input)
				case input == operatorPanics:
					return mpi.AllreduceValue(c, 1, mpi.NewOp(func(_, _ int) int { panic("bug") }))
				case input == hangUp && c.Rank() == 0:
					return 0, nil // so only the caller's context can stop the others
				case input == hangUp && c.Rank() == 1:
					cancel()
				case input == badInput && c.Rank() == 1:
					return 0, errors.New("bad input")
				}
				<-c.Context().Done()
				return 0, c.Context().Err()
			}, layout)

			_, err := p.do(ctx, hangUp, time.Hour)
			require.ErrorIs(t, err, context.Canceled)
			requireRightAnswer(t, p)
			_, err = p.do(t.Context(), badInput, time.Hour)
			require.EqualError(t, err, "rank 1: bad input")
			requireRightAnswer(t, p)
			_, err = p.do(t.Context(), operatorPanics, time.Hour)
			require.Error(t, err)
			require.ErrorContains(t, p.close(), "bug")
		})
	}
}

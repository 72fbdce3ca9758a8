//go:build large

package mpi_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestLargeDeadlockFitsOnAScreen(t *testing.T) {
	const ranks = 100_000
	for name, test := range map[string]struct {
		call  func(c *mpi.Comm) error
		words []string
	}{
		"ring": {
			func(c *mpi.Comm) error { return mpi.Ssend(c, int32s(1), (c.Rank()+1)%ranks, 0) },
			says("a cycle of ranks 0-99999", "ranks 0-99998: Ssend of 4 bytes to the next rank", "rank 99999: Ssend of 4 bytes to rank 0"),
		},
		"barrier": {
			func(c *mpi.Comm) error {
				if c.Rank() == 777 {
					return nil
				}
				return c.Barrier()
			},
			says("for rank 777, which has returned", "ranks 0-776,778-99999: Barrier"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			var lastCall, firstReturn atomic.Pointer[time.Time]
			start := time.Now()
			err := alone(ranks, abortOn).run(t.Context(), t, func(c *mpi.Comm) error {
				lastCall.Store(new(time.Now()))
				err := test.call(c)
				if err != nil {
					firstReturn.CompareAndSwap(nil, new(time.Now()))
				}
				return err
			})
			requireError(t, err, mpi.ErrDeadlock, test.words...)
			require.Less(t, strings.Count(err.Error(), "\n"), 8)
			require.Less(t, len(err.Error()), 1000)
			t.Logf("%v from the last call to the verdict, %v in all:\n%v", firstReturn.Load().Sub(*lastCall.Load()), time.Since(start), err)
		})
	}
}

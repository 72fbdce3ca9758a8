package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	require.Equal(t, "below 1000: 168 primes\nbelow 2147483647: timed out\nbelow 10000: 1229 primes\n", out.String())
}

// The negative inputs of troubled, each of which makes a request fail in its own way.
const (
	lateForShortCollective = -1 - iota
	lateForLongCollective
	lateForNonblockingCollective
	lateForMessages
	endlessCollectives
	rankGivesUp
	rankPanics
)

var timeouts = []int{lateForShortCollective, lateForLongCollective, lateForNonblockingCollective, lateForMessages, endlessCollectives}

// troubled is countPrimes for any input but those above. In those that are late,
// the last rank does nothing until the timeout, while the others wait for it.
func troubled(c *mpi.Comm, input int) (int, error) {
	last := c.Size() - 1
	if c.Rank() == last {
		switch input {
		case lateForShortCollective, lateForLongCollective, lateForNonblockingCollective, lateForMessages:
			<-c.Context().Done()
		case rankGivesUp:
			return 0, errors.New("bad input")
		case rankPanics:
			panic("bug")
		}
	}
	switch input {
	case lateForShortCollective, rankGivesUp, rankPanics:
		return mpi.AllreduceValue(c, 1_000_000, mpi.Sum) // would spoil a later count
	case lateForLongCollective:
		buf := slices.Repeat([]int{1_000_000}, 1<<15)
		return 0, mpi.Allreduce(c, buf, buf, mpi.Sum)
	case lateForNonblockingCollective:
		buf := []int{1_000_000}
		return 0, mpi.WaitAll(mpi.Iallreduce(c, buf, buf, mpi.Sum))
	case lateForMessages:
		if err := mpi.SendValue(c, 1, last, 0); err != nil {
			return 0, err
		}
		answer, _, err := mpi.RecvValue[int](c, last, 1)
		return answer, err
	case endlessCollectives: // the timeout strikes wherever the ranks happen to be
		for {
			if _, err := mpi.AllreduceValue(c, 1_000_000, mpi.Sum); err != nil {
				return 0, err
			}
		}
	}
	return countPrimes(c, input)
}

func requireRightAnswer(t *testing.T, p *pool) {
	t.Helper()
	count, err := p.do(t.Context(), 100, time.Minute)
	require.NoError(t, err)
	require.Equal(t, 25, count)
}

// The bubble's clock advances only when all goroutines are blocked, so the
// timeout is certain to find the other ranks inside their call.
func TestATimeoutInTheMiddleOfACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startPool(ranks, troubled)
		for _, input := range []int{lateForShortCollective, lateForLongCollective, lateForNonblockingCollective, lateForMessages} {
			_, err := p.do(t.Context(), input, time.Second)
			require.ErrorIs(t, err, context.DeadlineExceeded, "input %d", input)
			requireRightAnswer(t, p)
		}
		require.NoError(t, p.close())
	})
}

func TestATimeoutOnEveryTransport(t *testing.T) {
	for name, layout := range map[string]mpi.Option{
		"self": mpi.WithLayout(1, 1), "shm": mpi.WithLayout(1, ranks), "tcp": mpi.WithLayout(ranks, 1), "mixed": mpi.WithLayout(2, 2),
	} {
		t.Run(name, func(t *testing.T) {
			p := startPool(ranks, troubled, layout)
			requireRightAnswer(t, p)
			for _, input := range timeouts {
				_, err := p.do(t.Context(), input, 2*time.Millisecond)
				require.ErrorIs(t, err, context.DeadlineExceeded, "input %d", input)
				requireRightAnswer(t, p)
			}
			require.NoError(t, p.close())
		})
	}
}

func TestAnErrorFailsOnlyItsRequest(t *testing.T) {
	p := startPool(ranks, troubled)
	_, err := p.do(t.Context(), rankGivesUp, time.Minute)
	require.EqualError(t, err, "rank 3: bad input")
	requireRightAnswer(t, p)
	require.NoError(t, p.close())
	_, err = p.do(t.Context(), 100, time.Minute)
	require.ErrorIs(t, err, errClosed)
}

func TestAPanicFailsOnlyItsRequest(t *testing.T) {
	p := startPool(ranks, troubled)
	_, err := p.do(t.Context(), rankPanics, time.Minute)
	require.EqualError(t, err, "rank 3: panic: bug")
	requireRightAnswer(t, p)
	require.NoError(t, p.close())
}

func TestCallersTakeTurns(t *testing.T) {
	p := startPool(3, countPrimes)
	var callers sync.WaitGroup
	for limit, want := range map[int]int{10: 4, 100: 25, 1000: 168} {
		callers.Go(func() {
			count, err := p.do(t.Context(), limit, time.Minute)
			assert.NoError(t, err)
			assert.Equal(t, want, count)
		})
	}
	callers.Wait()
	require.NoError(t, p.close())
}

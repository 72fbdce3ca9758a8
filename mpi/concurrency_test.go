package mpi_test

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// together runs n goroutines of one rank, and waits for them.
func together(n int, work func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { work(i) })
	}
	all.Wait()
}

// togetherOn is together with Comm.Go, which a simulation needs.
func togetherOn(t testing.TB, c *mpi.Comm, n int, work func(i int)) {
	all := make([]mpi.Request, n)
	for i := range all {
		all[i] = c.Go(func() error {
			work(i)
			return nil
		})
	}
	require.NoError(t, mpi.WaitAll(all...))
}

func TestGoroutinesOfARankSendAndReceiveAtOnce(t *testing.T) {
	const streams, messages = 4, 60
	length := func(i int) int { return []int{1, 20, 1024, 3000, 1, 20_000}[i%6] }
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		left, right := neighbours(world)
		togetherOn(t, world, 2*streams, func(g int) {
			tag, buf := g/2, make([]int32, 20_000)
			for i := range messages {
				if message := buf[:length(i)]; g%2 == 0 {
					require.NoError(t, mpi.Send(world, fill(message, tag+i), right, tag))
				} else {
					require.NoError(t, errorOf(mpi.Recv(world, message, left, tag)))
					requirePattern(t, message, tag+i)
				}
			}
		})
	})
}

func TestCompetingReceivesGetEachMessageOnce(t *testing.T) {
	const workers, each = 5, 100
	pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
		togetherOn(t, c, workers, func(w int) {
			for i := range each {
				require.NoError(t, mpi.Send(c, []int{w*each + i}, 1, w))
			}
		})
	}, func(t testing.TB, c *mpi.Comm, _ func()) {
		got := make([]int, workers*each)
		togetherOn(t, c, workers, func(w int) {
			for i := range each {
				require.NoError(t, errorOf(mpi.Recv(c, got[w*each+i:][:1], mpi.AnySource, mpi.AnyTag)))
			}
		})
		slices.Sort(got)
		requireEach(t, got, func(i int) int { return i })
	})
}

func TestCollectivesOnDifferentCommunicatorsRunAtOnce(t *testing.T) {
	names := slices.Sorted(maps.Keys(checks))
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		var comms []*mpi.Comm
		for range names {
			comms = append(comms, dup(t, world))
		}
		togetherOn(t, world, len(names), func(i int) { checkCollective(t, comms[i], names[i], []int{1, 5000, 0, 37, 1}) })
	})
}

// The requests outnumber those that a rank keeps, so some pass between ranks.
func TestGoroutinesThatShareARankKeepTheirOwnRequests(t *testing.T) {
	const goroutines, window = 4, 200
	alone(2).pass(t, func(t testing.TB, c *mpi.Comm) {
		together(goroutines, func(g int) {
			got, reqs := make([]int, window), make([]mpi.Request, window)
			for round := range 20 {
				for i := range reqs {
					reqs[i] = mpi.Irecv(c, got[i:i+1], 1-c.Rank(), g*window+i)
				}
				for i := range reqs {
					require.NoError(t, mpi.Send(c, []int{round + g*window + i}, 1-c.Rank(), g*window+i))
				}
				for i, r := range reqs {
					require.Equal(t, g*window+i, wait(t, r).Tag)
				}
				requireEach(t, got, func(i int) int { return round + g*window + i })
			}
		})
	})
}

func TestOneOfSeveralWaitersGetsTheResult(t *testing.T) {
	leaveOut(t, usesPlainGo)
	const rounds = 40
	ways := slices.Collect(maps.Values(completions))
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		for round := range rounds {
			meet()
			send(t, c, 1, short, 1, round)
		}
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		for round := range rounds {
			var results atomic.Int64
			r := mpi.Irecv(c, make([]int32, short), 0, mpi.AnyTag)
			together(len(ways)+1, func(i int) {
				if i == len(ways) {
					meet()
				} else if status, err := ways[i](r); err == nil {
					require.Equal(t, round, status.Tag)
					results.Add(1)
				} else {
					require.ErrorIs(t, err, mpi.ErrRequest)
				}
			})
			require.EqualValues(t, 1, results.Load())
		}
	})
}

func TestCancelReleasesAnotherGoroutinesWait(t *testing.T) {
	leaveOut(t, usesPlainGo)
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		left, right := neighbours(world)
		for name, complete := range completions {
			for _, r := range []mpi.Request{mpi.Irecv(world, []int{0}, left, 0), mpi.Issend(world, []int{0}, right, 1)} {
				go r.Cancel()
				require.ErrorIs(t, errorOf(complete(r)), context.Canceled, name)
			}
		}
		require.NoError(t, world.Barrier())
	})
}

func TestReturnOfABodyReleasesItsOtherGoroutines(t *testing.T) {
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		var orphans sync.WaitGroup
		j.pass(t, func(_ testing.TB, world *mpi.Comm) {
			_, right := neighbours(world)
			for name, block := range blockers {
				orphans.Go(func() { assert.Error(t, block(world, right), name) })
			}
			if world.Rank() == 0 {
				orphans.Go(func() { assert.Error(t, world.Barrier()) })
			}
			runtime.Gosched()
		})
		defer watchdog(t)()
		orphans.Wait()
	})
}

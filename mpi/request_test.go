package mpi_test

import (
	"context"
	"maps"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestZeroRequestIsComplete(t *testing.T) {
	defer watchdog(t)()
	var r mpi.Request
	r.Cancel()
	<-r.Done()
	empty := mpi.Status{Source: mpi.AnySource, Tag: mpi.AnyTag}
	require.Equal(t, empty, wait(t, r))
	status, done, err := r.Test()
	require.Equal(t, empty, status)
	require.NoError(t, err)
	require.True(t, done)
	require.NoError(t, mpi.WaitAll())
	require.NoError(t, mpi.WaitAll(r, r))
	for _, reqs := range [][]mpi.Request{nil, {r, r}} {
		i, status, err := mpi.WaitAny(reqs)
		require.NoError(t, err)
		require.Equal(t, mpi.Undefined, i)
		require.Equal(t, empty, status)
	}
}

// completions are the ways to get a request's result.
var completions = map[string]func(r mpi.Request) (mpi.Status, error){
	"Wait": mpi.Request.Wait,
	"Test": func(r mpi.Request) (mpi.Status, error) {
		for {
			if status, done, err := r.Test(); done {
				return status, err
			}
		}
	},
	"Done": func(r mpi.Request) (mpi.Status, error) {
		first, second := r.Done(), r.Done()
		<-first
		<-second
		return r.Wait()
	},
	"WaitEach": func(r mpi.Request) (mpi.Status, error) {
		result := maps.Collect(mpi.WaitEach([]mpi.Request{{}, r}))[1]
		return result.Status, result.Err
	},
	"TestEach": func(r mpi.Request) (mpi.Status, error) {
		for {
			for _, result := range mpi.TestEach([]mpi.Request{{}, r}) {
				return result.Status, result.Err
			}
		}
	},
	"WaitAny": func(r mpi.Request) (mpi.Status, error) {
		_, status, err := mpi.WaitAny([]mpi.Request{{}, r})
		return status, err
	},
}

func TestEveryWayToCompleteMakesProgress(t *testing.T) {
	parallel(t)
	leaveOut(t, usesPlainGo)
	for name, complete := range completions {
		t.Run(name, func(t *testing.T) {
			pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
				for _, n := range []int{short, long} {
					require.NoError(t, errorOf(complete(mpi.Issend(c, pattern(1, n), 1, 4))))
				}
			}, func(t testing.TB, c *mpi.Comm, _ func()) {
				for _, n := range []int{short, long} {
					buf := make([]int32, n)
					status, err := complete(mpi.Irecv(c, buf, mpi.AnySource, mpi.AnyTag))
					require.NoError(t, err)
					require.Equal(t, mpi.Status{Source: 0, Tag: 4, Count: n}, status)
					requirePattern(t, buf, 1)
				}
			})
		})
	}
}

func TestSpentRequestNeverTouchesAnotherOperation(t *testing.T) {
	alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
		for _, complete := range completions {
			spent := mpi.Irecv(c, make([]int32, short), 0, 0)
			send(t, c, 1, short, 0, 0)
			require.NoError(t, errorOf(complete(spent)))

			fresh := mpi.Irecv(c, make([]int32, short), 0, 1)
			spent.Cancel()
			for name, again := range completions {
				require.ErrorIs(t, errorOf(again(spent)), mpi.ErrRequest, name)
			}
			require.ErrorIs(t, mpi.WaitAll(spent), mpi.ErrRequest)
			requirePending(t, fresh)
			send(t, c, 1, short, 0, 1)
			require.Equal(t, 1, wait(t, fresh).Tag)
		}
		twice := mpi.Irecv(c, []int{1}, mpi.ProcNull, 0)
		require.ErrorIs(t, mpi.WaitAll(twice, twice), mpi.ErrRequest)
	})
}

func TestWaitAllWaitsPastAnErrorAndReturnsTheFirst(t *testing.T) {
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		meet()
		send(t, c, 1, short, 1, 0)
		send(t, c, 2, long, 1, 1)
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		buf := make([]int32, long)
		reqs := []mpi.Request{{}, mpi.Irecv(c, make([]int32, 1), 0, 0), mpi.Irecv(c, buf, 7, 0), mpi.Irecv(c, buf, 0, 1)}
		meet()
		require.ErrorIs(t, mpi.WaitAll(reqs...), mpi.ErrTruncate)
		requirePattern(t, buf, 2)
	})
}

func TestWaitAnyReturnsWhatHasCompleted(t *testing.T) {
	order := []int{2, 0, 3, 1}
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		for _, tag := range order {
			meet()
			send(t, c, tag, short, 1, tag)
		}
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		reqs := make([]mpi.Request, len(order))
		for tag := range reqs {
			reqs[tag] = mpi.Irecv(c, make([]int32, short), 0, tag)
		}
		for _, tag := range order {
			meet()
			i, status, err := mpi.WaitAny(reqs)
			require.NoError(t, err)
			require.Equal(t, []int{tag, tag}, []int{i, status.Tag})
			require.Zero(t, reqs[i])
		}
		i, _, err := mpi.WaitAny(reqs)
		require.NoError(t, err)
		require.Equal(t, mpi.Undefined, i)
	})
}

func TestCancelWithdrawsWhatIsUnmatched(t *testing.T) {
	parallel(t)
	shortAndLong(t, func(t *testing.T, n int) {
		pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
			r := mpi.Issend(c, pattern(1, n), 1, 0)
			meet()
			r.Cancel()
			r.Cancel()
			require.ErrorIs(t, errorOf(r.Wait()), context.Canceled)
			meet()
			send(t, c, 2, n, 1, 0)
			send(t, c, 3, n, 1, 1)
		}, func(t testing.TB, c *mpi.Comm, meet func()) {
			abandoned := make([]int32, n)
			r := mpi.Irecv(c, abandoned, 0, 1)
			r.Cancel()
			require.ErrorIs(t, errorOf(r.Wait()), context.Canceled)
			require.NoError(t, errorOf(c.Probe(0, 0)))
			meet()
			meet()
			expect(t, c, 2, n, 0, 0)
			expect(t, c, 3, n, 0, 1)
			requireZeros(t, abandoned)
		})
	})
}

func TestCancelKeepsTheResultOfAMatch(t *testing.T) {
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		r := mpi.Issend(c, pattern(1, long), 1, 0)
		meet()
		r.Cancel()
		wait(t, r)
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		require.NoError(t, errorOf(c.Probe(0, 0)))
		buf := make([]int32, long)
		r := mpi.Irecv(c, buf, 0, 0)
		r.Cancel()
		require.Equal(t, long, wait(t, r).Count)
		requirePattern(t, buf, 1)
		meet()
	})
}

func TestBothSidesAgreeOnACancelThatRacesAMatch(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	const rounds, n = 200, waits
	both := func(t testing.TB, c *mpi.Comm, meet func()) {
		buf := make([]int32, n)
		for round := range rounds {
			clear(buf)
			meet()
			var r mpi.Request
			if c.Rank() == 0 {
				r = mpi.Isend(c, fill(buf, round), 1, round)
			} else {
				r = mpi.Irecv(c, buf, 0, round)
			}
			for range (round >> (3 * c.Rank()) % 8) * 4 {
				runtime.Gosched()
			}
			r.Cancel()
			_, outcome := r.Wait()
			moved, err := mpi.AllgatherValue(c, outcome == nil)
			require.NoError(t, err)
			require.Equal(t, moved[0], moved[1], "round %d", round)
			if outcome != nil {
				require.ErrorIs(t, outcome, context.Canceled)
			}
			if outcome == nil || c.Rank() == 0 {
				requirePattern(t, buf, round)
			} else {
				requireZeros(t, buf)
			}
		}
	}
	pair(t, both, both)
}

func TestPersistentRequestsStartAgain(t *testing.T) {
	parallel(t)
	shortAndLong(t, func(t *testing.T, n int) {
		everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
			left, right := neighbours(world)
			out, in := make([]int32, n), make([]int32, n)
			sender, receiver := mpi.SendInit(world, out, right, 0), mpi.RecvInit(world, in, left, 0)
			for round := range 4 {
				fill(out, round+world.Rank())
				receiving := receiver.Start()
				requireError(t, errorOf(receiver.Start().Wait()), mpi.ErrRequest, "Start", "active")
				require.NoError(t, mpi.WaitAll(receiving, sender.Start()))
				requirePattern(t, in, round+left)
			}
		})
	})
}

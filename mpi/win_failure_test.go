package mpi_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestCallsOnAFailedRankFail(t *testing.T) {
	recovering(t, 4, func(t testing.TB, c *mpi.Comm) {
		windows := []*mpi.Win[int]{window[int](t, c, overSlice, 1), window[int](t, c, allocated, 1)}
		agreed(t, c, true)
		perishIf(c.Rank() == 1)
		awaitFailure(t, c, 1)
		for _, w := range windows {
			for name, call := range callsOn(w, 1) {
				requireError(t, call(), mpi.ErrProcFailed, name)
			}
			must(w.FetchAndOp(1, 0, 0, mpi.Sum))
			require.ErrorIs(t, w.FlushAll(), mpi.ErrProcFailed)
			agreed(t, c, true)
			require.Equal(t, 3, must(w.FetchAndOp(0, 0, 0, mpi.Sum)))
			require.ErrorIs(t, w.Fence(), mpi.ErrProcFailed)
			require.ErrorIs(t, w.Free(), mpi.ErrProcFailed)
		}
		require.ErrorIs(t, errorOf(mpi.AllocWin[int](c, 1)), mpi.ErrProcFailed)
		require.NoError(t, window[int](t, shrink(t, c), allocated, 1).Free())
	})
}

// Rank 3 fails while it holds the locks of ranks 0 and 1, and rank 2 waits for the first.
func TestAFailedRankLosesItsLocks(t *testing.T) {
	recovering(t, 4, func(t testing.TB, c *mpi.Comm) {
		w := window[int](t, c, allocated, 1)
		if c.Rank() == 3 {
			require.NoError(t, errors.Join(w.Lock(0), w.RLock(1)))
		}
		agreed(t, c, true)
		switch c.Rank() {
		case 3:
			awaitLocker(t, c, 2, "Lock")
			perishIf(true)
		case 0, 1:
			awaitFailure(t, c, 3)
		}
		requireError(t, either(c.Rank() == 2, w.RLock, w.Lock)(0), mpi.ErrProcFailed, "world rank 3 held the lock")
		require.Equal(t, []int{3}, c.AckFailed())
		require.NoError(t, errors.Join(w.Lock(0), w.Unlock(0), w.Lock(1), w.Unlock(1)))
	})
}

func TestAWaitForTheLockOfARankEndsWhenThatFails(t *testing.T) {
	recovering(t, 3, func(t testing.TB, c *mpi.Comm) {
		w := window[int](t, c, overSlice, 1)
		if c.Rank() == 1 {
			require.NoError(t, w.Lock(0))
		}
		agreed(t, c, true)
		switch c.Rank() {
		case 0:
			awaitLocker(t, c, 2, "Lock")
			perishIf(true)
		case 1:
			expect(t, c, 0, 0, 2, 0)
			awaitFailure(t, c, 0)
			require.ErrorIs(t, w.Unlock(0), mpi.ErrProcFailed)
		case 2:
			require.ErrorIs(t, w.Lock(0), mpi.ErrProcFailed)
			send(t, c, 0, 0, 1, 0)
		}
		require.Equal(t, []int{0}, c.AckFailed())
	})
}

func TestAFailedFreeKeepsThePartUntilAllHaveLeft(t *testing.T) {
	leaveOut(t, testsARealJob)
	eachJob(t, []int{3}, func(t *testing.T, j job) {
		j.sharingMemory().pass(t, func(t testing.TB, c *mpi.Comm) {
			buf := make([]int32, long)
			w, part := must(mpi.NewWin(c, buf)), weak.Make(&buf[0])
			agreed(t, c, true)
			perishIf(c.Rank() == 2)
			awaitFailure(t, c, 2)
			c.AckFailed()
			if c.Rank() == 1 {
				expect(t, c, 0, 0, 0, 0)
				require.NoError(t, errors.Join(w.Put(pattern(1, long), 0, 0), w.Flush(0)))
				send(t, c, 0, 0, 0, 0)
				require.ErrorIs(t, w.Free(), mpi.ErrProcFailed)
				return
			}
			require.ErrorIs(t, w.Free(), mpi.ErrProcFailed)
			send(t, c, 0, 0, 1, 0)
			expect(t, c, 0, 0, 1, 0)
			requirePattern(t, buf, 1)
			for part.Value() != nil { // until the library has let go of it
				runtime.GC()
			}
			runtime.KeepAlive(w)
		})
	}, mpi.WithRecovery())
}

func TestOperationsEndWhenTheirLinkIsLost(t *testing.T) {
	rail := &faultyRail{name: "rail", slow: true, released: true}
	require.ErrorContains(t, placed(3, 3, 1, mpi.WithTransport(rail), mpi.WithParam("transports", "rail")).run(t.Context(), t, func(c *mpi.Comm) error {
		w := must(mpi.AllocWin[int32](c, long+1))
		if err := c.Barrier(); c.Rank() != 1 {
			return errors.Join(err, mpi.Ssend(c, int32s(0), 1, c.Rank()), errorOf(c.Probe(1, 0)))
		}
		expect(t, c, 0, 0, 2, 2)
		rail.hold()
		reqs := []mpi.Request{w.Iget(int32s(1), 2, long), w.Iput(int32s(long), 2, 0)}
		rail.cut(1, 2)
		for _, req := range reqs {
			require.ErrorIs(t, errorOf(req.Wait()), mpi.ErrAborted)
		}
		return nil
	}), "the cable is cut")
}

// Rank 1 does not hear from rank 2, and cancels its Free once that has gone through.
func TestAFreeThatFailsOnOnlySomeRanksReleasesTheWindow(t *testing.T) {
	rail := &faultyRail{name: "rail", slow: true, released: true}
	placed(3, 3, 1, overRails(rail)...).pass(t, func(t testing.TB, world *mpi.Comm) {
		c := split(t, world, min(world.Rank(), 1), 0)
		if world.Rank() == 0 {
			expect(t, world, 0, 0, 2, 0)
			send(t, world, 0, 0, 1, 0)
			return
		}
		buf := make([]int32, long)
		w, part := must(mpi.NewWin(c, buf)), weak.Make(&buf[0])
		if world.Rank() == 2 {
			expect(t, world, 0, 0, 1, 0)
			require.NoError(t, w.Free())
			send(t, world, 0, 0, 0, 0)
			expect(t, world, 0, 0, 1, 0)
			return
		}
		rail.hold()
		ctx, cancel := context.WithCancel(t.Context())
		freed := mpi.Irecv(world, int32s(0), 0, 0)
		go func() {
			<-freed.Done()
			cancel()
		}()
		send(t, world, 0, 0, 2, 0)
		require.Equal(t, context.Canceled, w.WithContext(ctx).Free())
		rail.release(t)
		for part.Value() != nil { // until the library has let go of it
			runtime.GC()
		}
		send(t, world, 0, 0, 2, 0)
	})
}

func TestTheErrorOfABodyDoesNotWaitForItsPuts(t *testing.T) {
	rail := &faultyRail{name: "rail", slow: true, released: true}
	require.ErrorIs(t, placed(3, 3, 1, mpi.WithTransport(rail), mpi.WithParam("transports", "rail")).run(t.Context(), t, func(c *mpi.Comm) error {
		w := must(mpi.AllocWin[int](c, 1))
		if c.Rank() != 1 {
			defer rail.release(t)
			return errors.Join(mpi.Send(c, int32s(0), 1, 0), errorOf(c.Probe(1, 0)))
		}
		expect(t, c, 0, 0, 0, 0)
		expect(t, c, 0, 0, 2, 0)
		rail.hold()
		return errors.Join(w.Put([]int{1}, 2, 0), errBoom)
	}), errBoom)
}

package mpi_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/mpigo/mpigo/mpi"
)

// awaitLocker returns once a rank is the highest that waits in a call for a lock. If that is the caller's own, the claim
// has arrived, as the report has come behind it.
func awaitLocker(t testing.TB, c *mpi.Comm, rank int, call string) {
	t.Helper()
	// Ranks that wait in the same way share a line.
	line := regexp.MustCompile(fmt.Sprintf(`\b%d: %s on `, rank, call))
	for text := ""; !line.MatchString(text); runtime.Gosched() {
		text = must(c.Report(t.Context()))
	}
}

func TestLocksKeepOutWritersAndReaders(t *testing.T) {
	leaveOut(t, usesPlainGo)
	const goroutines, rounds = 2, 15
	eachWindow(t, []int{6}, 2, func(t testing.TB, c *mpi.Comm, w *mpi.Win[int]) {
		var g errgroup.Group
		for range goroutines {
			g.Go(func() error {
				for pair := range rounds {
					both := make([]int, 2)
					err := errors.Join(w.Lock(pair%2), w.Get(both, pair%2, 0), w.Put([]int{both[0] + 1}, pair%2, 0), w.Flush(pair%2),
						w.Put([]int{both[1] + 1}, pair%2, 1), w.Unlock(pair%2),
						w.RLock(0), w.Get(both, 0, 0), w.RUnlock(0))
					if err != nil || both[0] != both[1] {
						return fmt.Errorf("read %v: %w", both, err)
					}
				}
				return nil
			})
		}
		require.NoError(t, g.Wait())
		fence(t, w)
		total := must(mpi.AllreduceValue(c, w.Local()[0], mpi.Sum))
		require.Equal(t, c.Size()*goroutines*rounds, total)
	})
}

func TestReadersShareALock(t *testing.T) {
	eachWindow(t, []int{5}, 1, func(t testing.TB, c *mpi.Comm, w *mpi.Win[int]) {
		for rank := range 2 * c.Size() {
			require.NoError(t, w.RLock(rank/2))
		}
		fence(t, w)
		for rank := range 2 * c.Size() {
			require.NoError(t, w.RUnlock(rank/2))
		}
	})
}

// Rank 0 reads while the others queue in their order. Rank 2 must not join it ahead of rank 1.
func TestLocksAreGrantedInTheOrderOfTheirClaims(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	calls := []string{"RLock", "Lock", "RLock", "Lock", "Lock", "RLock"}
	eachWindow(t, []int{len(calls)}, 1, func(t testing.TB, c *mpi.Comm, w *mpi.Win[int]) {
		lock, unlock := w.RLock, w.RUnlock
		if calls[c.Rank()] == "Lock" {
			lock, unlock = w.Lock, w.Unlock
		}
		if c.Rank() > 0 {
			expect(t, c, 0, 0, 0, 0)
		}
		require.NoError(t, lock(0))
		for rank := 1; c.Rank() == 0 && rank < c.Size(); rank++ {
			send(t, c, 0, 0, rank, 0)
			awaitLocker(t, c, rank, calls[rank])
		}
		require.Equal(t, c.Rank(), must(w.FetchAndOp(1, 0, 0, mpi.Sum)))
		require.NoError(t, unlock(0))
	})
}

// Rank 1 gives up behind a reader, which lets in the reader behind it.
func TestACancelledLockLeavesTheQueue(t *testing.T) {
	leaveOut(t, usesPlainGo)
	eachWindow(t, []int{3}, 1, func(t testing.TB, c *mpi.Comm, w *mpi.Win[int]) {
		switch c.Rank() {
		case 0:
			require.NoError(t, w.RLock(0))
			send(t, c, 0, 0, 1, 0)
			awaitLocker(t, c, 1, "Lock")
			send(t, c, 0, 0, 2, 0)
			awaitLocker(t, c, 2, "RLock")
			send(t, c, 0, 0, 1, 0)
			expect(t, c, 0, 0, 2, 0)
			require.NoError(t, w.RUnlock(0))
		case 1:
			expect(t, c, 0, 0, 0, 0)
			ctx, cancel := context.WithCancel(t.Context())
			order := mpi.Irecv(c, int32s(0), 0, 0)
			go func() {
				<-order.Done()
				cancel()
			}()
			require.Equal(t, context.Canceled, w.WithContext(ctx).Lock(0))
			wait(t, order)
			require.ErrorIs(t, w.Unlock(0), mpi.ErrArg)
			require.NoError(t, errors.Join(w.Lock(0), w.Unlock(0)))
		case 2:
			expect(t, c, 0, 0, 0, 0)
			require.NoError(t, w.RLock(0))
			send(t, c, 0, 0, 0, 0)
			require.NoError(t, w.RUnlock(0))
		}
	})
}

func TestAWindowHonoursTheContextOfItsCommunicator(t *testing.T) {
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		ctx, cancel := context.WithCancel(t.Context())
		w, other := window[int](t, c.WithContext(ctx), overSlice, 1), window[int](t, c, overSlice, 1)
		require.NoError(t, errors.Join(w.Lock(c.Rank()), other.Lock(c.Rank()), c.Barrier()))
		cancel()
		for name, call := range callsOn(w, 1-c.Rank()) {
			if !strings.HasSuffix(name, "Unlock") {
				require.Equal(t, context.Canceled, call(), name)
			}
		}
		require.NoError(t, errors.Join(w.Unlock(c.Rank()), other.WithContext(ctx).Unlock(c.Rank()), other.Lock(1-c.Rank()), c.Barrier()))
		require.Equal(t, context.Canceled, w.Fence())
		require.Error(t, w.Free())
		exercise(t, c)
	})
}

func TestRevokingTheCommunicatorEndsTheWaitsOnItsWindow(t *testing.T) {
	everywhere(t, []int{4}, func(t testing.TB, world *mpi.Comm) {
		c := dup(t, world)
		w := window[int](t, c, allocated, 1)
		if c.Rank() == 0 {
			require.NoError(t, w.Lock(0))
		}
		require.NoError(t, world.Barrier())
		switch c.Rank() {
		case 0:
			awaitLocker(t, world, 3, "Lock")
			require.NoError(t, c.Revoke())
		case 3:
			require.ErrorIs(t, w.Lock(0), mpi.ErrRevoked)
		default:
			require.ErrorIs(t, w.Fence(), mpi.ErrRevoked)
		}
		require.NoError(t, world.Barrier())
		require.ErrorIs(t, w.Put([]int{1}, 1, 0), mpi.ErrRevoked)
		require.ErrorIs(t, w.Free(), mpi.ErrRevoked)
	})
}

func TestFreeReportsALockThatIsStillHeld(t *testing.T) {
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		w := window[int](t, c, overSlice, 1)
		require.NoError(t, w.Lock(1-c.Rank()))
		requireError(t, w.Free(), mpi.ErrArg, fmt.Sprint("lock of rank ", 1-c.Rank()))
	})
}

func TestAWaitForALockEndsWithTheJob(t *testing.T) {
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		waited := make(chan error, 1)
		require.ErrorIs(t, j.run(t.Context(), t, func(c *mpi.Comm) error {
			w := must(mpi.AllocWin[int](c, 1))
			if c.Rank() == 1 {
				expect(t, c, 0, 0, 0, 0)
				waited <- w.Lock(0)
				return nil
			}
			require.NoError(t, w.Lock(0))
			send(t, c, 0, 0, 1, 0)
			awaitLocker(t, c, 1, "Lock")
			return errBoom
		}), errBoom)
		require.ErrorIs(t, <-waited, mpi.ErrAborted)
	})
}

func TestALockWhoseHolderHasReturnedIsADeadlock(t *testing.T) {
	t.Parallel()
	inBatch(t, func(b *batch) {
		b.eachLayout("returned", func(t *testing.T, j job) {
			requireError(t, j.run(t.Context(), t, func(c *mpi.Comm) error {
				w := must(mpi.AllocWin[int](c, 1))
				if c.Rank() == 3 {
					return errors.Join(w.Lock(0), c.Barrier())
				}
				return errors.Join(c.Barrier(), w.RLock(0))
			}), mpi.ErrDeadlock, "rank 0 waits in RLock for rank 3, which holds the lock and has returned", "held by rank 3 with Lock")
		})
	})
}

//nolint:errcheck // the deferred calls of a killed rank do not return
package mpisim_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

var recovering = []mpi.Option{mpi.WithRecovery(), mpi.WithLogger(slog.New(slog.DiscardHandler))}

// killing returns a job in which rank 1 is killed.
func killing(p mpisim.Platform, ranks int, at time.Duration) mpisim.Config {
	return mpisim.Config{Ranks: ranks, Platform: p, Faults: []mpisim.Fault{{Rank: 1, At: at}}}
}

// survive runs a job under recovery with a few seeds. A body that returns acknowledges the
// failures, and is not taken for one more if it gives an error.
func survive(t *testing.T, config mpisim.Config, f body) {
	t.Helper()
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for config.Seed = range 10 {
		run(t, config, func(c *mpi.Comm) error {
			assert.NoError(t, f(c), "rank %d, seed %d", c.Rank(), config.Seed)
			return errorOf(c.Shrink())
		}, recovering...)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// doomed waits for the rank's fault.
func doomed(c *mpi.Comm) error { return fmt.Errorf("it lives on after %w", c.Sleep(time.Hour)) }

// wantFailure turns ErrProcFailed into nil, and all else into an error.
func wantFailure(err error) error {
	if errors.Is(err, mpi.ErrProcFailed) {
		return nil
	}
	return fmt.Errorf("not ErrProcFailed, but %w", err)
}

func TestAFaultComesAtItsTimeAndIsNoticedOneLatencyLater(t *testing.T) {
	survive(t, killing(cluster, 2, 3*ms), func(c *mpi.Comm) error {
		start, rank := c.Now(), c.Rank()
		defer func() { assert.Equal(t, []time.Duration{3*ms + 10*µs, 3 * ms}[rank], c.Now().Sub(start)) }()
		if rank == 1 {
			return doomed(c)
		}
		err := wantFailure(recv(c, 1, 0))
		assert.ErrorContains(t, c.Failure(1), "killed by a simulated fault at 3ms")
		return err
	})
}

func TestAFaultGoesBeforeAllElseOfItsInstant(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		for at, sends := range map[time.Duration]bool{ms: false, ms + 1: true} {
			survive(t, killing(p, 2, at), roles(
				func(c *mpi.Comm) error {
					if sends {
						return recv(c, 1, 0)
					}
					return wantFailure(recv(c, 1, 0))
				},
				func(c *mpi.Comm) error { return cmp.Or(c.Sleep(ms), send(c, 0, 0), doomed(c)) }))
		}
	})
}

func TestAFaultWithoutRecoveryEndsTheJob(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
		result, err := mpisim.Run(t.Context(), killing(p, 3, ms), func(c *mpi.Comm) error {
			assert.ErrorIs(t, recv(c, mpi.AnySource, 0), mpi.ErrAborted)
			assert.NotEqual(t, 1, c.Rank())
			return nil
		})
		var failure *mpi.RankError
		require.ErrorAs(t, err, &failure)
		require.Equal(t, 1, failure.Rank)
		require.ErrorContains(t, err, "killed by a simulated fault at 1ms")
		require.Equal(t, ms, result.Elapsed)
	})
}

func TestAFaultStopsEveryGoroutineInsideItsCall(t *testing.T) {
	calls := map[string]func(*mpi.Comm, *mpi.Win[int]){
		"Sleep":    func(c *mpi.Comm, _ *mpi.Win[int]) { _ = c.Sleep(time.Hour) },
		"Recv":     func(c *mpi.Comm, _ *mpi.Win[int]) { _ = recv(c, 0, 0) },
		"Ssend":    func(c *mpi.Comm, _ *mpi.Win[int]) { _ = mpi.Ssend(c, []int{1}, 0, 0) },
		"Probe":    func(c *mpi.Comm, _ *mpi.Win[int]) { _, _ = c.Probe(0, 0) },
		"Test":     func(c *mpi.Comm, _ *mpi.Win[int]) { _ = poll(mpi.Irecv[int](c, nil, 0, 0)) },
		"Wait":     func(c *mpi.Comm, _ *mpi.Win[int]) { _ = wait(c.Ibarrier()) },
		"WaitAll":  func(c *mpi.Comm, _ *mpi.Win[int]) { _ = mpi.WaitAll(mpi.Irecv[int](c, nil, 0, 0)) },
		"WaitAny":  func(c *mpi.Comm, _ *mpi.Win[int]) { _, _, _ = mpi.WaitAny([]mpi.Request{c.Ibarrier()}) },
		"Barrier":  func(c *mpi.Comm, _ *mpi.Win[int]) { _ = c.Barrier() },
		"Split":    func(c *mpi.Comm, _ *mpi.Win[int]) { _, _ = c.Split(0, 0) },
		"Agree":    func(c *mpi.Comm, _ *mpi.Win[int]) { _, _ = c.Agree(true) },
		"Shrink":   func(c *mpi.Comm, _ *mpi.Win[int]) { _, _ = c.Shrink() },
		"Exchange": func(c *mpi.Comm, _ *mpi.Win[int]) { _, _ = mpi.Exchange[int](c, nil) },
		"Value":    func(c *mpi.Comm, _ *mpi.Win[int]) { _, _, _ = mpi.RecvValue[string](c, 0, 0) },
		"NewWin":   func(c *mpi.Comm, _ *mpi.Win[int]) { _, _ = mpi.NewWin(c, []int{1}) },
		"Fence":    func(_ *mpi.Comm, w *mpi.Win[int]) { _ = w.Fence() },
		"Free":     func(_ *mpi.Comm, w *mpi.Win[int]) { _ = w.Free() },
		"Lock":     func(_ *mpi.Comm, w *mpi.Win[int]) { _, _ = w.Lock(0), w.Lock(0) },
		"Open":     func(c *mpi.Comm, _ *mpi.Win[int]) { _, _ = mpiio.Open(c, os.DevNull) },
		"WaitEach": func(c *mpi.Comm, _ *mpi.Win[int]) {
			for range mpi.WaitEach([]mpi.Request{c.Ibarrier()}) {
				t.Error("WaitEach has yielded")
			}
		},
		"Iprobe": func(c *mpi.Comm, _ *mpi.Win[int]) {
			for err := error(nil); err == nil; {
				_, _, err = c.Iprobe(0, 0)
			}
		},
		"Get": func(_ *mpi.Comm, w *mpi.Win[int]) {
			for err := error(nil); err == nil; {
				err = w.Get([]int{0}, 0, 0)
			}
		},
	}
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		for name, call := range calls {
			t.Run(name, func(t *testing.T) {
				unwound := 0
				survive(t, killing(p, 2, ms), func(world *mpi.Comm) error {
					c, err := world.Dup()
					if err != nil {
						return err
					}
					w, err := mpi.AllocWin[int](c, 1)
					if err != nil || c.Rank() == 0 {
						return cmp.Or(err, wantFailure(recv(world, 1, 0)))
					}
					defer func() { unwound++ }()
					c.Go(func() error {
						defer func() { unwound++ }()
						return assertNever(t, recv(world, 0, 0))
					})
					call(c, w)
					return assertNever(t, nil)
				})
				require.Equal(t, 2*10, unwound)
			})
		}
	})
}

func assertNever(t *testing.T, err error) error {
	t.Helper()
	t.Errorf("a call of the killed rank has returned %v", err)
	return err
}

func TestDeferredCallsOfAKilledRankDoNotReachTheOthers(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		survive(t, killing(p, 2, ms), func(c *mpi.Comm) error {
			w, err := mpi.AllocWin[int](c, 1)
			if err != nil {
				return err
			}
			if c.Rank() == 1 {
				defer panic("in a deferred function")
				defer c.Abort(3)
				defer c.Revoke()
				defer c.Agree(false)
				defer c.Barrier()
				defer send(c, 0, 0)
				defer mpi.Send(c, []int{1}, 0, 0)
				defer mpi.Isend(c, []int{1}, 0, 0)
				defer c.Go(func() error { return send(c, 0, 0) })
				defer w.Free()
				defer w.Put([]int{1}, 0, 0)
				defer w.Accumulate([]int{1}, 0, 0, mpi.Sum)
				defer w.FetchAndOp(1, 0, 0, mpi.Sum)
				defer w.Lock(0)
				return doomed(c)
			}
			err = cmp.Or(wantFailure(recv(c, 1, mpi.AnyTag)), wantFailure(c.Barrier()), c.Sleep(ms), w.Lock(0), w.Unlock(0))
			assert.Equal(t, []int{0}, w.Local())
			assert.ErrorContains(t, c.Failure(1), "simulated fault")
			agreed, agreeErr := c.Agree(true)
			assert.True(t, agreed)
			return cmp.Or(err, agreeErr)
		})
	})
}

// A deferred Wait ends at once, and so the function after it cannot know that the buffer is still being sent.
func TestAKilledRankCannotSpoilWhatItIsSending(t *testing.T) {
	want := bytes.Repeat([]byte{1}, mb)
	for name, start := range map[string]func(*mpi.Comm, *mpi.Win[byte], []byte) mpi.Request{
		"Isend":  func(c *mpi.Comm, _ *mpi.Win[byte], buf []byte) mpi.Request { return mpi.Isend(c, buf, 0, 0) },
		"Ibcast": func(c *mpi.Comm, _ *mpi.Win[byte], buf []byte) mpi.Request { return mpi.Ibcast(c, buf, 1) },
		"Iput":   func(_ *mpi.Comm, w *mpi.Win[byte], buf []byte) mpi.Request { return w.Iput(buf, 0, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			survive(t, killing(cluster, 2, 700*µs), func(c *mpi.Comm) error {
				got := make([]byte, mb)
				w, err := mpi.NewWin(c, got)
				if err != nil {
					return err
				}
				if c.Rank() == 1 {
					buf := bytes.Clone(want)
					defer copy(buf, bytes.Repeat([]byte{2}, mb))
					defer start(c, w, buf).Wait()
					return doomed(c)
				}
				if name == "Ibcast" {
					err = wait(mpi.Ibcast(c, got, 1))
				} else {
					_, err = mpi.Recv(c, got, 1, 0)
				}
				assert.True(t, err != nil || bytes.Equal(want, got), "the call has succeeded with wrong data")
				err = c.Sleep(10 * ms)
				assert.Zero(t, bytes.Count(got, []byte{2}))
				return err
			})
		})
	}
}

func TestWhatAKilledRankHasSentStillArrives(t *testing.T) {
	const messages = 20
	slow := mpisim.Platform{Latency: 10 * µs, Bandwidth: 1e6, Jitter: ms}
	survive(t, killing(slow, 2, 1), func(c *mpi.Comm) (err error) {
		for tag := 0; tag < messages && err == nil; tag++ {
			if buf := make([]byte, 1000); c.Rank() == 1 {
				err = mpi.Send(c, buf, 0, tag)
			} else {
				_, err = mpi.Recv(c, buf, 1, tag)
			}
		}
		if c.Rank() == 1 {
			return cmp.Or(err, doomed(c))
		}
		return cmp.Or(err, wantFailure(recv(c, 1, mpi.AnyTag)))
	})
}

func TestAKilledRanksUnfinishedSendIsCancelledButNotTheNext(t *testing.T) {
	survive(t, killing(cluster, 2, ms), roles(
		func(c *mpi.Comm) error {
			got := []int{0}
			err := cmp.Or(c.Sleep(2*ms), errorOf(mpi.Recv(c, got, 1, 0)), wantFailure(recv(c, 1, 0)))
			assert.Equal(t, []int{2}, got)
			return err
		},
		func(c *mpi.Comm) error {
			mpi.Issend(c, []int{1}, 0, 0)
			return cmp.Or(mpi.Send(c, []int{2}, 0, 0), doomed(c))
		}))
}

func TestAKilledRankLosesItsLockAndTheNextHolderIsWarned(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		survive(t, killing(p, 3, 2*ms), func(c *mpi.Comm) error {
			w, err := mpi.AllocWin[int](c, 1)
			if err != nil {
				return err
			}
			if c.Rank() == 1 {
				defer w.Unlock(0) // which is no orderly one
				return cmp.Or(w.Lock(0), doomed(c))
			}
			return cmp.Or(c.Sleep(ms), wantFailure(w.Lock(0)), w.Lock(0), w.Unlock(0), wantFailure(w.Lock(1)))
		})
	})
}

func TestAKilledRankLeavesAFileToTheOthers(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, []byte{7}, 0o600))
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		survive(t, killing(p, 3, 10*ms), func(c *mpi.Comm) error {
			f, err := mpiio.Open(c, name)
			if err != nil {
				return err
			}
			defer f.Discard()
			if c.Rank() == 1 {
				defer f.Close()
				return doomed(c)
			}
			got := []byte{0}
			err = cmp.Or(wantFailure(recv(c, 1, 0)), mpiio.ReadAt(f, got, 0), errorOf(c.Agree(true)))
			assert.Equal(t, []byte{7}, got)
			return err
		})
	})
}

func TestAKilledRankDoesNotPublishAFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	survive(t, killing(cluster, 3, ms), func(c *mpi.Comm) error {
		f, err := mpiio.Create(c, name)
		if err != nil {
			return err
		}
		if c.Rank() == 1 {
			defer f.Close()
			return doomed(c)
		}
		return wantFailure(f.Close())
	})
	left, err := os.ReadDir(filepath.Dir(name))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestARankThatIsKilledWithinAFileCallRevokesNothing(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	survive(t, killing(mpisim.Platform{Latency: ms}, 2, 100*ms), func(c *mpi.Comm) error {
		start := c.Now()
		f, err := mpiio.Create(c, name)
		if err != nil {
			return err
		}
		if c.Rank() == 0 { // it joins between the fault and its notice
			err = c.Sleep(100*ms + µs - c.Now().Sub(start))
		}
		return cmp.Or(err, wantFailure(f.Sync()))
	})
}

func TestAFaultAfterTheBodyHasReturnedDoesNothing(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		f := roles(func(c *mpi.Comm) error { return cmp.Or(recv(c, 1, 0), c.Sleep(2*ms)) }, func(c *mpi.Comm) error { return send(c, 0, 0) })
		want := run(t, mpisim.Config{Ranks: 2, Platform: p}, f)
		for _, at := range []time.Duration{ms, time.Hour, 1<<63 - 1} {
			got := run(t, killing(p, 2, at), f)
			require.Equal(t, want.Digest, got.Digest)
			require.InDelta(t, want.Elapsed, got.Elapsed, float64(p.Jitter))
		}
	})
}

func TestAFaultAtTimeZeroKeepsTheBodyFromStarting(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		for rank := range 3 {
			survive(t, mpisim.Config{Ranks: 3, Platform: p, Faults: []mpisim.Fault{{Rank: rank}}}, func(c *mpi.Comm) error {
				assert.NotEqual(t, rank, c.Rank())
				return wantFailure(c.Barrier())
			})
		}
	})
}

func TestOfTwoFaultsForARankTheEarlierCounts(t *testing.T) {
	config := mpisim.Config{Ranks: 2, Platform: cluster, Faults: []mpisim.Fault{{1, ms + 1}, {1, ms}, {1, ms}, {1, 2 * ms}}}
	survive(t, config, roles(func(c *mpi.Comm) error {
		err := c.Sleep(3 * ms)
		assert.Equal(t, []int{1}, c.Failed())
		assert.ErrorContains(t, c.Failure(1), "at 1ms")
		return err
	}, doomed))
}

func TestAJobFailsIfAllItsRanksAreKilled(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
		for _, apart := range []time.Duration{0, ms} {
			config := mpisim.Config{Ranks: 3, Platform: p, Faults: []mpisim.Fault{{0, 2 * apart}, {1, apart}, {2, 3 * apart}}}
			result, err := mpisim.Run(t.Context(), config, doomed, recovering...)
			require.ErrorContains(t, err, fmt.Sprint("killed by a simulated fault at ", apart))
			require.Equal(t, 3*apart, result.Elapsed)
		}
	})
}

func TestAFailureThatNobodyAcknowledgesIsTheJobs(t *testing.T) {
	_, err := mpisim.Run(t.Context(), killing(cluster, 2, ms), roles(idle, doomed), recovering...)
	require.ErrorContains(t, err, "killed by a simulated fault at 1ms")
}

func TestBadFaults(t *testing.T) {
	for text, fault := range map[string]mpisim.Fault{
		"Faults[1].Rank is -1, not 0 to 1": {Rank: -1},
		"Faults[1].Rank is 2, not 0 to 1":  {Rank: 2},
		"Faults[1].At is -1ns":             {At: -1},
	} {
		_, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: 2, Faults: []mpisim.Fault{{}, fault}}, func(*mpi.Comm) error {
			t.Error("a body has run")
			return nil
		})
		require.ErrorIs(t, err, mpi.ErrArg)
		require.ErrorContains(t, err, text)
	}
}

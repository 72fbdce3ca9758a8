package mpisim_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// nextLine returns the line after its caller's, as a report names it.
func nextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file, line+1)
}

// inBubble runs a test under a fake real time, and fails it if a goroutine is left.
func inBubble(t *testing.T, test func(*testing.T)) {
	t.Helper()
	synctest.Test(t, test)
}

func TestDeadlockIsReportedAtOnce(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		inBubble(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
			defer cancel()
			var line string
			start, running := time.Now(), 0
			result, err := mpisim.Run(ctx, mpisim.Config{Ranks: 3, Platform: p}, func(c *mpi.Comm) error {
				derived, cancel := context.WithCancel(c.Context())
				defer cancel()
				assert.NoError(t, c.Sleep(ms))
				line = nextLine()
				_, err := mpi.Recv[byte](c.WithContext(derived), nil, (c.Rank()+1)%3, 0)
				running++ // they end one at a time, too
				return err
			})
			require.ErrorIs(t, err, mpi.ErrDeadlock)
			assert.ErrorContains(t, err, "rank 0 waits for rank 1, which waits for rank 2, which waits for rank 0: a cycle")
			assert.ErrorContains(t, err, line)
			assert.ErrorContains(t, err, "was going to cancel a context")
			assert.Equal(t, ms, result.Elapsed)
			assert.Equal(t, 3, running)
			assert.Zero(t, time.Since(start))
		})
	})
}

func TestDeadlocksOfEachKind(t *testing.T) {
	lock := func(c *mpi.Comm) error {
		w, err := mpi.AllocWin[int](c, 1)
		return errors.Join(err, w.Lock(0), w.Fence())
	}
	for want, f := range map[string]body{
		"rank 0 waits in Recv for rank 1, which has returned": roles(func(c *mpi.Comm) error { return recv(c, 1, 0) }, idle),
		"nearly a match":             roles(func(c *mpi.Comm) error { return recv(c, 1, 0) }, func(c *mpi.Comm) error { return send(c, 0, 1) }),
		"held by rank":               lock,
		"Wait for a goroutine of Go": func(c *mpi.Comm) error { return wait(c.Go(func() error { return recv(c, 1-c.Rank(), 0) })) },
		"Wait for Ibarrier":          roles(func(c *mpi.Comm) error { return wait(c.Ibarrier()) }, func(c *mpi.Comm) error { return recv(c, 0, 0) }),
		"Agree on the world": roles(func(c *mpi.Comm) error {
			_, err := c.Agree(true)
			return err
		}, func(c *mpi.Comm) error { return recv(c, 0, 0) }),
	} {
		inBubble(t, func(t *testing.T) {
			_, err := mpisim.Run(context.Background(), mpisim.Config{Ranks: 2, Platform: cluster}, f)
			assert.ErrorIs(t, err, mpi.ErrDeadlock)
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestPollingForEverIsADeadlock(t *testing.T) {
	_, err := mpisim.Run(context.Background(), mpisim.Config{Ranks: 2}, roles(
		func(c *mpi.Comm) error { return poll(mpi.Irecv[byte](c, nil, 1, 0)) }, func(c *mpi.Comm) error { return recv(c, 0, 0) }))
	require.ErrorIs(t, err, mpi.ErrDeadlock)
	assert.ErrorContains(t, err, "have polled 1000000 times")
	assert.Regexp(t, `rank 0: in Test, at .*harness_test.go`, err.Error())
}

func TestARankThatBlocksOutsideTheLibraryIsNamed(t *testing.T) {
	t.Run("for ever", func(t *testing.T) {
		inBubble(t, func(t *testing.T) {
			var line atomic.Value
			var returned atomic.Bool
			release := make(chan struct{})
			defer close(release)
			_, err := mpisim.Run(context.Background(), mpisim.Config{Ranks: 2}, roles(func(c *mpi.Comm) error {
				defer returned.Store(true)
				return c.Barrier()
			}, func(c *mpi.Comm) error {
				line.Store(nextLine())
				<-release
				return c.Barrier()
			}))
			require.ErrorIs(t, err, mpi.ErrDeadlock)
			assert.ErrorContains(t, err, fmt.Sprint("rank 1 is blocked receiving from a channel, at ", line.Load()))
			assert.True(t, returned.Load())
		})
	})
	t.Run("with all others", func(t *testing.T) {
		inBubble(t, func(t *testing.T) {
			const ranks = 200
			var all sync.WaitGroup
			var returned atomic.Int32
			all.Add(ranks)
			_, err := mpisim.Run(context.Background(), mpisim.Config{Ranks: ranks, Platform: cluster}, func(c *mpi.Comm) error {
				defer returned.Add(1)
				all.Done()
				all.Wait()
				return c.Barrier()
			})
			assert.ErrorContains(t, err, "is blocked on a WaitGroup")
			assert.EqualValues(t, ranks, returned.Load())
		})
	})
	t.Run("asleep", func(t *testing.T) {
		inBubble(t, func(t *testing.T) {
			_, err := mpisim.Run(context.Background(), mpisim.Config{Ranks: 1}, func(*mpi.Comm) error {
				time.Sleep(time.Hour)
				return nil
			})
			assert.ErrorContains(t, err, "rank 0 is sleeping")
			time.Sleep(time.Hour) // for the rank to end
		})
	})
	t.Run("until the context ends", func(t *testing.T) {
		inBubble(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(context.Background(), ms)
			defer cancel()
			release := make(chan struct{})
			defer close(release)
			_, err := mpisim.Run(ctx, mpisim.Config{Ranks: 1}, func(*mpi.Comm) error {
				<-release
				return nil
			})
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			assert.ErrorContains(t, err, "rank 0 is blocked")
		})
	})
}

func TestARankMayWaitForItsOwnHelpers(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		var log strings.Builder
		run(t, mpisim.Config{Ranks: 2}, func(c *mpi.Comm) error {
			var helpers sync.WaitGroup
			helpers.Go(func() { time.Sleep(time.Minute) })
			helpers.Wait()
			for range 20 {
				time.Sleep(time.Second)
				assert.NoError(t, c.Barrier())
			}
			return nil
		}, mpi.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
		assert.Equal(t, 2, strings.Count(log.String(), "is blocked on a WaitGroup"))
	})
}

func TestAGoroutineThatIsNotScheduledIsRefused(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		run(t, mpisim.Config{Ranks: 2, Platform: p}, func(c *mpi.Comm) error {
			w, err := mpi.AllocWin[int](c, 1)
			require.NoError(t, errors.Join(err, w.RLock(0)))
			reqs := []mpi.Request{mpi.Irecv[byte](c, nil, 1-c.Rank(), 0)}
			each := func(results func(func(int, mpi.Result) bool)) (err error) {
				for _, result := range results {
					err = result.Err
				}
				return err
			}
			var outside sync.WaitGroup
			outside.Go(func() {
				_, _, anyErr := mpi.WaitAny(reqs)
				_, dupErr := c.Dup()
				_, agreeErr := c.Agree(true)
				for call, err := range map[string]error{
					"Send": send(c, 0, 0), "Recv": recv(c, 0, 0), "Isend": wait(mpi.Isend[byte](c, nil, 0, 0)), "Barrier": c.Barrier(),
					"Sleep": c.Sleep(ms), "Go": wait(c.Go(func() error { return nil })), "Dup": dupErr, "Agree": agreeErr, "Revoke": c.Revoke(),
					"Wait": wait(reqs[0]), "Test": poll(reqs[0]), "WaitAll": mpi.WaitAll(reqs...), "WaitAny": anyErr,
					"WaitEach": each(mpi.WaitEach(reqs)), "TestEach": each(mpi.TestEach(reqs)),
					"Put": w.Put([]int{1}, 0, 0), "Get": w.Get([]int{1}, 0, 0), "Fence": w.Fence(), "Lock": w.Lock(1), "RUnlock": w.RUnlock(0),
					"Free": w.Free(),
				} {
					assert.ErrorContains(t, err, "Comm.Go", call)
				}
			})
			outside.Wait()
			return errors.Join(send(c, 1-c.Rank(), 0), wait(reqs[0]), w.RUnlock(0), w.Free())
		}, mpi.WithParam("check", "on"))
	})
}

func TestReportShowsTheOtherRanks(t *testing.T) {
	report := func(c *mpi.Comm) error {
		err := c.Sleep(ms)
		text, reportErr := c.Report(context.Background())
		assert.Contains(t, text, "rank 2: Recv from rank 0")
		assert.Contains(t, text, "rank 3: in Sleep")
		return errors.Join(err, reportErr, c.Sleep(ms))
	}
	run(t, mpisim.Config{Ranks: 4, Platform: cluster}, roles(
		func(c *mpi.Comm) error { return errors.Join(report(c), send(c, 2, 0)) }, report,
		func(c *mpi.Comm) error { return recv(c, 0, 0) }, func(c *mpi.Comm) error { return c.Sleep(time.Second) }))
}

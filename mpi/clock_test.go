package mpi_test

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// forever is longer than any test may take.
const forever = 1000 * time.Hour

func TestSleepTakesItsTimeOnTheClockOfNow(t *testing.T) {
	for _, ranks := range fewAndMany() {
		bubble(t, func(t *testing.T) {
			alone(ranks).pass(t, func(t testing.TB, c *mpi.Comm) {
				for _, d := range []time.Duration{-time.Second, 0, 1, time.Duration(c.Rank()) * time.Millisecond} {
					start := c.Now()
					require.Equal(t, time.Now(), start)
					require.NoError(t, c.Sleep(d))
					require.Equal(t, max(d, 0), c.Now().Sub(start))
				}
			})
			require.Equal(t, time.Now(), (*mpi.Comm)(nil).Now())
		})
	}
}

func TestSleepEndsWithTheJobOrItsContext(t *testing.T) {
	bubble(t, func(t *testing.T) {
		start := time.Now()
		err := alone(2).run(t.Context(), t, func(c *mpi.Comm) error {
			ctx, cancel := context.WithTimeout(context.Background(), time.Second)
			defer cancel()
			if c.Rank() == 0 {
				assert.Equal(t, context.DeadlineExceeded, c.WithContext(ctx).Sleep(forever))
				assert.Equal(t, context.DeadlineExceeded, c.WithContext(ctx).Sleep(0))
				return cmp.Or(c.Sleep(time.Second), errBoom)
			}
			assert.Equal(t, mpi.ErrAborted, c.Sleep(forever))
			assert.Equal(t, mpi.ErrAborted, c.Sleep(0))
			return nil
		})
		require.ErrorIs(t, err, errBoom)
		require.Equal(t, 2*time.Second, time.Since(start))
	})
}

func TestSleepAndGoCheckTheCommunicator(t *testing.T) {
	for name, call := range map[string]func(c *mpi.Comm) error{
		"Sleep": func(c *mpi.Comm) error { return c.Sleep(1) },
		"Go":    func(c *mpi.Comm) error { return mpi.WaitAll(c.Go(func() error { return nil })) },
	} {
		var world *mpi.Comm
		alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
			world, c = c, dup(t, c)
			require.NoError(t, c.Revoke())
			require.NoError(t, call(c))
			require.NoError(t, c.Free())
			requireError(t, call(c), mpi.ErrComm, name+" on rank 0")
		})
		requireError(t, call(world), mpi.ErrComm, name, "the rank's body has returned")
		requireError(t, call(nil), mpi.ErrComm, name, "it is nil")
	}
}

// Rank 0 sleeps until rank 1 has seen its operations complete.
func TestOperationsAdvanceDuringSleep(t *testing.T) {
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		ctx, wake := context.WithCancel(t.Context())
		defer wake()
		j.sharingMemory().pass(t, func(t testing.TB, c *mpi.Comm) {
			sum := pattern(0, long)
			reqs := []mpi.Request{c.Ibarrier(), mpi.Iallreduce(c, sum, sum, mpi.Max)}
			for tag := range 20 {
				if c.Rank() == 0 {
					reqs = append(reqs, mpi.Isend(c, pattern(tag, short), 1, tag))
				} else {
					expect(t, c, tag, short, 0, tag)
				}
			}
			if c.Rank() == 0 {
				require.Equal(t, context.Canceled, c.WithContext(ctx).Sleep(forever))
			}
			require.NoError(t, mpi.WaitAll(reqs...))
			wake()
		})
	})
}

// Under check the collective has two steps, and rank 0 is asleep when its second is due.
func TestCollectiveAdvancesWithoutDelayDuringSleep(t *testing.T) {
	bubble(t, func(t *testing.T) {
		alone(2, checkOn).pass(t, func(t testing.TB, c *mpi.Comm) {
			start := c.Now()
			require.NoError(t, c.Sleep(time.Duration(c.Rank())))
			sum := mpi.Iallreduce(c, int32s(1), int32s(1), mpi.Sum)
			if c.Rank() == 0 {
				require.NoError(t, c.Sleep(time.Second))
			}
			wait(t, sum)
			require.Equal(t, either(c.Rank() == 0, time.Nanosecond, time.Second), c.Now().Sub(start))
		})
	})
}

func TestReportShowsASleepingRank(t *testing.T) {
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		err := j.run(t.Context(), t, func(c *mpi.Comm) (err error) {
			if c.Rank() == 1 {
				return c.Sleep(forever) // nap
			}
			for text := ""; err == nil && !strings.Contains(markSites(t, text), "rank 1: in Sleep, at nap"); runtime.Gosched() {
				text, err = c.Report(t.Context())
			}
			return errors.Join(err, errBoom)
		})
		require.ErrorIs(t, err, errBoom)
	})
}

func TestSleepingRankRaisesNoAlarm(t *testing.T) {
	requireNoAlarm(t, func(c *mpi.Comm) error { return c.Sleep(time.Minute) })
}

// requireNoAlarm runs a job in a bubble, whose other ranks wait while rank 0 is in a lull.
func requireNoAlarm(t *testing.T, lull func(c *mpi.Comm) error) {
	t.Helper()
	for _, mode := range []string{"report", "abort"} {
		bubble(t, func(t *testing.T) {
			log := newJournal()
			require.NoError(t, mpi.Run(t.Context(), 3, func(c *mpi.Comm) (err error) {
				if c.Rank() == 0 {
					err = lull(c)
				}
				return cmp.Or(err, c.Barrier())
			}, log.option(), mpi.WithParam("deadlock", mode)))
			require.Empty(t, log.all())
		})
	}
}

func TestSleepAllocatesNothing(t *testing.T) {
	if underRace {
		t.Skip("the race detector makes sync.Pool drop items")
	}
	alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
		require.Zero(t, testing.AllocsPerRun(100, func() { _ = c.Sleep(time.Microsecond) }))
	})
}

func TestStatsCountSleepAndGo(t *testing.T) {
	var out strings.Builder
	alone(1, mpi.WithParam("stats", "on"), mpi.WithStdout(&out)).pass(t, func(t testing.TB, c *mpi.Comm) {
		wait(t, c.Go(func() error { return c.Sleep(1) }))
	})
	for _, call := range []string{"Sleep", "Go"} {
		require.Regexp(t, "(?m)^"+call+" +1 ", out.String())
	}
}

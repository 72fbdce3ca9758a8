package main

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/examples/exampletest"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// farmed returns the manager of a job whose results have passed the check.
func farmed(t *testing.T, ranks, n int, timeout time.Duration, worker func(*mpi.Comm) error, opts ...mpi.Option) *manager {
	t.Helper()
	var m *manager
	tasks := newTasks(n)
	mpitest.Run(t, ranks, func(t testing.TB, world *mpi.Comm) {
		if world.Rank() != managerRank {
			require.NoError(t, worker(world))
			return
		}
		m = newManager(world, timeout)
		require.NoError(t, m.farm(tasks))
	}, opts...)
	require.NoError(t, check(tasks, m.results))
	return m
}

func prompt(c *mpi.Comm) error    { return work(c, false) }
func oneStalls(c *mpi.Comm) error { return work(c, c.Rank() == stallingRank) }

// The stalled worker answers only when all tasks are done, so a timeout must come
// first on any machine. A slow one may add others.
func TestStalledWorkerTimesOut(t *testing.T) {
	exampletest.OnEveryLayout(t, func(t *testing.T, ranks int, layout mpi.Option) {
		var out strings.Builder
		mpitest.Run(t, ranks, func(t testing.TB, world *mpi.Comm) {
			require.NoError(t, run(world, config{tasks: 20, timeout: 10 * time.Millisecond, stall: true}))
		}, layout, mpi.WithStdout(&out))
		want := `by rank +\[\d+ 0\b.*\ntimeouts +[1-9]\d*`
		if ranks == 1 {
			want = `by rank +\[20\]\ntimeouts +0`
		}
		require.Regexp(t, `^factored  20 numbers.*\n`+want+`\n$`, out.String())
	})
}

func TestPromptWorkersDoEverything(t *testing.T) {
	for _, n := range []int{0, 2, 20} {
		m := farmed(t, 4, n, time.Hour, prompt)
		require.Zero(t, m.timeouts)
		for _, r := range m.results {
			require.NotEqual(t, managerRank, r.Rank)
		}
	}
}

func TestNeedlessTimeoutsDoNoHarm(t *testing.T) {
	exampletest.OnEveryLayout(t, func(t *testing.T, ranks int, layout mpi.Option) {
		farmed(t, ranks, 20, time.Nanosecond, oneStalls, layout, mpi.WithParam("eager_limit", "0"))
	})
}

// In a bubble, time passes only while every rank waits.
func TestOverdueTaskGoesToAnotherWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		m := farmed(t, 3, 20, time.Minute, oneStalls)
		require.Equal(t, time.Minute, time.Since(start))
		require.Equal(t, 1, m.timeouts)
		require.Equal(t, 2, m.results[0].Rank)
	})
}

func TestLateResultCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Rank 1 answers after its deadline, but before rank 2 has redone its task.
		m := farmed(t, 3, 1, time.Minute, func(c *mpi.Comm) error {
			return errors.Join(c.Sleep(time.Duration(c.Rank())*90*time.Second), prompt(c))
		})
		require.Equal(t, 1, m.timeouts)
		require.Equal(t, 1, m.results[0].Rank)
	})
}

func TestCheckRejectsWrongAnswers(t *testing.T) {
	tasks := []task{{ID: 0, Number: 12}}
	require.NoError(t, check(tasks, map[int]result{0: {Factors: []int64{2, 2, 3}}}))
	require.ErrorContains(t, check(tasks, map[int]result{0: {Factors: []int64{3, 4}}}), "4, given as a factor of 12, is not prime")
	require.ErrorContains(t, check(tasks, map[int]result{0: {Factors: []int64{2, 3}}}), "12 is not the product of [2 3]")
	require.ErrorContains(t, check(tasks, nil), "12 is not the product of []")
}

func TestBadCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"-tasks -1":      "must be from 0 to 1000000",
		"-tasks 1000001": "must be from 0 to 1000000",
		"-timeout 0":     "must be positive",
		"-timeout soon":  `invalid value "soon"`,
		"-stall false":   `unexpected argument "false"`,
	} {
		_, err := parseFlags(strings.Fields(args))
		require.ErrorContains(t, err, want, args)
	}
}

func TestInEveryOrder(t *testing.T) {
	exampletest.Explore(t, 4, func(world *mpi.Comm) error {
		return run(world, config{tasks: 5, timeout: time.Millisecond, stall: true})
	})
}

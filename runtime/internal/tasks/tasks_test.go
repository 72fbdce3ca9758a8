package tasks

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/pace"
)

// deep is a number of tasks of which some are not coordinators.
const deep = fanOut + 4

func TestJobSucceeds(t *testing.T) {
	for _, n := range []int{1, 2, deep} {
		l, tasks := start(t, n, asItIs)
		first, last := tasks[0].Identity(), tasks[n-1].Identity()
		require.NotEmpty(t, first.Secret)
		require.Equal(t, first.Secret, last.Secret)
		require.Equal(t, make([]error, n), each(tasks, finish))
		stderr, lastRequests := l.outcome()
		require.Empty(t, stderr)
		require.Equal(t, map[string]int{"cmd=finalize": n}, lastRequests)
	}
}

// A task that has all the first cards publishes its second while others still wait for theirs.
func TestEachExchangeHasItsOwnCards(t *testing.T) {
	tasks, errs := newLauncher(t, deep).join(asItIs)
	require.Equal(t, make([]error, deep), errs)
	var want [bootstrap.MaxExchanges][][]byte
	for round := range want {
		for i := range tasks {
			want[round] = append(want[round], fmt.Append(nil, round, i))
		}
	}
	got := make([][bootstrap.MaxExchanges][][]byte, deep)
	errs = each(tasks, func(i int, task Task) (err error) {
		for round := range want {
			if got[i][round], err = task.Exchange(t.Context(), want[round][i]); err != nil {
				return err
			}
		}
		return task.Finish()
	})
	for i := range tasks {
		require.NoError(t, errs[i])
		require.Equal(t, want, got[i])
	}
}

func TestStoreNeverHoldsTheSecret(t *testing.T) {
	l, tasks := start(t, 3, asItIs)
	secret := tasks[2].Identity().Secret
	require.Equal(t, make([]error, 3), each(tasks, finish))
	l.outcome()
	require.Contains(t, l.visible, "mpigo-secret-for-2-0-0")
	for key, value := range l.visible {
		record, err := base64.RawURLEncoding.DecodeString(strings.TrimSuffix(value, "."))
		require.NoError(t, err, key)
		require.NotContains(t, string(record), string(secret), key)
		require.NotContains(t, string(record), base64.RawStdEncoding.EncodeToString(secret), key)
	}
}

func TestRecordsOfEveryLength(t *testing.T) {
	l := newLauncher(t, 1).config(0).Launcher
	defer l.Finalize(t.Context())
	_, err := l.Init(t.Context())
	require.NoError(t, err)
	var got string
	for n := range 1024 {
		record := strings.Repeat("a =", n)[:n]
		require.NoError(t, share(t.Context(), l, "text", record))
		require.NoError(t, fetch(t.Context(), l, "text", 0, &got))
		require.Equal(t, record, got)
	}
	require.ErrorContains(t, fetch(t.Context(), l, "text", 1, &got), "text of task 1")
}

func TestFailureReachesAllAndIsPrintedOnce(t *testing.T) {
	for _, culprit := range []int{0, 3, deep - 1} {
		l, tasks := start(t, deep, asItIs)
		own := &fault.Rank{Rank: culprit, Err: &fault.Abort{Code: 42}}
		tasks[culprit].Fail(own)
		errs := each(tasks, func(_ int, task Task) error {
			aborted := make(chan error, 1)
			task.Notify(func(cause error) { aborted <- cause })
			task.Fail(<-aborted)
			return task.Finish()
		})
		require.Equal(t, slices.Repeat([]error{own}, deep), errs)
		require.Same(t, own, errs[culprit])
		stderr, lastRequests := l.outcome()
		require.Equal(t, fmt.Sprintf("mpi: here: rank %d: Abort with code 42\n", culprit), stderr)
		require.Equal(t, map[string]int{"cmd=finalize": deep}, lastRequests)
	}
}

func TestLongCauseIsCutAndKeepsItsClass(t *testing.T) {
	_, tasks := start(t, 2, asItIs)
	tasks[1].Fail(fmt.Errorf("%w: %s", fault.ErrType, strings.Repeat("x", 1<<20)))
	err := each(tasks, finish)[0]
	require.ErrorIs(t, err, fault.ErrType)
	require.Len(t, err.Error(), maxBody)
}

// vanish closes a task's links with no word, and returns the other tasks.
func vanish(t *testing.T, tasks []Task, victim int) []Task {
	p := tasks[victim].(*process)
	p.update(func() { p.tree.verdict, p.tree.linked, p.tree.send = &message{kind: ended}, nil, func(int, message) {} })
	require.NoError(t, p.Wait())
	return slices.Delete(slices.Clone(tasks), victim, victim+1)
}

func TestLostTaskIsNamedOnce(t *testing.T) {
	t.Cleanup(pace.Answer.Quicken())
	for _, victim := range []int{0, 1, deep - 1} {
		l, tasks := start(t, deep, asItIs)
		for _, err := range each(vanish(t, tasks, victim), finish) {
			require.ErrorContains(t, err, fmt.Sprintf("lost rank %d on here", victim))
		}
		stderr, lastRequests := l.outcome()
		require.Regexp(t, fmt.Sprintf(`(?s)^mpi: rank \d+ on here: lost rank %d on here: `, victim), stderr)
		require.Equal(t, 1, strings.Count(stderr, "mpi:"), stderr)
		require.Equal(t, map[string]int{"cmd=finalize": deep}, lastRequests)
	}
}

func TestLossDuringWireUpIsNamed(t *testing.T) {
	_, tasks := start(t, 2, asItIs)
	tasks[0].Fail(&fault.Lost{Process: 1, Err: fmt.Errorf("lost process 1: %w", os.ErrClosed)})
	require.EqualError(t, each(tasks, finish)[1], "lost rank 1 on here: "+os.ErrClosed.Error())
}

func TestALossWaitsForItsCause(t *testing.T) {
	_, tasks := start(t, 2, asItIs)
	root := tasks[0].(*process)
	root.Fail(&fault.Lost{Process: 1, Err: os.ErrClosed})
	root.update(func() { root.tree.receive(1, message{kind: failed, task: 1, cause: fault.ErrTag}) })
	require.ErrorIs(t, each(tasks, finish)[1], fault.ErrTag)
}

func TestTaskWithNoDescriptorForALinkSaysSoOnce(t *testing.T) {
	for _, preempted := range []bool{false, true} {
		l, tasks := start(t, 2, asItIs)
		if preempted {
			tasks[1].Fail(fault.ErrTag)
			require.ErrorIs(t, tasks[0].Wait(), fault.ErrTag)
		}
		tasks[0].(*process).lose(1, syscall.EMFILE)
		require.NotContains(t, each(tasks, finish), nil)
		stderr, _ := l.outcome()
		require.Equal(t, 1, strings.Count(stderr, "raise the hard limit"), stderr)
	}
}

func TestSilentTaskHasTheJobKilled(t *testing.T) {
	l, tasks := start(t, 2, asItIs)
	tasks[0].(*process).lose(1, os.ErrDeadlineExceeded)
	require.NotContains(t, each(tasks, finish), nil)
	_, lastRequests := l.outcome()
	require.Equal(t, 1, lastRequests["cmd=abort exitcode=1"])
}

func TestLostLauncherEndsTheJob(t *testing.T) {
	l, tasks := start(t, 3, asItIs)
	require.NoError(t, l.conns[2].Close())
	for _, err := range each(tasks, func(_ int, task Task) error { return errors.Join(task.Wait(), task.Finish()) }) {
		require.ErrorContains(t, err, "lost the connection to the launcher")
	}
}

func TestRanksThatNeverReturnAreOverdue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		overdue := make(chan error)
		_, tasks := start(t, 1, func(c *Config) { c.Overdue = func(cause error) { overdue <- cause } })
		began := time.Now()
		tasks[0].Fail(fault.ErrTag)
		require.Equal(t, fault.ErrTag, <-overdue)
		require.Equal(t, grace, time.Since(began))
	})
}

func TestTaskThatNeverJoins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLauncher(t, 2)
		_, err := Join(context.Background(), l.config(0))
		require.ErrorContains(t, err, "2 tasks have not all joined within 10m0s")
		stderr, lastRequests := l.outcome()
		require.Contains(t, stderr, err.Error())
		require.Equal(t, map[string]int{"cmd=abort exitcode=1": 1}, lastRequests)
	})
}

func TestTooManyRanksAreRefusedOnce(t *testing.T) {
	l := newLauncher(t, 3)
	_, errs := l.join(func(c *Config) { c.Ranks = bootstrap.MaxRanks })
	for _, err := range errs {
		require.ErrorIs(t, err, fault.ErrArg)
	}
	stderr, lastRequests := l.outcome()
	require.Equal(t, 1, strings.Count(stderr, "a job has at most"), stderr)
	require.Equal(t, map[string]int{"cmd=finalize": 3}, lastRequests)
}

func TestTaskThatCannotListenHasTheJobKilled(t *testing.T) {
	l := newLauncher(t, 2)
	_, errs := l.join(func(c *Config) { c.Network.Include = []string{"absent0"} })
	require.ErrorContains(t, errs[0], "absent0")
	_, lastRequests := l.outcome()
	require.Equal(t, map[string]int{"cmd=abort exitcode=1": 2}, lastRequests)
}

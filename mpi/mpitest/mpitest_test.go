package mpitest_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// A recorder is a test whose outcome can be looked at.
type recorder struct {
	testing.TB

	mu                        sync.Mutex
	log                       strings.Builder
	failed, skipped, returned bool
}

func (r *recorder) Logf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintf(&r.log, format+"\n", args...)
}

func (r *recorder) Fail() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failed = true
}

func (r *recorder) Failed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failed
}

func (r *recorder) Errorf(format string, args ...any) { r.Logf(format, args...); r.Fail() }
func (r *recorder) Fatalf(format string, args ...any) { r.Logf(format, args...); r.FailNow() }
func (r *recorder) FailNow()                          { r.Fail(); runtime.Goexit() }
func (r *recorder) SkipNow()                          { r.skipped = true; runtime.Goexit() }

// outcome is one word for how the test has ended.
func (r *recorder) outcome() string {
	switch {
	case r.failed && r.returned:
		return "failed"
	case r.failed:
		return "stopped"
	case r.skipped:
		return "skipped"
	}
	return "passed"
}

type body = func(t testing.TB, world *mpi.Comm)

func record(t *testing.T, ranks int, b body, opts ...mpi.Option) *recorder {
	return recordTest(t, func(t testing.TB) { mpitest.Run(t, ranks, b, opts...) })
}

func recordTest(t *testing.T, test func(t testing.TB)) *recorder {
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(r)
		r.returned = true
	}()
	select {
	case <-done:
	case <-time.After(2 * time.Minute):
		t.Fatal("the job hangs")
	}
	return r
}

func TestWhatOneRankDoesDecidesTheTest(t *testing.T) {
	layouts := map[string]mpi.Option{
		"process": nil, "shm": mpi.WithLayout(1, 4), "tcp": mpi.WithLayout(4, 1), "mixed": mpi.WithLayout(2, 2),
	}
	for name, test := range map[string]struct {
		act          func(t testing.TB)
		outcome, log string
	}{
		"Log":     {func(t testing.TB) { t.Log("a", 1) }, "passed", "rank 2: a 1\n"},
		"assert":  {func(t testing.TB) { assert.Equal(t, 1, 2) }, "failed", "Not equal"},
		"Error":   {func(t testing.TB) { t.Error("100%") }, "failed", "rank 2: 100%\n"},
		"Fail":    {testing.TB.Fail, "failed", ""},
		"require": {func(t testing.TB) { require.Equal(t, 1, 2) }, "stopped", "Not equal"},
		"Fatal":   {func(t testing.TB) { t.Fatal("bad") }, "stopped", "rank 2: bad\n"},
		"FailNow": {testing.TB.FailNow, "stopped", ""},
		"panic":   {func(testing.TB) { panic("oh no") }, "stopped", "mpitest_test.go"},
		"Goexit":  {func(testing.TB) { runtime.Goexit() }, "stopped", "Goexit"},
		"Skip":    {func(t testing.TB) { t.Skip("not here") }, "skipped", "rank 2: not here\n"},
	} {
		for layout, option := range layouts {
			t.Run(name+"/"+layout, func(t *testing.T) {
				r := record(t, 4, func(t testing.TB, world *mpi.Comm) {
					if world.Rank() == 2 {
						test.act(t)
					}
					require.NoError(t, world.Barrier())
				}, option)
				log := r.log.String()
				require.Equal(t, test.outcome, r.outcome(), log)
				require.Contains(t, log, test.log)
				require.True(t, strings.HasPrefix(log, "rank 2: "), log)
				require.NotContains(t, log, mpi.ErrAborted.Error(), "a released rank has reported")
			})
		}
	}
}

func TestCheckIsOnUnlessTurnedOff(t *testing.T) {
	forget := func(t testing.TB, world *mpi.Comm) { require.NoError(t, mpi.SendValue(world, 1, 0, 0)) }
	require.Contains(t, record(t, 2, forget).log.String(), "check: a message was never received")
	require.Equal(t, "passed", record(t, 2, forget, mpi.WithParam("check", "off")).outcome())
}

func TestADroppedErrorGoesToTheTestsLog(t *testing.T) {
	r := record(t, 1, func(_ testing.TB, world *mpi.Comm) { _ = mpi.SendValue(world, 1, 5, 0) })
	require.Equal(t, "passed", r.outcome())
	require.Regexp(t, `^mpi: check: SendValue on rank 0, at \S+/mpitest_test.go:\d+: invalid rank`, r.log.String())
}

func TestJobThatCannotRunOrAbortsStopsTheTest(t *testing.T) {
	idle := func(testing.TB, *mpi.Comm) {}
	for word, r := range map[string]*recorder{
		"not 0":   record(t, 0, idle),
		"nil":     record(t, 2, nil),
		`"check"`: record(t, 2, idle, mpi.WithParam("chekc", "on")),
		"code 3":  record(t, 2, func(_ testing.TB, world *mpi.Comm) { _ = world.Abort(3) }),
	} {
		require.Equal(t, "stopped", r.outcome(), word)
		require.Contains(t, r.log.String(), word)
	}
}

func TestARanksCleanupCanFailTheTest(t *testing.T) {
	for outcome, act := range map[string]func(testing.TB, ...any){"failed": testing.TB.Error, "stopped": testing.TB.Fatal} {
		r := recordTest(t, func(t testing.TB) {
			keeper := &cleanupKeeper{TB: t}
			mpitest.Run(keeper, 1, func(t testing.TB, _ *mpi.Comm) { t.Cleanup(func() { act(t, "left over") }) })
			keeper.cleanup()
		})
		require.Equal(t, outcome, r.outcome())
		require.Equal(t, "rank 0: left over\n", r.log.String())
	}
}

type cleanupKeeper struct {
	testing.TB
	cleanup func()
}

func (k *cleanupKeeper) Cleanup(f func()) { k.cleanup = f }

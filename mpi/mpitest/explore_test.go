package mpitest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

const (
	runsVariable = "MPIGO_EXPLORE_RUNS"
	seedVariable = "MPIGO_EXPLORE_SEED"
)

func explore(t *testing.T, ranks int, b body, opts ...mpi.Option) *recorder {
	return recordTest(t, func(t testing.TB) { mpitest.Explore(t, ranks, b, opts...) })
}

// useSeeds sets both variables.
func useSeeds(t *testing.T, runs, seed string) {
	t.Setenv(runsVariable, runs)
	t.Setenv(seedVariable, seed)
}

// inRun returns the body in which rank 0 does something in the nth run, and the number of runs so far.
func inRun(n int, act body) (b body, runs *int) {
	runs = new(int)
	return func(t testing.TB, world *mpi.Comm) {
		if world.Rank() == 0 {
			*runs++
			if t.Logf("run %d", *runs); *runs == n {
				act(t, world)
			}
		}
		require.NoError(t, world.Barrier())
	}, runs
}

// here returns the start of a message from the caller's line.
func here() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d: ", filepath.Base(file), line)
}

func TestExploreStopsAtTheFirstRunThatFails(t *testing.T) {
	useSeeds(t, "", "")
	for name, test := range map[string]struct {
		act          body
		outcome, log string
	}{
		"Error":    {func(t testing.TB, _ *mpi.Comm) { t.Error("100%") }, "failed", "rank 0: 100%\n"},
		"Fail":     {func(t testing.TB, _ *mpi.Comm) { t.Fail() }, "failed", "rank 0: failed\n"},
		"assert":   {func(t testing.TB, _ *mpi.Comm) { assert.Equal(t, 1, 2) }, "failed", "Not equal"},
		"require":  {func(t testing.TB, _ *mpi.Comm) { require.Equal(t, 1, 2) }, "stopped", "Not equal"},
		"Fatal":    {func(t testing.TB, _ *mpi.Comm) { t.Fatal("bad") }, "stopped", "rank 0: bad\n"},
		"FailNow":  {func(t testing.TB, _ *mpi.Comm) { t.FailNow() }, "stopped", "rank 0: failed\n"},
		"panic":    {func(testing.TB, *mpi.Comm) { panic("oh no") }, "stopped", "panic: oh no"},
		"deadlock": {func(t testing.TB, c *mpi.Comm) { recv(rank{c, t}, 1, 0) }, "stopped", "deadlock"},
		"check":    {func(t testing.TB, c *mpi.Comm) { bsend(rank{c, t}, 1, 0) }, "stopped", "a message was never received"},

		"Error and Skip":     {func(t testing.TB, _ *mpi.Comm) { t.Error("bad"); t.Skip() }, "stopped", "rank 0: bad\n"},
		"Error in a cleanup": {func(t testing.TB, _ *mpi.Comm) { t.Cleanup(func() { t.Error("bad") }) }, "failed", "rank 0: bad\n"},
		"Fatal in a cleanup": {func(t testing.TB, _ *mpi.Comm) { t.Cleanup(func() { t.Fatal("bad") }) }, "stopped", "rank 0: bad\n"},
		"panic in a cleanup": {func(t testing.TB, _ *mpi.Comm) { t.Cleanup(func() { panic("oh no") }) }, "stopped", "panic: oh no"},
	} {
		onGoroutine := func(t testing.TB, c *mpi.Comm) {
			_, _ = c.Go(func() error { test.act(t, c); return nil }).Wait()
		}
		for where, act := range map[string]body{"body": test.act, "Go": onGoroutine} {
			t.Run(name+"/"+where, func(t *testing.T) {
				b, runs := inRun(3, act)
				r := explore(t, 2, b)
				log := r.log.String()
				require.Equal(t, test.outcome, r.outcome(), log)
				require.Equal(t, 3, *runs)
				require.Regexp(t, `^seed 3 fails:\nexplore_test.go:\d+: rank 0: run 3\n`, log)
				require.Contains(t, log, test.log)
				require.Contains(t, log, "\n    MPIGO_EXPLORE_SEED=3 go test ")
				require.NotContains(t, log, "run 2")
				require.NotContains(t, log, mpi.ErrAborted.Error(), "a released rank has reported")
			})
		}
	}
}

func TestSkipEndsTheExploration(t *testing.T) {
	useSeeds(t, "", "")
	b, runs := inRun(2, func(t testing.TB, _ *mpi.Comm) { t.Skip("not here") })
	r := explore(t, 2, b)
	require.Equal(t, "skipped", r.outcome())
	require.Equal(t, 2, *runs)
	require.Contains(t, r.log.String(), "rank 0: not here\n")
}

func TestAnEarlierFailureIsNotARunsOwn(t *testing.T) {
	useSeeds(t, "6", "")
	fail := func(t testing.TB, _ *mpi.Comm) {
		require.False(t, t.Failed())
		t.Error("bad")
		t.Log("failed:", t.Failed())
	}
	first, _ := inRun(4, fail)
	passing, runs := inRun(0, nil)
	last, _ := inRun(2, fail)
	log := recordTest(t, func(t testing.TB) {
		t.Errorf("before")
		for _, b := range []body{first, passing, last} {
			mpitest.Explore(t, 2, b)
		}
	}).log.String()
	require.Equal(t, []string{"seed 4 fails", "failed: true", "seed 2 fails", "failed: true"},
		regexp.MustCompile(`seed \d+ fails|failed: \w+`).FindAllString(log, -1), log)
	require.Equal(t, 6, *runs)
}

func TestVariablesChooseTheSeeds(t *testing.T) {
	for _, test := range []struct {
		runs, seed string
		count      int
		last       string
	}{
		{"", "", 300, "300"}, {"7", "", 7, "7"}, {"", "0", 1, "0"}, {"7", "18446744073709551615", 1, "18446744073709551615"},
	} {
		useSeeds(t, test.runs, test.seed)
		b, runs := inRun(0, nil)
		r := explore(t, 1, b)
		require.Equal(t, "passed", r.outcome())
		require.Equal(t, test.count, *runs)
		require.Regexp(t, fmt.Sprintf(`^seed %s has logged:\n\S+ rank 0: run %d\n+$`, test.last, test.count), r.log.String())
	}
	require.Empty(t, params.FromEnvironment([]string{runsVariable + "=1", seedVariable + "=1"}))
}

func TestMalformedVariableFailsTheTest(t *testing.T) {
	for _, entry := range []string{runsVariable + "=0", runsVariable + "=-1", runsVariable + "=1e3", seedVariable + "=-1", seedVariable + "=x"} {
		name, value, _ := strings.Cut(entry, "=")
		useSeeds(t, "", "")
		t.Setenv(name, value)
		b, runs := inRun(0, nil)
		r := explore(t, 1, b)
		require.Equal(t, "stopped", r.outcome())
		require.Contains(t, r.log.String(), fmt.Sprintf("%s is %q", name, value))
		require.Zero(t, *runs)
	}
}

func TestJobThatCannotBeExploredStopsTheTest(t *testing.T) {
	idle := func(testing.TB, *mpi.Comm) {}
	for word, r := range map[string]*recorder{
		"not 0":      explore(t, 0, idle),
		"nil":        explore(t, 2, nil),
		`"check"`:    explore(t, 2, idle, mpi.WithParam("chekc", "on")),
		"WithLayout": explore(t, 2, idle, mpi.WithLayout(2, 1)),
	} {
		require.Equal(t, "stopped", r.outcome(), word)
		require.Contains(t, r.log.String(), word)
	}
}

func TestFailureListsTheLatestWildcardMatches(t *testing.T) {
	const messages = 45
	var site string
	log := explore(t, 2, func(t testing.TB, world *mpi.Comm) {
		for tag := range messages {
			if world.Rank() == 1 {
				send(rank{world, t}, 0, tag)
				continue
			}
			_, site = mpi.WaitAll(mpi.Irecv(world, one(), 1, mpi.AnyTag)), strings.TrimSuffix(here(), ": ")
		}
		t.Fail()
	}).log.String()
	require.Regexp(t, `\(5 earlier ones are left out\)\n    rank 0: Irecv at \S*`+site+` matched rank 1 with tag 5 `, log)
	require.Equal(t, messages-5, strings.Count(log, site))
}

func TestMessagesHaveTheLinesThatTestingWouldGive(t *testing.T) {
	helper := func(t testing.TB, text string) {
		t.Helper()
		t.Log(text)
	}
	r := explore(t, 1, func(t testing.TB, world *mpi.Comm) {
		t.Cleanup(func() { helper(t, here()) })
		_, _ = fmt.Fprint(t.Output(), "output, ")
		_, _ = fmt.Fprint(world.Stdout(), "stdout\n")
		t.Log(here())
		helper(t, here())
		assert.Fail(t, "", here())
	})
	log := r.log.String()
	require.Contains(t, log, "\noutput, stdout\n")
	sites := regexp.MustCompile(`(?m)^(\S+: )rank 0: (?s:.*?)(explore_test.go:\d+: )$`).FindAllStringSubmatch(log, -1)
	require.Len(t, sites, 4, log)
	for _, site := range sites {
		require.Equal(t, site[2], site[1], log)
	}
}

func TestEachRunLeavesNothingToTheNext(t *testing.T) {
	useSeeds(t, "3", "")
	t.Setenv("EXPLORED", "before")
	start, err := os.Getwd()
	require.NoError(t, err)
	var events []string
	dir := filepath.Join(t.TempDir(), "none")
	requireClean := func(t testing.TB) {
		require.NoDirExists(t, dir)
		require.Equal(t, "before", os.Getenv("EXPLORED"))
		require.NotContains(t, os.Environ(), "EXPLORED_TOO=during")
		now, err := os.Getwd()
		require.NoError(t, err)
		require.Equal(t, start, now)
	}
	mpitest.Explore(t, 1, func(t testing.TB, _ *mpi.Comm) {
		requireClean(t)
		dir = t.TempDir()
		t.Chdir(dir)
		t.Setenv("EXPLORED", "during")
		t.Setenv("EXPLORED_TOO", "during")
		require.NoError(t, os.WriteFile("file", nil, 0o600))
		require.FileExists(t, filepath.Join(dir, "file"))
		t.Cleanup(func() { events = append(events, "first") })
		t.Cleanup(func() { events = append(events, fmt.Sprint(t.Context().Err())) })
		events = append(events, fmt.Sprint(t.Context().Err()))
	})
	requireClean(t)
	require.Equal(t, strings.Repeat("<nil>,context canceled,first,", 3), strings.Join(events, ",")+",")
}

func TestOnlyTheFirstRunWithAWarningIsShown(t *testing.T) {
	useSeeds(t, "5", "")
	runs := 0
	r := explore(t, 1, func(_ testing.TB, world *mpi.Comm) {
		if runs++; runs > 1 {
			_ = mpi.SendValue(world, 1, runs, 0)
		}
	})
	require.Equal(t, "passed", r.outcome())
	require.Regexp(t, `^seed 2 has logged:\nmpi: check: SendValue on rank 0, at \S+/explore_test.go:\d+: invalid rank.*\n+$`, r.log.String())
}

func TestAGoroutineThatOutlivesItsRunIsNotHeard(t *testing.T) {
	useSeeds(t, "2", "")
	var kept []testing.TB
	r := explore(t, 1, func(t testing.TB, _ *mpi.Comm) {
		for _, earlier := range kept {
			earlier.Error("late")
		}
		kept = append(kept, t)
	})
	for _, t := range kept {
		done := make(chan struct{})
		go func() {
			defer close(done)
			t.Log("late")
			require.Fail(t, "late")
		}()
		<-done
	}
	require.Equal(t, "passed", r.outcome())
	require.Empty(t, r.log.String())
}

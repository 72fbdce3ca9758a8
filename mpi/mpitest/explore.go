package mpitest

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mpigo/mpigo/internal/bridge"
	"github.com/mpigo/mpigo/internal/logs"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/runtime"
)

const (
	runsVariable = "MPIGO_EXPLORE_RUNS"
	seedVariable = "MPIGO_EXPLORE_SEED"
	defaultRuns  = 300
)

// slowRun is how long a run lasts before its seed goes to standard error. If it never ends,
// go test's timeout drops the test's log.
var slowRun = 10 * time.Second

// Explore is [Run] in search of a race. It runs body as a simulated job under each of the seeds 1 to 300, which
// choose among all that MPI leaves open: the sender that a wildcard matches, whether a send is buffered, whether a
// collective synchronizes, and the order of completions. Package mpisim says what a simulated rank may do.
//
// It stops at the first run that fails, and reports the seed, that run's log, its wildcard matches with their
// lines, and the shell command that repeats it. If none fails, it shows one run's log: the first
// that has a warning, or else the last.
//
// Each run is like a test of its own. Failed tells of that run alone, and its end cancels Context, calls the
// functions given to Cleanup, and undoes TempDir, Setenv and Chdir. What the ranks write to [mpi.Comm.Stdout] goes
// to its log. Variables outside body are not reset, and a seed repeats a run only if body does not depend on
// them, on real time or on the order of a map.
//
// Two environment variables change the seeds:
//
//	MPIGO_EXPLORE_RUNS=N  the seeds 1 to N
//	MPIGO_EXPLORE_SEED=S  only the seed S, whatever the other says
//
// Explore takes the options of [mpi.Run], except [mpi.WithLayout].
//
// Error and Fatal fail the test when the run is over. Fatal also ends the run, as do a panic, a
// deadlock and a finding of the parameter check. Skip skips the test, and no more seeds are tried. The
// report of a failed run has its last 40 wildcard matches. Its command is for a POSIX shell anywhere in
// the module, and keeps the build tags, -race, -short and the package's own flags. A run that has
// lasted 10 s writes its seed and its log to standard error, in case it never ends.
//
// Collectives that disagree give [mpi.ErrMismatch] under every seed. If the seed holds all ranks in the
// collective, each rank returns that error. Under other seeds it may be only the job's error.
//
// The tests of this package have a wrong and a corrected program for each kind of message race and
// buffering hazard that the MPI Bugs Initiative lists. The default seeds find every wrong program and
// pass every corrected one. The hardest bug shows under 3.6% of 2,000 seeds, as "go test ./mpi/mpitest
// -v -shares 2000" reports.
func Explore(t testing.TB, ranks int, body func(t testing.TB, world *mpi.Comm), opts ...mpi.Option) {
	t.Helper()
	first, count, err := seeds()
	switch {
	case err != nil:
		t.Fatalf("mpitest.Explore: %v", err)
		return
	case body == nil:
		t.Fatalf("mpitest.Explore: the body is nil")
		return
	}
	var shown trial // whose log is shown if none fails
	for i := range count {
		seed := first + i
		latest := try(t, runtime.Simulation{Ranks: ranks, Seed: seed}, body, opts)
		if latest.Failed() {
			t.Errorf("seed %d fails:\n%s%s%s", seed, latest.text(), wildcards(latest.outcome), howToRepeat(t, seed))
			latest.stopParent()
			return
		}
		if latest.Skipped() || !shown.warned {
			shown = latest
		}
		if latest.Skipped() {
			break
		}
	}
	if log := shown.text(); log != "" {
		t.Logf("seed %d has logged:\n%s", shown.seed, log)
	}
	shown.stopParent()
}

// seeds returns the range that the environment asks for. An empty variable counts as unset.
func seeds() (first, count uint64, err error) {
	first, count = 1, defaultRuns
	if text := os.Getenv(runsVariable); text != "" {
		if count, err = strconv.ParseUint(text, 10, 64); err != nil || count == 0 {
			return 0, 0, fmt.Errorf("%s is %q, not a whole number from 1 to 2^64-1", runsVariable, text)
		}
	}
	if text := os.Getenv(seedVariable); text != "" {
		if first, err = strconv.ParseUint(text, 10, 64); err != nil {
			return 0, 0, fmt.Errorf("%s is %q, not a whole number from 0 to 2^64-1", seedVariable, text)
		}
		count = 1
	}
	return first, count, nil
}

// A trial is a run that is over.
type trial struct {
	*runTB
	seed    uint64
	outcome runtime.Outcome
	warned  bool // its log has a hang report or a warning
}

// try runs the job under one seed.
func try(t testing.TB, s runtime.Simulation, body func(testing.TB, *mpi.Comm), opts []mpi.Option) trial {
	run := newRunTB(t)
	slow := time.AfterFunc(slowRun, func() {
		logs.Stderr.Warn(fmt.Sprintf("%s has spent %v on seed %d:\n%s%s", t.Name(), slowRun, s.Seed, run.text(), howToRepeat(t, s.Seed)))
	})
	defer slow.Stop()

	var warned atomic.Bool
	opts = withDefaults(append([]mpi.Option{mpi.WithStdout(run.Output())}, opts...), func(text string) {
		warned.Store(true)
		_, _ = fmt.Fprintln(run.Output(), "mpi:", text)
	})
	var outcome runtime.Outcome
	run.run(func() {
		runJob(run, body, func(body func(*mpi.Comm) error) (err error) {
			outcome, err = bridge.Simulate(context.Background(), s, body, opts)
			return err
		})
	})
	return trial{run, s.Seed, outcome, warned.Load()}
}

// wildcards returns the lines that list a run's wildcard matches.
func wildcards(o runtime.Outcome) string {
	if len(o.Wildcards) == 0 {
		return "no wildcard has matched\n"
	}
	var b strings.Builder
	b.WriteString("wildcard matches, in order:\n")
	if o.EarlierWildcards > 0 {
		fmt.Fprintf(&b, "    (%d earlier ones are left out)\n", o.EarlierWildcards)
	}
	for _, match := range o.Wildcards {
		fmt.Fprintf(&b, "    %v\n", match)
	}
	return b.String()
}

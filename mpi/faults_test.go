package mpi_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/prebuilt"
	"github.com/mpigo/mpigo/mpi"
)

var (
	faultSeed = flag.Uint64("fault-seed", 0, "the seed of the first fault run; 0 leaves it to the test")
	faultRuns = flag.Int("fault-runs", 0, "how many fault runs each test makes; 0 leaves it to the test")
)

func init() {
	programs["fault run"] = func() {
		seed, _ := strconv.ParseUint(os.Args[1], 10, 64)
		p := newFaultPlan(seed, true)
		mpi.Main(p.play(new(sync.WaitGroup)), p.options()...)
	}
}

func (p *faultPlan) options() []mpi.Option {
	opts := []mpi.Option{mpi.WithParam("check", either(p.check, "off", "on"))}
	if p.recovers() {
		opts = append(opts, mpi.WithRecovery())
	}
	return opts
}

// requireOneHistory wants a line from each survivor, and all the same.
func (p *faultPlan) requireOneHistory(t *testing.T, output string) {
	t.Helper()
	lines, survivors := slices.Collect(strings.Lines(output)), p.survivors()
	require.Len(t, lines, len(survivors), "%v\n%s", p, output)
	require.Len(t, slices.Compact(lines), 1, "%v\n%s", p, output)
	require.True(t, strings.HasPrefix(output, fmt.Sprint(survivors)), "%v\n%s", p, output)
}

func eachFaultSeed(t *testing.T, first uint64, runs int, test func(t *testing.T, seed uint64)) {
	for i := range uint64(cmp.Or(*faultRuns, either(underRace, runs, runs/4))) {
		seed := cmp.Or(*faultSeed, first) + i
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, seed) })
	}
}

func failRanks(t *testing.T, first uint64, runs int) {
	eachFaultSeed(t, first, runs, func(t *testing.T, seed uint64) {
		var out strings.Builder
		var strays sync.WaitGroup
		p := newFaultPlan(seed, false)
		err := job{layouts[p.layout], p.ranks, append(p.options(), mpi.WithStdout(&out))}.run(t.Context(), t, p.play(&strays))
		defer watchdog(t)()
		strays.Wait()
		require.NoError(t, err, "%v\n%s", p, &out)
		p.requireOneHistory(t, out.String())
	})
}

func killProcesses(t *testing.T, first uint64, runs int) {
	mpirun := buildMpirun(t)
	eachFaultSeed(t, first, runs, func(t *testing.T, seed uint64) {
		parallel(t)
		p := newFaultPlan(seed, true)
		stdout, stderr, status := mpirun.run(t, "fault run", fmt.Sprint(seed),
			"-n", fmt.Sprint(p.ranks), "--ranks-per-process", fmt.Sprint(p.perProcess), "--mca", "transports", p.transport)
		require.Zero(t, status, "%v\n%s%s", p, stdout, stderr)
		require.NotContains(t, stderr, "DATA RACE", p)
		p.requireOneHistory(t, stdout)
	})
}

func TestFaultRunsWithFailedRanks(t *testing.T) {
	parallel(t)
	failRanks(t, 1, 140)
}

func TestFaultRunsWithKilledProcesses(t *testing.T) {
	parallel(t)
	killProcesses(t, 1, 60)
}

// A builtMpirun is the path of mpirun-go.
type builtMpirun string

func buildMpirun(t *testing.T) builtMpirun {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the tests need SIGKILL")
	}
	if *launcher != "" {
		return builtMpirun(*launcher)
	}
	require.NoError(t, buildMpirunOnce())
	return builtMpirun(filepath.Join(builtDir, "mpirun-go"))
}

// builtDir is for TestMain to remove.
var builtDir string

var buildMpirunOnce = sync.OnceValue(func() (err error) {
	if builtDir, err = os.MkdirTemp("", "mpirun"); err != nil {
		return err
	}
	return prebuilt.Copy("../cmd/mpirun-go", builtDir)
})

// run launches one of programs with one argument.
func (m builtMpirun) run(t *testing.T, program, argument string, flags ...string) (stdout, stderr string, status int) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	var out, errOut strings.Builder
	cmd := exec.CommandContext(t.Context(), string(m), append(flags, "-H", "localhost", "--timeout", "1m", self, argument)...)
	cmd.Env = append(os.Environ(), programVariable+"="+program, "GORACE=atexit_sleep_ms=0", "GOCOVERDIR="+t.TempDir())
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); err != nil {
		require.ErrorAs(t, err, new(*exec.ExitError))
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

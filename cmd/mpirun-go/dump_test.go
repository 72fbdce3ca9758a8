//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
)

// lagging starts a job in which rank 0 holds up rank 1 until release is called.
func lagging(t *testing.T, flags ...string) (job *running, release func()) {
	cmd := launcher(t, slices.Concat([]string{"-n", "2", "--ranks-per-process", "1"}, flags, []string{"probe", "lag"})...)
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	return start(t, quick("answer", cmd)), func() { require.NoError(t, input.Close()) }
}

// rankZero matches its line of a report. It may still be printing, or not yet be reading.
const rankZero = `rank 0: [\w /]+, at \S+/probe/\w+.go:\d+`

// Rank 1 prints before it enters the barrier, so the first reports may find it running.
func TestASignalHasTheJobSayWhereItIsAndGoOn(t *testing.T) {
	t.Parallel()
	job, release := lagging(t)
	job.processes()
	for state := ""; !strings.HasPrefix(state, "rank 1: Barrier, collective 2 on the world, at "); {
		job.signal(syscall.SIGUSR1)
		for job.line() != "mpirun-go: what the ranks are doing:" {
			continue
		}
		state = job.line()
	}
	require.Regexp(t, rankZero+"$", job.line())
	release()
	require.Empty(t, job.end(0))
}

func testUnansweredReport(t *testing.T) {
	job, release := lagging(t)
	for range 2 {
		pid, err := strconv.Atoi(job.line())
		require.NoError(t, err)
		environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		require.NoError(t, err)
		if strings.Contains(string(environment), "MPIGO_JOB_RANKS=1\x00") {
			require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
		}
	}
	job.signal(syscall.SIGUSR1)
	require.Equal(t, "mpirun-go: what the ranks are doing:", job.line())
	require.Regexp(t, rankZero, job.line())
	require.Regexp(t, "^rank 1 on .*: no answer$", job.line())
	job.signal(syscall.SIGCONT)
	release()
	job.end(0)
}

// The job must reach its barrier within the timeout, so it runs alone.
func TestATimeoutSaysWhereTheJobIsAndLeavesItsTrace(t *testing.T) {
	timeout := pace.Brief(3800 * time.Millisecond).String()
	path := filepath.Join(t.TempDir(), "trace.json")
	job, release := lagging(t, "--timeout", timeout, "--mca", "trace", path)
	require.Eventually(t, func() bool {
		trace, _ := os.ReadFile(path)
		return strings.Contains(string(trace), "Barrier") // an empty one is written at the start
	}, watchdog, 10*time.Millisecond, "the trace waits for rank 0")
	release()
	require.Regexp(t, `--timeout of `+timeout+`; what the ranks are doing:\n  rank 1: Barrier, .*\n  rank 0: doing I/O, at \S+/wrong.go:\d+\n`, job.end(110))
	trace, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, 3, strings.Count(string(trace), `"name":"Barrier"`))
}

func TestAHangIsLoggedOnceAndTheJobGoesOn(t *testing.T) {
	t.Parallel()
	job := start(t, quick("watch", launcher(t, "-n", "4", "--ranks-per-process", "2", "probe", "cycle")))
	require.Regexp(t, `^mpi: suspected deadlock: rank 0 waits for rank 1`, job.line())
	for !strings.HasPrefix(job.line(), "To make a hang fatal") {
		continue
	}
	job.signal(syscall.SIGUSR1)
	require.Equal(t, "mpirun-go: what the ranks are doing:", job.line())
	job.signal(syscall.SIGTERM)
	require.NotContains(t, job.end(128+int(syscall.SIGTERM)), "suspected")
}

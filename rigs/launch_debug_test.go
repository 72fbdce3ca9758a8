//go:build rigs

package rigs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func launchDebugging(t *testing.T) {
	for name, launcher := range map[string]string{
		"ssh":   "mpirun-go -H node1:2,node2:2,node3:2 --ranks-per-process 1",
		"Slurm": "srun --mpi=pmi2 -N 3 --ntasks-per-node 2",
		"Hydra": pmiPeer(t, "RIG_MPICH", "mpiexec") + " -hosts node1,node2,node3 -ppn 2 -n 6",
	} {
		t.Run(name, func(t *testing.T) {
			s := begin(t, "MPIGO_DEADLOCK=abort MPIGO_TRACE=trace.json "+launcher+` "$(command -v probe)" cycle`)
			s.end(1)
			require.Equal(t, 1, strings.Count(s.stderr.String(), "deadlock: rank 0 waits for rank 1"), &s.stderr)
			require.Contains(t, s.stderr.String(), "ranks 0-4: Recv from the next rank with tag 7")

			data, err := os.ReadFile(filepath.Join(s.Dir, "trace.json"))
			require.NoError(t, err)
			var trace struct{ TraceEvents []struct{ Ph string } }
			require.NoError(t, json.Unmarshal(data, &trace))
			phases := make(map[string]int)
			for _, e := range trace.TraceEvents {
				phases[e.Ph]++
			}
			const wireUpSteps = 7
			require.Equal(t, []int{12 + 6*wireUpSteps, 6}, []int{phases["X"], phases["f"]})
		})
	}
	t.Run("a report from another host", func(t *testing.T) {
		s := begin(t, "exec mpirun-go -H node2,node3 probe lag 2>&1")
		s.pids(2)
		s.signal(syscall.SIGUSR1)
		require.Equal(t, "mpirun-go: what the ranks are doing:", s.line())
		require.NoError(t, s.stdin.Close())
		require.Regexp(t, `rank 0: .*, at \S+/probe/\w+.go:\d+`, s.end(0))
	})
}

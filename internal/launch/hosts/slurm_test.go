package hosts

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func allocation(nodes, tasks string, set ...string) ([]Host, error) {
	env := map[string]string{
		"SLURM_JOB_ID": "7", "SLURM_JOB_NODELIST": nodes, "SLURM_TASKS_PER_NODE": tasks,
		"SLURM_JOB_CPUS_PER_NODE": "8(x2)",
	}
	for _, name := range set {
		env[name] = "1"
	}
	return Allocation(func(name string) string { return env[name] })
}

func TestAllocation(t *testing.T) {
	all, err := allocation("n[1-3],gpu", "2(x3),1")
	require.NoError(t, err)
	require.Equal(t, []Host{stated("n1", 2), stated("n2", 2), stated("n3", 2), stated("gpu", 1)}, all)

	all, err = allocation("n[1-2]", "1", "SLURM_STEP_NUM_TASKS", "SLURM_PTY_PORT")
	require.NoError(t, err)
	require.Equal(t, []Host{stated("n1", 8), stated("n2", 8)}, all, "a shell on one of two nodes")

	all, err = allocation("n[1-2]", "1(x2)", "SLURM_STEP_NUM_TASKS")
	require.NoError(t, err)
	require.Nil(t, all, "a task of srun")

	all, err = allocation("", "")
	require.NoError(t, err)
	require.Nil(t, all)

	for _, tasks := range []string{"", "2", "2(x3)", "2(x2", "2(x0),1,1", "x,1", "1(x99999999999)"} {
		_, err := allocation("n[1-2]", tasks)
		require.ErrorContains(t, err, "SLURM_TASKS_PER_NODE", tasks)
	}
}

func FuzzAllocation(f *testing.F) {
	f.Add("n[1-3],gpu", "2(x3),1")
	f.Fuzz(func(t *testing.T, nodes, tasks string) {
		if all, err := allocation(nodes, tasks); err == nil && nodes != "" {
			requireSound(t, all)
		}
	})
}

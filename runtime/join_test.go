package runtime

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/fault"
)

func TestForeignLaunchers(t *testing.T) {
	for environ, refusal := range map[string]string{
		"":                                   "",
		"SLURM_PROCID=0 SLURM_NTASKS=4":      "",
		"SLURM_STEP_NUM_TASKS=1":             "",
		"PMI_SIZE=1 SLURM_STEP_NUM_TASKS=4":  "",
		"PMIX_RANK=0 SLURM_STEP_NUM_TASKS=1": "",
		"MPIGO_JOB_SIZE=2 PMI_SIZE=4":        "",
		"SLURM_STEP_NUM_TASKS=4":             "srun .*mpirun-go -n 4",
		"PMI_SIZE=4 SLURM_STEP_NUM_TASKS=1":  "PMI launcher.*mpirun-go -n 4",
		"OMPI_COMM_WORLD_SIZE=3 PMIX_RANK=0": "PMIx launcher.*mpirun-go -n 3",
		"PMIX_RANK=2":                        "PMIX_RANK .*mpirun-go -n N",
	} {
		variables := make(map[string]string)
		for entry := range strings.FieldsSeq(environ) {
			name, value, _ := strings.Cut(entry, "=")
			variables[name] = value
		}
		err := refuseForeignLauncher(func(name string) string { return variables[name] })
		if refusal == "" {
			require.NoError(t, err, environ)
			continue
		}
		require.ErrorIs(t, err, fault.ErrArg, environ)
		require.Regexp(t, refusal, err.Error())
	}
}

func TestAlone(t *testing.T) {
	for count, size := range map[string]int{"": 1, "3": 3} {
		process, err := alone(count)
		require.NoError(t, err)
		require.Equal(t, size, process.Identity().Size)
	}
	for _, count := range []string{"0", "-1", "four", "99999999999"} {
		_, err := alone(count)
		require.ErrorContains(t, err, "MPIGO_NP")
	}
}

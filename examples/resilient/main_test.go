package main

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

func output(t *testing.T, ranks int, cfg config, opts ...mpi.Option) (string, error) {
	var out strings.Builder
	err := mpi.Run(t.Context(), ranks, func(world *mpi.Comm) error { return run(world, cfg) },
		append(opts, mpi.WithRecovery(), mpi.WithStdout(&out), mpi.WithParam("check", "on"))...)
	return out.String(), err
}

// solvedAlone returns the first line of a job of one rank, which losses must not change.
func solvedAlone(t *testing.T, size int) string {
	out, err := output(t, 1, config{size: size})
	require.NoError(t, err)
	require.Regexp(t, fmt.Sprintf(`^solved +%d equations in \d+ sweeps, checked\n`, size), out)
	return out[:strings.Index(out, "\n")+1]
}

func TestSurvivorsReachTheAnswer(t *testing.T) {
	for name, layout := range map[string]mpi.Option{
		"self": mpi.WithLayout(1, 1), "shm": mpi.WithLayout(1, 5), "tcp": mpi.WithLayout(5, 1), "mixed": mpi.WithLayout(2, 2),
	} {
		for want, cfg := range map[string]config{
			"[]\nsurvivors  5":        {size: 40},
			"[0]\nsurvivors  4":       {size: 1, lose: []int{0, 9}, how: "panic"},
			"[0 1 3 4]\nsurvivors  1": {size: 41, lose: []int{4, 0, 1, 3}, how: "error"},
		} {
			t.Run(fmt.Sprint(name, cfg), func(t *testing.T) {
				out, err := output(t, 5, cfg, layout)
				require.NoError(t, err)
				require.Equal(t, solvedAlone(t, cfg.size)+"lost       ranks "+want+"\n", out)
			})
		}
	}
}

func TestJobFailsWithItsLastRank(t *testing.T) {
	out, err := output(t, 2, config{size: 10, lose: []int{0, 1}, how: "error"})
	require.Equal(t, &mpi.RankError{Rank: 1, Err: errPlanned}, err)
	require.Empty(t, out)
}

func TestSurvivorsOfKilledProcessesReachTheAnswer(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the test needs SIGKILL")
	}
	dir := t.TempDir()
	for _, program := range []string{".", "../../cmd/mpirun-go"} {
		out, err := exec.Command("go", "run", "-buildvcs=false", "-exec", "cp", program, dir).CombinedOutput() // which caches the link
		require.NoError(t, err, "%s", out)
	}
	for _, transport := range []string{"shm", "tcp"} {
		var stderr strings.Builder
		cmd := exec.Command(filepath.Join(dir, "mpirun-go"), "-H", "localhost", "-n", "6", "--ranks-per-process", "2", "--mca", "transports", transport,
			"--timeout", "1m", filepath.Join(dir, "resilient"), "-size", "40", "-how", "kill", "-lose", "0,5")
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		require.NoError(t, err, &stderr)
		require.Equal(t, solvedAlone(t, 40)+"lost       ranks [0 1 4 5]\nsurvivors  2\n", string(out))
	}
}

func TestCheckRejectsWrongAnswers(t *testing.T) {
	x := solutions(3)
	require.NoError(t, check(x))
	x[1] += 1e-6
	require.ErrorContains(t, check(x), "off by 1e-06")
	x[1] = math.NaN()
	require.ErrorContains(t, check(x), "off by NaN")
}

func TestCommandLine(t *testing.T) {
	cfg, err := parseFlags([]string{"-lose", "3,0", "-how", "kill"})
	require.NoError(t, err)
	require.Equal(t, config{defaultSize, []int{3, 0}, "kill"}, cfg)
	for args, want := range map[string]string{
		"-size 0":      "must be from 1 to 100000",
		"-size 100001": "must be from 1 to 100000",
		"-lose 1,x":    `"x", which is not a rank`,
		"-lose -1":     `"-1", which is not a rank`,
		"-how gently":  "must be error, panic or kill",
		"kill":         `unexpected argument "kill"`,
	} {
		_, err := parseFlags(strings.Fields(args))
		require.ErrorContains(t, err, want, args)
	}
}

func TestInEveryOrder(t *testing.T) {
	cfg := config{size: 2, lose: []int{0, 2}, how: "panic"}
	mpitest.Explore(t, 4, func(t testing.TB, world *mpi.Comm) { require.NoError(t, run(world, cfg)) }, mpi.WithRecovery())
}

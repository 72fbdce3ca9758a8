package mpi_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/internal/testmain"
	"github.com/mpigo/mpigo/mpi"
)

// programVariable has the test binary run one of programs instead of the tests.
const programVariable = "MPI_TEST_PROGRAM"

// quickVariable names the waits that are short in that program.
const quickVariable = "MPI_TEST_QUICK"

// failOnRankOne is a program whose other ranks wait for rank 1.
func failOnRankOne(fail func(world *mpi.Comm) error) func() {
	return func() {
		mpi.Main(func(world *mpi.Comm) error {
			if world.Rank() == 1 {
				return fail(world)
			}
			return blockers["Recv"](world, 1)
		})
	}
}

func abortWith(code int) func() {
	return failOnRankOne(func(world *mpi.Comm) error { return world.Abort(code) })
}

var programs = map[string]func(){
	"sum": func() {
		mpi.Main(func(world *mpi.Comm) error {
			total, err := mpi.AllreduceValue(world, world.Rank()+1, mpi.Sum)
			if err == nil && world.Rank() == 0 {
				_, err = fmt.Fprintln(world.Stdout(), total)
			}
			return err
		})
		fmt.Println("returned")
	},
	"error":     failOnRankOne(failures["error"].fail),
	"panic":     failOnRankOne(failures["panic"].fail),
	"Goexit":    failOnRankOne(failures["Goexit"].fail),
	"misuse":    failOnRankOne(func(c *mpi.Comm) error { return errorOf(c.Split(-1, 0)) }),
	"Abort 42":  abortWith(42),
	"Abort 0":   abortWith(0),
	"Abort 256": abortWith(256),
	"deaf rank": func() {
		mpi.Main(func(world *mpi.Comm) error {
			if world.Rank() == 0 {
				time.Sleep(time.Hour)
			}
			return errBoom
		})
	},
	"Join fails": func() {
		fmt.Println(mpi.Join(context.Background(), func(*mpi.Comm) error { return errBoom }))
	},
	"Run fails": func() {
		for _, failure := range failures {
			_ = mpi.Run(context.Background(), 3, failure.fail)
		}
		fmt.Println("returned")
	},
	"interrupt": func() {
		_ = mpi.Run(context.Background(), 1, func(*mpi.Comm) error {
			self, _ := os.FindProcess(os.Getpid())
			err := self.Signal(os.Interrupt)
			time.Sleep(time.Hour)
			return err
		})
	},
}

func TestMain(m *testing.M) {
	if name := os.Getenv(programVariable); name != "" {
		pace.QuickenNamed(os.Getenv(quickVariable))
		programs[name]()
		return
	}
	defer func() { _ = os.RemoveAll(builtDir) }()
	testmain.RunMany(m)
}

// child runs this binary with args and more variables.
func child(t *testing.T, args []string, variables ...string) (stdout, stderr string, status int) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var out, errOut strings.Builder
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Env = append(os.Environ(), append(variables, "GORACE=atexit_sleep_ms=0", "GOCOVERDIR="+t.TempDir())...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); err != nil {
		require.ErrorAs(t, err, new(*exec.ExitError))
	}
	require.NoError(t, ctx.Err(), "the child hangs")
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

func TestProgramsOutputAndStatus(t *testing.T) {
	parallel(t)
	for _, test := range []struct {
		program, variable string
		status            int
		stdout, cause     string
	}{
		{"sum", "MPIGO_NP=", 0, "1\nreturned\n", ""},
		{"sum", "MPIGO_NP=4", 0, "10\nreturned\n", ""},
		{"sum", "MPIGO_NP=0", 2, "", "MPIGO_NP"},
		{"sum", "MPIGO_NP=four", 2, "", "four"},
		{"sum", "MPIGO_EAGER_LIMT=1", 2, "", `"eager_limit"`},
		{"sum", "MPIGO_RANKS_PER_PROCESS=3", 0, "6\nreturned\n", ""},
		{"sum", "SLURM_STEP_NUM_TASKS=4", 2, "", "srun --mpi=pmi2"},
		{"sum", "PMI_FD=x PMI_RANK=0 PMI_SIZE=2", 2, "", "do not describe a task"},
		{"sum", "PMI_FD=3 PMI_RANK=2 PMI_SIZE=2", 2, "", "do not describe a task"},
		{"sum", "PMI_FD=2 PMI_RANK=0 PMI_SIZE=2", 2, "", "not the launcher's socket"},
		{"error", "MPIGO_NP=5", 1, "", "rank 1: boom"},
		{"panic", "MPIGO_NP=5", 1, "", "rank 1: panic: oh no"},
		{"Goexit", "MPIGO_NP=2", 1, "", "Goexit"},
		{"misuse", "MPIGO_NP=2", 1, "", "color"},
		{"Abort 42", "MPIGO_NP=5", 42, "", "42"},
		{"Abort 0", "MPIGO_NP=2", 1, "", "Abort"},
		{"Abort 256", "MPIGO_NP=2", 1, "", "256"},
		{"deaf rank", "MPIGO_NP=2", 1, "", "rank 1: boom"},
		{"Join fails", "MPIGO_NP=1", 0, "rank 0: boom\n", ""},
		{"Run fails", "MPIGO_NP=1", 0, "returned\n", ""},
	} {
		t.Run(test.program+" "+test.variable, func(t *testing.T) {
			stdout, stderr, status := child(t, nil, append(strings.Fields(test.variable), programVariable+"="+test.program, quickVariable+"=grace")...)
			require.Equal(t, test.status, status, stderr)
			require.Equal(t, test.stdout, stdout)
			if test.cause == "" {
				require.Empty(t, stderr)
				return
			}
			require.Equal(t, 1, strings.Count(stderr, test.cause), stderr)
			require.NotContains(t, stderr, mpi.ErrAborted.Error())
		})
	}
}

func TestRunInstallsNoSignalHandler(t *testing.T) {
	if runtime.GOOS == "windows" || signal.Ignored(os.Interrupt) {
		t.Skip("a child cannot be interrupted here")
	}
	_, stderr, status := child(t, nil, programVariable+"=interrupt")
	require.Equal(t, -1, status, "the signal must end the process: %s", stderr)
}

// What the first job of a process sets up must not belong to its bubble.
func TestFirstJobOfAProcessMayRunInABubble(t *testing.T) {
	const variable = "MPI_TEST_FIRST_JOB"
	if os.Getenv(variable) == "" {
		stdout, stderr, status := child(t, []string{"-test.run=^" + t.Name() + "$"}, variable+"=1")
		require.Zero(t, status, stdout+stderr)
		return
	}
	for range 2 {
		bubble(t, func(t *testing.T) { alone(3).pass(t, exercise) })
		alone(3).pass(t, exercise)
	}
}

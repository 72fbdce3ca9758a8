package runtime

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/params"
)

// A Reporter sees to it that a failed job's first cause is printed once in the
// whole job, and returns that cause. It is given the first that this process knows.
type Reporter func(cause error) (first error)

// Print is the Reporter for what no other process has heard of.
func Print(cause error) error {
	fmt.Fprintln(os.Stderr, "mpi:", cause)
	return cause
}

// printed is the Reporter for what another prints.
func printed(cause error) error { return cause }

// Launched returns the bootstrap of the job that this process was started in.
// The Reporter serves for Launched's own error too. Values is nil if the
// parameters are invalid, in which case the process joins only to say so.
//
// Unless mayExit is set, nothing that follows ends the process, or asks the
// launcher to while the process runs.
func Launched(ctx context.Context, values *params.Values, mayExit bool) (bootstrap.Bootstrap, Reporter, error) {
	if values == nil {
		values, _ = params.Resolve(nil) // the defaults are valid
	}
	task := takePMI()
	if text := takeTicket(); text != "" {
		ticket, err := oob.ParseTicket(text)
		if err != nil {
			return nil, Print, fmt.Errorf("%w: %w", fault.ErrArg, err)
		}
		orphaned := func(error) {}
		if mayExit {
			orphaned = exitOrphan
		}
		b, err := oob.Join(ctx, ticket, values.PeerTimeout, orphaned)
		if err != nil {
			return nil, Print, fault.Advise(err)
		}
		return b, printed, nil
	}
	if task != nil {
		return task.join(ctx, values, mayExit)
	}
	if err := refuseForeignLauncher(os.Getenv); err != nil {
		return nil, Print, err
	}
	b, err := alone(os.Getenv)
	return b, Print, err
}

// takeTicket moves the ticket out of the environment, where the children of
// ranks would inherit it. It is remembered, so that a second Join is refused by
// the launcher instead of running as a job of its own.
var takeTicket = sync.OnceValue(func() string {
	ticket := os.Getenv(oob.TicketVariable)
	_ = os.Unsetenv(oob.TicketVariable) // it fails only for a malformed name
	return ticket
})

func exit(cause error) { os.Exit(fault.ExitStatus(cause)) }

// orphanGrace is how long a process of Main may outlive its launcher.
const orphanGrace = time.Second

func exitOrphan(cause error) {
	time.AfterFunc(orphanGrace, func() { exit(cause) })
	_ = Print(cause)
}

// rankCount reads a variable that counts ranks. It returns 1 if that is unset or invalid.
func rankCount(getenv func(string) string, variable string) (int, error) {
	text := cmp.Or(strings.TrimSpace(getenv(variable)), "1")
	ranks, err := strconv.Atoi(text)
	if err != nil || ranks < 1 || ranks > bootstrap.MaxRanks {
		return 1, fmt.Errorf("%w: %s is %q, not a number of ranks from 1 to %d", fault.ErrArg, variable, text, bootstrap.MaxRanks)
	}
	return ranks, nil
}

// alone returns a job that is all in this process. What was meant for the tasks
// of a job does not size a program that one of its ranks starts.
func alone(getenv func(string) string) (bootstrap.Bootstrap, error) {
	variable := params.RanksVariable
	if getenv(variable) == "" && getenv(oob.SizeVariable) == "" {
		variable = params.RanksPerProcessVariable
	}
	ranks, err := rankCount(getenv, variable)
	if err != nil {
		return nil, err
	}
	processes, err := bootstrap.Local(ranks, 1, 1)
	if err != nil {
		return nil, err
	}
	return processes[0], nil
}

// foreignLaunchers are in the order in which to test for them, because a task
// inherits misleading variables from the daemons that started it.
var foreignLaunchers = []struct {
	name  string
	signs []string // any of these variables shows the launcher
	sizes []string // the first of these that is set counts its tasks
}{
	{"a PMI launcher with no PMI_FD", []string{"PMI_SIZE", "PMI_RANK", "PMI_PORT"}, []string{"PMI_SIZE"}},
	{"a PMIx launcher", []string{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK"}, []string{"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}},
	{"srun without --mpi=pmi2", []string{"SLURM_STEP_NUM_TASKS"}, []string{"SLURM_STEP_NUM_TASKS"}},
}

// refuseForeignLauncher returns an error if this process may be one of several
// tasks, each of which would take itself for the whole job.
func refuseForeignLauncher(getenv func(string) string) error {
	isSet := func(name string) bool { return getenv(name) != "" }
	if isSet(oob.SizeVariable) {
		return nil // this is a rank's child
	}
	for _, launcher := range foreignLaunchers {
		sign := slices.IndexFunc(launcher.signs, isSet)
		if sign < 0 {
			continue
		}
		tasks := "N"
		if size := slices.IndexFunc(launcher.sizes, isSet); size >= 0 {
			tasks = getenv(launcher.sizes[size])
		}
		if tasks == "1" {
			return nil
		}
		return fmt.Errorf("%w: %s shows that this program was started by %s, whose tasks mpigo cannot join into one job; "+
			"use \"mpirun-go -n %s PROGRAM\", \"srun --mpi=pmi2 PROGRAM\" or MPICH's mpiexec without -pmi-port instead",
			fault.ErrArg, launcher.signs[sign], launcher.name, tasks)
	}
	return nil
}

package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/params"
)

// grace is how long an exclusive process gives its ranks to return, once the job has failed or
// the launcher has gone.
const grace = time.Second

// Join is Run for this process's part of the job that it was started in. If invalid is not nil,
// as when there are no Params, the process joins only to say so.
//
// Unless the process is exclusive, nothing ends it, or asks the launcher to while it runs.
func Join(ctx context.Context, config Config, invalid error, body func(world *comm.Comm) error) error {
	if config.Params == nil {
		config.Params, _ = params.Resolve(nil) // the defaults are valid
	}
	b, report, err := connect(ctx, &config)
	var once sync.Once
	reportAndExit := func(cause error) {
		once.Do(func() {
			if errors.Is(cause, errShutdown) {
				report = printCause
			}
			exit(report(cause))
		})
	}
	if config.Exclusive {
		patience := grace
		if config.Params.Trace != "" || config.Params.Stats {
			patience = traceGrace
		}
		config.onFailure = func(cause error) { time.AfterFunc(patience, func() { reportAndExit(cause) }) }
	}
	launcher, simulates := b.(oob.Simulator)
	switch err = cmp.Or(invalid, err); {
	case err == nil && simulates:
		err = simulateFor(ctx, launcher, config, body)
	case err == nil:
		err = Run(ctx, []bootstrap.Bootstrap{b}, config, body)
	case b != nil:
		b.Fail(err)
		err = b.Finish()
	}
	if err != nil && config.Exclusive {
		reportAndExit(err)
	}
	return err
}

func exit(cause error) { os.Exit(fault.ExitStatus(cause)) }

// A reporter sees to it that a failed job's first cause is printed once in the
// whole job, and returns that cause. It is given the first that this process knows.
type reporter func(cause error) (first error)

// printCause is the reporter for what no other process has heard of.
func printCause(cause error) error {
	fmt.Fprintln(os.Stderr, "mpi:", cause)
	return cause
}

// printed is the reporter for what another prints.
func printed(cause error) error { return cause }

// connect returns the bootstrap of the job that this process was started in. The reporter serves
// for connect's own error too. If that comes with a bootstrap, the job has yet to be told.
func connect(ctx context.Context, config *Config) (bootstrap.Bootstrap, reporter, error) {
	switch variables := launcherVariables(); {
	case variables[oob.TicketVariable] != "":
		return joinMpirun(ctx, config, variables[oob.TicketVariable])
	case variables["PMI_FD"] != "":
		return joinPMI(ctx, config, variables)
	}
	if err := refuseForeignLauncher(os.Getenv); err != nil {
		return nil, printCause, err
	}
	b, err := alone(os.Getenv)
	return b, printCause, err
}

// launcherVariables moves them out of the environment, where the children of ranks would inherit
// them. They are remembered, so that a second Join is refused instead of running as a job of its
// own. It takes PMI's under mpirun-go too, whose daemons may have passed on their own.
var launcherVariables = sync.OnceValue(func() map[string]string {
	names := []string{oob.TicketVariable}
	if os.Getenv("PMI_FD") != "" {
		names = append(names, "PMI_FD", "PMI_RANK", "PMI_SIZE")
	}
	variables := make(map[string]string)
	for _, name := range names {
		variables[name] = os.Getenv(name)
		_ = os.Unsetenv(name) // it fails only for a malformed name
	}
	return variables
})

func joinMpirun(ctx context.Context, config *Config, text string) (bootstrap.Bootstrap, reporter, error) {
	ticket, err := oob.ParseTicket(text)
	if err != nil {
		return nil, printCause, fmt.Errorf("%w: %w", fault.ErrArg, err)
	}
	b, err := oob.Join(ctx, ticket, config.Params.PeerTimeout, func(orphaned error) {
		if config.Exclusive {
			time.AfterFunc(grace, func() { exit(orphaned) })
			_ = printCause(orphaned)
		}
	})
	if err != nil {
		return nil, printCause, fault.Advise(err)
	}
	return b, printed, nil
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

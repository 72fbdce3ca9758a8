package runtime

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/runtime/bootstrap"
	"github.com/mpigo/mpigo/runtime/oob"
	"github.com/mpigo/mpigo/runtime/params"
)

// Launched returns the bootstrap of the job that this process was started in,
// and whether a launcher prints the job's first cause.
func Launched(ctx context.Context) (b bootstrap.Bootstrap, reported bool, err error) {
	if text := takeTicket(); text != "" {
		ticket, err := oob.ParseTicket(text)
		if err != nil {
			return nil, false, fmt.Errorf("%w: %w", fault.ErrArg, err)
		}
		b, err = oob.Join(ctx, ticket, orphaned)
		return b, err == nil, err
	}
	if err := refuseForeignLauncher(os.Getenv); err != nil {
		return nil, false, err
	}
	b, err = alone(os.Getenv(params.RanksVariable))
	return b, false, err
}

// takeTicket moves the ticket out of the environment, where the children of
// ranks would inherit it. It is remembered, so that a second Join is refused by
// the launcher instead of running as a job of its own.
var takeTicket = sync.OnceValue(func() string {
	ticket := os.Getenv(oob.TicketVariable)
	_ = os.Unsetenv(oob.TicketVariable) // it fails only for a malformed name
	return ticket
})

// orphanGrace is how long a process may outlive its launcher.
const orphanGrace = time.Second

func orphaned(cause error) {
	time.AfterFunc(orphanGrace, func() { os.Exit(fault.ExitStatus(cause)) })
	fmt.Fprintln(os.Stderr, "mpi:", cause)
}

// alone returns a job that is all in this process, of count ranks or else one.
func alone(count string) (bootstrap.Bootstrap, error) {
	ranks := 1
	if count = strings.TrimSpace(count); count != "" {
		var err error
		if ranks, err = strconv.Atoi(count); err != nil || ranks < 1 || ranks > bootstrap.MaxRanks {
			return nil, fmt.Errorf("%w: %s is %q, not a number of ranks from 1 to %d",
				fault.ErrArg, params.RanksVariable, count, bootstrap.MaxRanks)
		}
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
	{"a PMI launcher", []string{"PMI_SIZE", "PMI_RANK", "PMI_FD"}, []string{"PMI_SIZE"}},
	{"a PMIx launcher", []string{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK"}, []string{"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}},
	{"srun", []string{"SLURM_STEP_NUM_TASKS"}, []string{"SLURM_STEP_NUM_TASKS"}},
}

// refuseForeignLauncher returns an error if this process may be one of several
// tasks, each of which would take itself for the whole job.
func refuseForeignLauncher(getenv func(string) string) error {
	isSet := func(name string) bool { return getenv(name) != "" }
	if isSet(oob.SizeVariable) {
		return nil // the nearest launcher is mpirun-go, and this is a rank's child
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
		return fmt.Errorf("%w: %s shows that %s started this program, and mpigo cannot join its tasks into one job; "+
			"use \"mpirun-go -n %s PROGRAM\" instead", fault.ErrArg, launcher.signs[sign], launcher.name, tasks)
	}
	return nil
}

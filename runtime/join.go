package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/internal/params"
)

// grace is how long an exclusive process gives its ranks to return, once the job has failed or
// the launcher has gone.
const grace = time.Second

// Join is Run for this process's part of the job that it was started in. If invalid is not nil,
// as when there are no Params, the process joins a launcher's job only to say so.
//
// Unless the process is exclusive, nothing ends it, or asks the launcher to while it runs.
func Join(ctx context.Context, config Config, invalid error, body func(world *comm.Comm) error) error {
	if config.Params == nil {
		config.Params, _ = params.Resolve(nil) // the defaults are valid
	}
	getenv := lookup(os.Getenv)
	if config.Rendezvous == nil { // else the variables are the program's, which may be reading them for another job
		getenv = hidden.hide()
		defer hidden.restore()
	}
	b, report, err := connect(ctx, &config, getenv, invalid)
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
		patience := pace.Grace.Of(grace)
		if config.Params.Trace != "" || config.Params.Stats {
			patience = traceGrace
		}
		config.onFailure = func(cause error) {
			time.AfterFunc(patience, func() {
				if !terminating(b) {
					reportAndExit(cause)
				}
			})
		}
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
//
// The program's own option comes first. Our variables of a rendezvous come before PMI and PMIx, which
// a site may turn on for every srun. PyTorch's come after, since scripts export them under any launcher,
// unless torchrun has set them: then that is the inner launcher.
func connect(ctx context.Context, config *Config, getenv lookup, invalid error) (bootstrap.Bootstrap, reporter, error) {
	// Both are taken, since the daemons of mpirun-go may have passed on those of their own launcher.
	ticket, variables := takeTicket(), takeTaskVariables()
	own := getenv.ownRendezvous()
	switch {
	case config.Rendezvous != nil:
		return joinRendezvous(ctx, config, config.Rendezvous, invalid)
	case ticket != "":
		b, report, err := joinMpirun(ctx, config, ticket)
		if err == nil && own != "" {
			err = fmt.Errorf("%w: %s is for processes that have no launcher; unset it, or start the program without mpirun-go", fault.ErrArg, own)
		}
		return b, report, err
	case variables.admit() && own == "" && !getenv.underTorchrun():
		return joinAsTask(ctx, config, variables)
	case own != "" || getenv.foreignRendezvous():
		r, err := getenv.rendezvous()
		b, report, err := joinRendezvous(ctx, config, r, cmp.Or(invalid, err))
		if err == nil {
			hidden.markChildren(b.Identity().Size)
		}
		return b, report, err
	}
	if err := refuseForeignLauncher(os.Getenv); err != nil {
		return nil, printCause, err
	}
	b, err := alone(os.Getenv)
	return b, printCause, err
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

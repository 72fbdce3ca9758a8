package tasks

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/seal"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/tcp"
)

// Config says how a task joins its job.
type Config struct {
	Launcher    Launcher // Join takes it over
	Task, Tasks int
	Ranks       int // of this task
	Network     tcp.Transport
	Encryption  transports.Encryption
	Timeout     time.Duration // how long another task may be silent
	Stderr      io.Writer     // where the job's first cause is printed
	// Overdue must end the process. It is called if Finish has not been, some
	// seconds after the job has failed. If it is nil, the process is its program's
	// to end, and a request to kill the job waits until it has exited.
	Overdue func(cause error)
}

// A Task is a process that has joined its job.
type Task interface {
	bootstrap.Bootstrap
	// Wait returns the job's first cause once that has been printed and the process
	// may exit. After Fail it does not depend on any rank returning.
	Wait() error
}

// timeoutsToJoin is how many timeouts a task waits for the others to start.
const timeoutsToJoin = 10

// Join waits for all tasks to join. If it fails, the cause has been printed and
// the other tasks fail too, or will be killed.
func Join(ctx context.Context, config Config) (Task, error) { return join(ctx, config, locate()) }

func join(ctx context.Context, config Config, here place) (Task, error) {
	// The tasks give up one after another, so that the first has the rest killed
	// before they repeat it. The second stands in for a first that is missing.
	limit := config.Timeout * time.Duration(timeoutsToJoin+min(config.Task, 2))
	ctx, cancel := liveness.WithTimeout(ctx, limit, fmt.Errorf(
		"the job's %d tasks have not all joined within %v; one may have exited before it called Main or Join",
		config.Tasks, limit))
	defer cancel()

	p := newProcess(config)
	agreed, err := p.join(ctx, here)
	err = fault.Advise(err)
	switch {
	case err == nil:
		go p.conclude(p.Launcher.Joined())
		return p, nil
	case agreed:
		if p.Task == 0 {
			p.print(err)
		}
		_ = p.Launcher.Fence(ctx) // no task exits before the cause is printed
		p.leave(nil)
	default:
		p.print(fmt.Errorf("%s: task %d: %w", here.Host, p.Task, err))
		p.leave(err)
	}
	return nil, err
}

// join reports with its error whether every task has come to the same.
func (p *process) join(ctx context.Context, here place) (agreed bool, err error) {
	job, err := p.Launcher.Init(ctx)
	if err != nil {
		return false, err
	}
	key := seal.NewKey()
	own := entry{Version: version, Ranks: p.Ranks, Place: here, Key: key.Public()}
	if err := share(ctx, p.Launcher, "entry", own); err != nil {
		return false, err
	}
	p.roster = make(roster, p.Tasks)
	for task := range p.roster {
		if err := fetch(ctx, p.Launcher, "entry", task, &p.roster[task]); err != nil {
			return false, err
		}
	}
	if err := p.roster.check(); err != nil {
		return true, fmt.Errorf("%w: %w", fault.ErrArg, err)
	}
	p.identity = p.roster.identity(job, p.Task)
	if p.identity.Secret, err = p.shareSecret(ctx, key); err != nil {
		return false, err
	}
	return false, p.connect(ctx)
}

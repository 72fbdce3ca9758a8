// Package pmi makes one job of the tasks that srun --mpi=pmi2, Hydra or Flux has
// started. They speak PMI-1.1, which Flux RFC 13 specifies.
//
// PMI offers a store of strings, a barrier, and a request to kill the job
// (client.go, store.go). It tells no task that another has failed. So the tasks
// use it only to learn where the others are (roster.go) and to connect to a few
// of them (position.go, links.go). Over those links they pass cards and agree on how
// the job has ended (tree.go), which one of them prints (ending.go).
//
// The package is part of the engine and carries no promise of compatibility.
package pmi

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports/tcp"
)

// Config says how a task joins its job.
type Config struct {
	Conn        io.ReadWriteCloser // to the launcher; Join takes it over
	Task, Tasks int
	Ranks       int // of this task
	Network     tcp.Transport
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
		startExitHook(p.Conn)
		go p.conclude()
		return p, nil
	case agreed:
		if p.Task == 0 {
			p.print(err)
		}
		_ = p.client.barrier(ctx) // no task exits before the cause is printed
		p.leave(nil)
	default:
		p.print(fmt.Errorf("%s: task %d: %w", here.Host, p.Task, err))
		p.leave(err)
	}
	return nil, err
}

// join reports with its error whether every task has come to the same.
func (p *process) join(ctx context.Context, here place) (agreed bool, err error) {
	if err := p.client.init(ctx); err != nil {
		return false, err
	}
	own := entry{Version: version, Ranks: p.Ranks, Place: here}
	if p.Task == 0 {
		own.Secret = rand.Text()
	}
	if err := p.client.share(ctx, "entry", p.Task, own); err != nil {
		return false, err
	}
	p.roster = make(roster, p.Tasks)
	for task := range p.roster {
		if err := p.client.fetch(ctx, "entry", task, &p.roster[task]); err != nil {
			return false, err
		}
	}
	if err := p.roster.check(); err != nil {
		return true, fmt.Errorf("%w: %w", fault.ErrArg, err)
	}
	p.identity = p.roster.identity(p.client.kvs, p.Task)
	return false, p.connect(ctx)
}

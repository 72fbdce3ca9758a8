package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// A workFunc computes the answer to one request. Every rank calls it, and the result of rank 0 counts.
// A long computation must watch c.Context(), which ends when the request is given up.
type workFunc func(c *mpi.Comm, input int) (int, error)

// A pool is a job whose ranks stay alive and serve requests, one at a time.
type pool struct {
	work     workFunc
	requests chan request  // to rank 0
	ended    chan struct{} // closed when the job has ended
	err      error         // the job's result, set before ended is closed
}

// A task is the part of a request that rank 0 broadcasts.
type task struct {
	Input int
	Stop  bool
}

// A request is a task together with what only rank 0 needs.
type request struct {
	task
	ctx   context.Context // ends when the caller hangs up or times out
	reply chan result     // has room for the result, in case the caller has left
}

type result struct {
	answer int
	err    error
}

var errClosed = errors.New("the pool is closed")

// startPool starts a job in the background. The caller must call close.
func startPool(ranks int, work workFunc, opts ...mpi.Option) *pool {
	p := &pool{work: work, requests: make(chan request), ended: make(chan struct{})}
	// An idle pool looks like a hung job, and the timeouts end any real hang.
	opts = append(opts, mpi.WithParam("deadlock", "off"))
	go func() {
		defer close(p.ended)
		p.err = mpi.Run(context.Background(), ranks, p.serve, opts...)
	}()
	return p
}

// do has the ranks serve one request. The timeout includes the wait for earlier requests.
// Several goroutines may call do at once.
func (p *pool) do(ctx context.Context, input int, timeout time.Duration) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply := make(chan result, 1)
	requests := p.requests
	for {
		select {
		case requests <- request{task{Input: input}, ctx, reply}:
			requests = nil
		case r := <-reply:
			if r.err != nil {
				return 0, cmp.Or(ctx.Err(), r.err)
			}
			return r.answer, nil
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-p.ended:
			return 0, cmp.Or(p.err, errClosed)
		}
	}
}

// close lets the current request finish, ends the job and returns the job's error.
func (p *pool) close() error {
	select {
	case p.requests <- request{task: task{Stop: true}, ctx: context.Background()}:
	case <-p.ended:
	}
	<-p.ended
	return p.err
}

// serve is the body of every rank. It uses world without a timeout, so world is never revoked.
func (p *pool) serve(world *mpi.Comm) error {
	for {
		r := request{ctx: world.Context()}
		if world.Rank() == 0 {
			select {
			case r = <-p.requests:
			case <-world.Context().Done(): // another rank has failed
			}
		}
		var err error
		if r.task, err = mpi.BcastValue(world, r.task, 0); err != nil || r.Stop {
			return err
		}
		if err := p.handle(world, r); err != nil {
			return err
		}
	}
}

// handle serves one request. It returns only errors that must end the pool.
func (p *pool) handle(world *mpi.Comm, r request) error {
	c, err := world.Dup()
	if err != nil {
		return err
	}
	stop := context.AfterFunc(r.ctx, func() { _ = c.Revoke() }) // it fails only if the request is over
	answer, failure := p.compute(r.ctx, c, r.Input)
	outcomes, err := mpi.GatherValue(world, outcomeOf(failure), 0)
	stop()
	if err == nil && world.Rank() == 0 {
		r.reply <- result{answer, firstCause(failure, outcomes)}
	}
	return cmp.Or(err, c.Free())
}

// compute runs the rank's share of a request. If that fails it revokes c,
// which ends both the calls and the computations of all ranks.
func (p *pool) compute(caller context.Context, c *mpi.Comm, input int) (answer int, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("panic: %v", reason)
		}
		if err != nil {
			_ = c.Revoke() // it fails only if the job is over
		}
	}()
	ctx, cancel := c.WithContext(caller).UntilRevoked()
	defer cancel()
	return p.work(c.WithContext(ctx), input)
}

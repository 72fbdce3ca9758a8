package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

const raceTag, verdictTag = 10, 11

// cancel has each rank withdraw a send while its neighbour posts the receive. Both
// must agree on whether they matched.
func (l *lane) cancel() error {
	p, ranks, rank := l.payload(1), l.comm.Size(), l.comm.Rank()
	left, right := (rank+ranks-1)%ranks, (rank+1)%ranks
	buf := make([]uint32, p.length)
	ctx, stop := l.withTimeout(time.Duration(l.own.IntN(200)) * time.Microsecond)
	defer stop()
	send := mpi.Issend(l.comm.WithContext(ctx), p.of(rank).data(), right, raceTag)
	receive := mpi.Irecv(l.comm, buf, left, raceTag)
	if l.own.IntN(2) == 0 {
		send.Cancel()
	}
	_, err := l.wait(send)
	if err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
		return err
	}

	matched := []bool{err == nil}
	if _, err := mpi.Sendrecv(l.comm, matched, right, verdictTag, matched, left, verdictTag); err != nil {
		return err
	}
	receive.Cancel()
	switch _, err := l.wait(receive); {
	case matched[0]:
		return cmp.Or(err, p.of(left).check(buf), l.comm.Barrier())
	case err == nil:
		return fmt.Errorf("%w: a withdrawn send has been received", errWrong)
	case !errors.Is(err, context.Canceled):
		return fmt.Errorf("the receive of a withdrawn send: %w", err)
	}
	return l.comm.Barrier()
}

// withTimeout returns a context that ends after d on the job's clock.
func (l *lane) withTimeout(d time.Duration) (_ context.Context, stop func()) {
	if l.transcript == nil {
		return context.WithTimeout(context.Background(), d)
	}
	ctx, cancel := context.WithCancel(context.Background())
	timer := l.comm.Go(func() error {
		defer cancel()
		return l.comm.WithContext(ctx).Sleep(d)
	})
	return ctx, func() {
		cancel()
		_, _ = timer.Wait() // it has slept, or been cancelled
	}
}

// revoke has one rank revoke a duplicate, while the others wait on it. In a real job that rank first asks for a report.
func (l *lane) revoke() error {
	revoker := l.common.IntN(l.comm.Size())
	c, err := l.comm.Dup()
	if err != nil {
		return err
	}
	ctx, cancel := c.UntilRevoked()
	defer cancel()
	if c.Rank() == revoker {
		if l.transcript == nil && l.own.IntN(8) == 0 {
			_, err = c.Report(c.Context())
		}
		if err := cmp.Or(err, c.Revoke()); err != nil {
			return err
		}
	}
	if _, err := mpi.Recv[byte](c, nil, revoker, 0); !errors.Is(err, mpi.ErrRevoked) {
		return cmp.Or(err, fmt.Errorf("%w: a receive has matched nothing", errWrong))
	}
	if l.transcript == nil { // a simulation cannot wait on a channel
		<-ctx.Done()
	}
	cancel()
	return c.Free()
}

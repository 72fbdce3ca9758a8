package mpiio

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/bridge"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/mpi"
)

// A caller is a rank's end of a communicator, with the context of its calls. Either may be nil.
type caller struct {
	comm *comm.Comm
	ctx  context.Context
}

func callerOf(c *mpi.Comm) caller {
	end, ctx := bridge.Comm(c)
	return caller{end, ctx}
}

// usable says why no call can start, whatever its context, or returns nil.
func (c caller) usable() error {
	if c.comm == nil {
		return errorf(mpi.ErrComm, "it is nil")
	}
	var endless context.Context
	return c.comm.Err(endless)
}

// wrap names the call, the rank and the user's line in err.
func (c caller) wrap(call string, err error) error { return c.comm.Wrap(c.ctx, call, err) }

// run makes a whole collective call.
func run[R any](c caller, name collectives.Name, r request, work func(*leader) (R, error)) (result R, err error) {
	if err = c.usable(); err == nil {
		defer c.comm.Span(name.String()).End()
		result, err = viaLeader(c, name, r, work)
	}
	return result, c.wrap(name.String(), err)
}

// do is run for a call without a result.
func do(c caller, name collectives.Name, r request, work func(*leader) error) error {
	_, err := run(c, name, r, func(l *leader) (struct{}, error) { return struct{}{}, work(l) })
	return err
}

// viaLeader has the leader of each process call work, if the requests of all ranks are sound and agree.
// Work must give all leaders the same error.
func viaLeader[R any](c caller, name collectives.Name, r request, work func(*leader) (R, error)) (R, error) {
	read, written := r.view.Data, typemap.Buffer{}
	if r.fills {
		read, written = written, read
	}
	use, err := c.comm.UseBuffer(name.String(), read, written)
	defer use.End()
	r.rank, r.err = c.comm.Rank, cmp.Or(r.err, err)

	type outcome struct {
		result R
		err    error
	}
	o, err := comm.ViaLeader(c.ctx, c.comm, name, r, func(end *comm.Leader, requests []request) (o outcome) {
		l := &leader{Leader: end, requests: requests}
		if o.err = l.validate(); o.err == nil {
			o.result, o.err = work(l)
		}
		return o
	})
	return o.result, cmp.Or(err, o.err)
}

// A leader is the rank that does the work of a collective call for all ranks of its process.
// Every leader calls the same methods in the same order.
type leader struct {
	*comm.Leader
	requests []request // of its process
	args     commonArgs
	boxes    [][]int // of each process, as in a processRequest

	out, in []collectives.Edge // for reuse
}

// agree returns the error of the lowest process that has one.
func (l *leader) agree(err error) error {
	_, err = announce(l, struct{}{}, err)
	return err
}

// announce is agree, and also returns the value of process 0.
func announce[V any](l *leader, value V, err error) (V, error) {
	type announcement struct {
		Value   V
		Failure *failure
	}
	if err != nil && l.Process() != 0 {
		err = fmt.Errorf("rank %d, on %s: %w", l.Comm().Rank, l.Comm().Hostname(), err)
	}
	a, err := comm.Decide(l.Leader, announcement{value, failureOf(err)}, func(all []announcement) announcement {
		first := slices.IndexFunc(all, func(a announcement) bool { return a.Failure != nil })
		return announcement{all[0].Value, all[max(first, 0)].Failure}
	})
	return a.Value, cmp.Or(err, a.Failure.orNil())
}

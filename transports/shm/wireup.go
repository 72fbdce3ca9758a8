//go:build linux

package shm

import (
	"context"
	"errors"
	"fmt"

	"github.com/mpigo/mpigo/internal/abstract"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/transports"
)

var (
	errSelf      = errors.New("it is this process")
	errOtherHost = errors.New("the peer is on another host")
	errLate      = errors.New("the peer was not among the first that were offered")
)

// An outcome is an endpoint, or the reason why there is none.
type outcome struct {
	endpoint *endpoint
	err      error
}

// AddProcs implements transports.Module. It waits for no peer, as each is attached on first
// use. The first call shares out the segment, and later ones repeat its answers.
func (m *module) AddProcs(ctx context.Context, procs []transports.Proc) (transports.Reach, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil {
		return transports.Reach{}, errClosed
	}
	if m.outcomes == nil {
		if err := m.wireUp(ctx, procs); err != nil {
			return transports.Reach{}, err
		}
	}
	reach := transports.NewReach(len(procs))
	for i, proc := range procs {
		switch o, known := m.outcomes[proc.Index]; {
		case !known:
			reach.Decline(i, errLate)
		case o.err != nil:
			reach.Decline(i, o.err)
		case o.endpoint.released():
			reach.Decline(i, errReleased)
		default:
			reach.Accept(i, o.endpoint)
		}
	}
	return reach, nil
}

// wireUp makes an endpoint for each process that is within reach. After an error there are none.
func (m *module) wireUp(ctx context.Context, procs []transports.Proc) (err error) {
	defer close(m.wired)
	m.outcomes = make(map[int]outcome, len(procs))
	defer func() {
		if err != nil {
			clear(m.outcomes)
		}
	}()
	for _, proc := range procs {
		if _, repeated := m.outcomes[proc.Index]; repeated {
			continue
		}
		c, err := m.screen(ctx, proc)
		switch {
		case fault.OutOfDescriptors(err): // another transport would run out too
			m.fail(err)
			return err
		case err != nil:
			m.outcomes[proc.Index] = outcome{err: err}
		default:
			m.outcomes[proc.Index] = outcome{endpoint: &endpoint{eagerLimit: m.eagerLimit(), module: m, process: proc.Index, fifo: m.senders, name: c.name, pid: c.pid}}
			m.senders++
		}
	}
	if m.senders > maxSenders {
		return fmt.Errorf("a segment takes %d senders, not %d", maxSenders, m.senders)
	}
	m.reserve.keep(m.senders * peerSize(m.senders))
	return ctx.Err()
}

// screen returns the card of a process that is within reach. One in the same place is, and
// only the socket of any other has to be tried.
func (m *module) screen(ctx context.Context, proc transports.Proc) (card, error) {
	switch {
	case proc.Index == m.config.Process:
		return card{}, errSelf
	case proc.Host != m.config.Host:
		return card{}, errOtherHost
	case m.card.refusal != nil:
		return card{}, m.card.refusal
	}
	c, err := parseCard(proc.Cards)
	if err != nil || c.place == m.card.place {
		return c, err
	}
	return c, m.try(ctx, c.name)
}

// try connects to a socket and hangs up. It admits calls from the user who listens there.
func (m *module) try(ctx context.Context, name abstract.Name) error {
	conn, err := name.Dial(ctx, m.config.Timeout)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // nothing was written
	owner, err := abstract.Owner(conn)
	if err == nil {
		m.users[owner.Uid] = true
	}
	return err
}

// fail ends the job for a cause that is no peer's fault.
func (m *module) fail(err error) {
	m.config.Sink.From(m.config.Process).Lost(fault.Advise(fmt.Errorf("shm: %w", err)))
}

//go:build linux

package shm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/mpigo/mpigo/internal/dial"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports"
)

// maxCalls bounds the peers that a process calls at once, as Linux limits the
// descriptors that one user has in flight.
const maxCalls = 8

var (
	errSelf      = errors.New("it is this process")
	errOtherHost = errors.New("the peer is on another host")
	errLate      = errors.New("the peer was not among the first that were offered")
	errNoCall    = errors.New("the peer has declined shared memory")
)

// An outcome is a peer, or the reason why there is none.
type outcome struct {
	peer *peer
	err  error
}

// AddProcs implements transports.Module. The first call fixes the segment, and
// later ones repeat its answers.
func (m *module) AddProcs(ctx context.Context, procs []transports.Proc) (transports.Reach, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.listener != nil {
		if err := m.wireUp(ctx, procs); err != nil {
			for _, p := range *m.live.Load() {
				m.DelProcs([]transports.Endpoint{p})
			}
			return transports.Reach{}, err
		}
	}
	if m.ctx.Err() != nil {
		return transports.Reach{}, errClosed
	}
	reach := transports.NewReach(len(procs))
	for i, proc := range procs {
		switch o, known := m.outcomes[proc.Index]; {
		case !known:
			reach.Decline(i, errLate)
		case o.err != nil:
			reach.Decline(i, o.err)
		case o.peer.released():
			reach.Decline(i, errReleased)
		default:
			reach.Accept(i, o.peer)
		}
	}
	return reach, nil
}

// A neighbour is a process that may share memory with this one.
type neighbour struct {
	process int
	card    card
	fifo    int // the one that it gets in our segment

	ctx    context.Context // ends when its outcome is settled, or must be
	cancel context.CancelFunc
	calls  chan *net.UnixConn // from it, past the handshake
	outcome
}

// A wiring is one wire-up. Of each pair, the lower process calls the higher.
type wiring struct {
	*module
	credentials handshake.Credentials
	neighbours  map[int]*neighbour  // by process
	calling     *semaphore.Weighted // of maxCalls
	helpers     sync.WaitGroup
}

func (m *module) wireUp(caller context.Context, procs []transports.Proc) error {
	w := &wiring{
		module:      m,
		credentials: handshake.Credentials{Secret: m.config.Secret, Purpose: "shm", Index: m.config.Process, Timeout: m.config.Timeout},
		neighbours:  make(map[int]*neighbour),
		calling:     semaphore.NewWeighted(maxCalls),
	}
	defer w.helpers.Wait()
	defer m.stopListening()
	ctx, cancel := liveness.WithTimeout(caller, m.config.Timeout, fmt.Errorf("the peer has not answered in %v", m.config.Timeout))
	defer cancel()
	defer context.AfterFunc(m.ctx, cancel)()
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	group, ctx := errgroup.WithContext(ctx)

	m.outcomes = make(map[int]outcome)
	for _, proc := range procs {
		if c, err := m.screen(proc); err != nil {
			m.outcomes[proc.Index] = outcome{err: err}
		} else if w.neighbours[proc.Index] == nil {
			n := &neighbour{process: proc.Index, card: c, fifo: len(w.neighbours), calls: make(chan *net.UnixConn)}
			n.ctx, n.cancel = context.WithCancel(ctx)
			w.neighbours[proc.Index] = n
		}
	}
	if err := m.segment.complete(len(w.neighbours)); err != nil {
		return fmt.Errorf("no memory to share: %w", err)
	}

	listener := m.listener
	w.helpers.Go(func() { abandon(w.accept(ctx, listener)) })
	for _, n := range w.neighbours {
		group.Go(func() error {
			defer n.cancel()
			n.peer, n.err = w.connect(n)
			if fault.OutOfDescriptors(n.err) {
				return n.err
			}
			return nil
		})
	}
	// Another transport would run out too, and the peer may have attached already.
	if err := group.Wait(); err != nil {
		for _, n := range w.neighbours {
			if fault.OutOfDescriptors(n.err) {
				m.config.Sink.From(n.process).Lost(fmt.Errorf("shm: cannot attach it: %w", n.err))
				break
			}
		}
		return err
	}
	if err := caller.Err(); err != nil {
		return err
	}
	for _, n := range w.neighbours {
		m.outcomes[n.process] = n.outcome
	}
	return nil
}

// screen returns the card of a process, unless it can be declined unasked.
func (m *module) screen(proc transports.Proc) (card, error) {
	switch {
	case proc.Index == m.config.Process:
		return card{}, errSelf
	case proc.Host != m.config.Host:
		return card{}, errOtherHost
	}
	return parseCard(proc.Cards)
}

func (w *wiring) connect(n *neighbour) (*peer, error) {
	open, calling := w.await, w.config.Process < n.process
	if calling {
		open = w.call
		if err := w.calling.Acquire(n.ctx, 1); err != nil {
			return nil, context.Cause(n.ctx)
		}
		defer w.calling.Release(1)
	}
	conn, err := open(n)
	if err != nil {
		return nil, err
	}
	p, err := w.attach(n.ctx, conn, calling, n.fifo, len(w.neighbours))
	if err != nil {
		return nil, err
	}
	w.start(p, n.process)
	return p, nil
}

func (w *wiring) call(n *neighbour) (*net.UnixConn, error) {
	conn, err := n.card.dial(n.ctx)
	if err != nil {
		return nil, err
	}
	return conn, dial.Handshake(n.ctx, conn, func() error {
		process, err := w.credentials.Dial(conn)
		if err == nil && process != n.process {
			return fmt.Errorf("process %d has answered in its place", process)
		}
		return err
	})
}

// await returns the neighbour's call. Meanwhile it keeps a silent connection to
// the neighbour, which fails if that is out of reach and ends if it has finished
// its wire-up without us. So there is no waiting for a call that will not come.
func (w *wiring) await(n *neighbour) (*net.UnixConn, error) {
	probe, err := n.card.dial(n.ctx)
	if err != nil {
		return nil, err
	}
	defer probe.Close() //nolint:errcheck // nothing was written
	hungUp := make(chan struct{})
	w.helpers.Go(func() {
		_, _ = probe.Read(make([]byte, 1))
		close(hungUp)
	})
	select {
	case conn := <-n.calls:
		return conn, nil
	case <-hungUp:
		return nil, errNoCall
	case <-n.ctx.Done():
		return nil, context.Cause(n.ctx)
	}
}

// accept passes calls on to await, and drops strangers, until the listener fails or is closed.
func (w *wiring) accept(ctx context.Context, listener *net.UnixListener) error {
	for {
		conn, err := listener.AcceptUnix()
		if err != nil {
			return err
		}
		w.helpers.Go(func() { w.answer(ctx, conn) })
	}
}

func (w *wiring) answer(ctx context.Context, conn *net.UnixConn) {
	var process int
	err := dial.Handshake(ctx, conn, func() (err error) {
		process, err = w.credentials.Accept(conn)
		return err
	})
	if n := w.neighbours[process]; err == nil && n != nil {
		select {
		case n.calls <- conn:
			return
		case <-n.ctx.Done():
		}
	}
	_ = conn.Close()
}

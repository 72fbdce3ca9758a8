//go:build linux

package shm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/abstract"
	"github.com/mpigo/mpigo/internal/dial"
	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/internal/liveness"
)

// Two processes connect when either first sends to the other. The lower one always makes the
// call that lasts, so both may begin at once. The higher one asks for that call by a connection
// of its own, which the lower keeps open until the call has arrived or failed. So nobody waits
// for a call that will not come.

var errNoCall = errors.New("the peer has not called back")

// lower reports whether this process is the lower of the pair.
func (p *peer) lower() bool { return p.module.config.Process < p.process }

// connect returns the pair's connection, past the handshake.
func (p *peer) connect() (*net.UnixConn, error) {
	if p.lower() {
		return p.call(p.ctx)
	}
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	refused := make(chan error, 1)
	p.module.goroutines.Go(func() { refused <- p.askForCall(ctx) })
	select {
	case conn := <-p.calls:
		cancel()
		<-refused // its descriptor is free for the peer's doorbell
		return conn, nil
	case err := <-refused:
		return nil, err
	}
}

func (p *peer) call(ctx context.Context) (*net.UnixConn, error) {
	m := p.module
	conn, err := p.name.Dial(ctx, m.config.Timeout)
	if err != nil {
		return nil, err
	}
	return conn, m.converse(ctx, conn, func(context.Context, *unix.Ucred) error {
		process, err := m.credentials().Dial(conn)
		if err == nil && process != p.process {
			return fmt.Errorf("process %d has answered in its place", process)
		}
		return err
	})
}

// askForCall returns why no call will come, unless ctx ends first.
func (p *peer) askForCall(ctx context.Context) error {
	conn, err := p.call(ctx)
	if err != nil {
		return err
	}
	return p.module.converse(ctx, conn, func(context.Context, *unix.Ucred) error {
		return cmp.Or(readVerdict(conn), errNoCall)
	})
}

// serve answers calls until the module is closed.
func (m *module) serve() {
	for {
		conn, err := abstract.Accept(m.ctx, m.listener, m.config.Timeout)
		if err != nil {
			if m.ctx.Err() == nil {
				m.fail(fmt.Errorf("cannot take a peer's call: %w", err))
			}
			return
		}
		m.goroutines.Go(func() { m.answer(conn) })
	}
}

// answer gives a call to the peer that it is from, or tells that peer why this side has failed.
func (m *module) answer(conn *net.UnixConn) {
	e, err := m.identify(conn)
	if err != nil {
		return
	}
	p := e.use()
	var calls chan *net.UnixConn
	hungUp := make(chan struct{})
	if p.lower() {
		p.start(nil)
		m.goroutines.Go(func() {
			_, _ = conn.Read(make([]byte, 1))
			close(hungUp)
		})
	} else if calls = p.calls; p.start(conn) {
		return
	}
	select {
	case calls <- conn:
		return
	case <-hungUp:
	case <-p.settled:
		if p.failure != nil {
			_ = writeVerdict(conn, p.failure) // the peer may have given up already
		}
	}
	_ = conn.Close()
}

// identify returns the endpoint to the process that has called, and hangs up on a stranger.
func (m *module) identify(conn *net.UnixConn) (e *endpoint, err error) {
	select {
	case <-m.wired:
	case <-m.ctx.Done():
		_ = conn.Close()
		return nil, errClosed
	}
	err = m.converse(m.ctx, conn, func(_ context.Context, owner *unix.Ucred) error {
		if !m.mayBePeer(owner) {
			return handshake.ErrStranger
		}
		process, err := m.credentials().Accept(conn)
		if e = m.outcomes[process].endpoint; err == nil && e == nil {
			return handshake.ErrStranger
		}
		return err
	})
	return e, err
}

// mayBePeer reports whether a caller gets a handshake. Other users' processes get none, so they
// cannot tie up descriptors. A peer that has changed its user is known by its process ID.
func (m *module) mayBePeer(caller *unix.Ucred) bool {
	if m.users[caller.Uid] || int(caller.Uid) == os.Geteuid() {
		return true
	}
	for _, o := range m.outcomes {
		if o.endpoint != nil && o.endpoint.pid == caller.Pid {
			return true
		}
	}
	return false
}

// credentials are for use within converse, which has the timeout.
func (m *module) credentials() handshake.Credentials {
	return handshake.Credentials{Secret: m.config.Secret, Purpose: "shm", Index: m.config.Process, Timeout: math.MaxInt64}
}

// converse calls exchange, which reads and writes conn, and cuts it short if ctx ends or the
// process at the other end falls silent. That process's ranks may be computing, and it is then
// waited for however long it takes. After any error conn is closed.
func (m *module) converse(ctx context.Context, conn *net.UnixConn, exchange func(context.Context, *unix.Ucred) error) error {
	owner, err := abstract.Owner(conn)
	if err != nil {
		_ = conn.Close()
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	m.goroutines.Go(func() {
		detector := liveness.Detector{CPU: liveness.CPUClock{PID: int(owner.Pid)}}
		for silent := false; !silent; silent = detector.Tick(false) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(m.beat()):
			}
		}
		cancel(m.silence())
	})
	return dial.Handshake(ctx, conn, func() error { return exchange(ctx, owner) })
}

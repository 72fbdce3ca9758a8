//go:build linux

package shm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/transports"
)

var errClosed = errors.New("shm: the module is closed")

// A module is one process's end of the transport.
type module struct {
	table    atomic.Pointer[peerTable] // replaced under liveMu, never changed
	control  *controlPage
	polled   atomic.Bool // since the background goroutine last looked
	bell     doorbell    // our own
	_        [2 * cacheLine]byte
	watchers atomic.Int64
	reader   reader
	aged     time.Time // the last tick; belongs to the background goroutine

	config         transports.Config
	singleCopy     bool
	card           card
	listener       *net.UnixListener
	segment        segment
	reserve        reserve
	controlMapping mapping
	rings          *os.File // the eventfd of bell, for the netpoller

	offerMu sync.Mutex // held while a peer's offer is read and mapped

	liveMu sync.Mutex
	live   atomic.Pointer[[]*peer] // those in table; replaced likewise

	ctx        context.Context // ends with Close
	cancel     context.CancelCauseFunc
	goroutines sync.WaitGroup

	mu       sync.Mutex      // held throughout AddProcs and Close
	wired    chan struct{}   // closed by the first AddProcs, after which these never change
	outcomes map[int]outcome // by process
	senders  int             // how many of those are endpoints
	users    map[uint32]bool // whose calls are answered
}

func open(config transports.Config, singleCopy bool) (_ transports.Module, err error) {
	m := &module{config: config, singleCopy: singleCopy, card: newCard(), wired: make(chan struct{}), users: make(map[uint32]bool)}
	var undo []func()
	defer func() {
		if err != nil {
			for _, f := range undo {
				f()
			}
		}
	}()
	m.segment, err = newSegment()
	if err != nil {
		return nil, err
	}
	undo = append(undo, m.segment.Close)
	m.controlMapping, err = m.segment.mapControlPage()
	if err != nil {
		return nil, err
	}
	undo = append(undo, m.controlMapping.unmap)
	m.bell.fd, err = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	undo = append(undo, m.bell.close)
	rings, err := unix.FcntlInt(uintptr(m.bell.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("fcntl", err)
	}
	m.rings = os.NewFile(uintptr(rings), "doorbell")
	undo = append(undo, func() { _ = m.rings.Close() })
	m.listener, err = net.ListenUnix("unix", m.card.name.Address())
	if err != nil {
		return nil, err
	}
	undo = append(undo, func() { _ = m.listener.Close() })
	if m.card.refusal = m.prepare(); fault.OutOfDescriptors(m.card.refusal) {
		return nil, m.card.refusal
	}

	yama.hold()
	m.control = m.controlMapping.controlPage()
	m.bell.armed = &m.control.armed
	m.setLive(nil)
	m.ctx, m.cancel = context.WithCancelCause(context.Background())
	m.enableTransfers()
	m.goroutines.Go(m.background)
	m.goroutines.Go(m.serve)
	return m, nil
}

// prepare returns why no peer could be attached. Peers go by the card, so that must show now. It
// is no error of opening, because the parameter "transports" may name shm along with another.
func (m *module) prepare() error {
	if err := m.try(context.Background(), m.card.name); err != nil {
		return err
	}
	err := m.segment.seal(m.config.Processes - 1)
	if err == nil {
		err = m.reserve.hold(m.config.Processes - 1)
	}
	if err != nil {
		return fmt.Errorf("no memory to share: %w", err)
	}
	return nil
}

// Info implements transports.Module.
func (m *module) Info() transports.Info {
	return transports.Info{Exclusivity: transports.ExclusivityShm, Latency: 1, Bandwidth: 40000, EagerLimit: m.eagerLimit()}
}

// eagerLimit is what the FIFOs would take if the whole job were on this host.
func (m *module) eagerLimit() int { return int(geometryFor(m.config.Processes - 1).frameSize) }

// Card implements transports.Module.
func (m *module) Card() []byte { return m.card.marshal() }

// add has polls visit an attached peer.
func (m *module) add(p *peer) {
	m.liveMu.Lock()
	m.setLive(append(slices.Clone(*m.live.Load()), p))
	m.liveMu.Unlock()
	m.bell.wake() // the peer may have sent, and rung, already
}

func (m *module) remove(p *peer) {
	m.liveMu.Lock()
	defer m.liveMu.Unlock()
	m.setLive(slices.DeleteFunc(slices.Clone(*m.live.Load()), func(q *peer) bool { return q == p }))
	p.localBit.clear()
}

func (m *module) setLive(live []*peer) {
	var table peerTable
	for _, p := range live {
		for len(table) <= p.fifo/wordBits {
			table = append(table, [wordBits]*peer{})
		}
		table[p.fifo/wordBits][p.fifo%wordBits] = p
	}
	m.table.Store(&table)
	m.live.Store(&live)
}

// DelProcs implements transports.Module.
func (m *module) DelProcs(endpoints []transports.Endpoint) {
	for _, e := range endpoints {
		if p := e.(*endpoint).release(errReleased); p != nil {
			<-p.ended
		}
	}
}

// Close implements transports.Module.
func (m *module) Close() error {
	m.cancel(errClosed)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.controlMapping == nil {
		return nil
	}
	_ = m.listener.Close() // nothing is lost with a listener
	for _, o := range m.outcomes {
		if o.endpoint != nil {
			o.endpoint.release(errClosed)
		}
	}
	err := m.rings.Close()
	m.goroutines.Wait()
	m.bell.close()
	m.segment.Close()
	m.reserve.keep(0)
	m.controlMapping.retire(m)
	m.controlMapping = nil
	yama.release()
	return err
}

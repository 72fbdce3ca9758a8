//go:build verbs && linux && cgo

package verbs

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/fabric"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

var (
	errClosed   = errors.New("the module is closed")
	errReleased = errors.New("the endpoint is released")
)

// maxReads is the most RDMA reads that a queue pair has on the wire in each
// direction. The device holds later ones back.
const maxReads = 16

// A module is the transport on one port.
type module struct {
	adapter
	config transports.Config
	port   port
	cards  []card // of all the process's modules
	index  int    // of this one

	exposed exposures

	polled      atomic.Bool // since the background goroutine last looked
	watchers    atomic.Int64
	watched     chan struct{} // ends the background goroutine's sleep
	datagramOut chan struct{} // full while that buffer is in use

	// Whoever holds draining takes completions and calls the inboxes. It comes
	// before mu.
	draining sync.Mutex
	batch    [16]ibv.Completion
	halted   atomic.Bool // the completion queue is broken or gone; stored under draining

	// mu also guards the endpoints. It is never held during a call to the runtime,
	// nor while memory is registered or a queue pair is set up.
	mu        sync.Mutex
	err       error             // why no peer is reached any more
	endpoints map[int]*endpoint // by process
	byQP      map[uint32]*endpoint
	free      []int            // send buffers
	starved   queue[*endpoint] // those that wait for one
	copied    []*stream        // those to finish once mu is released

	users   sync.WaitGroup // endpoints' goroutines, and streams and transfers that are not done
	servers sync.WaitGroup // the module's own goroutines
	closing sync.Once
}

var (
	_ transports.Poller = (*module)(nil)
	_ fabric.Module     = (*module)(nil)
)

func (t Transport) open(config transports.Config) ([]transports.Module, error) {
	ports, err := t.choose(thisHost)
	if err != nil {
		return nil, err
	}
	return openPorts(config, ports)
}

// openPorts leaves out the ports that fail, unless all do.
func openPorts(config transports.Config, ports []port) ([]transports.Module, error) {
	if len(config.Secret) == 0 || config.Timeout < liveness.Ticks {
		return nil, errors.New("the job needs a secret and a timeout")
	}
	var modules []transports.Module
	var failures reasons
	cards := make([]card, 0, len(ports))
	for _, p := range ports {
		m := newModule(config, p)
		if err := m.open(p); err != nil {
			failures.add(p, errors.Join(err, m.close(nil, nil)))
			continue
		}
		m.index = len(modules)
		modules, cards = append(modules, m), append(cards, m.newCard())
	}
	if len(modules) == 0 {
		return nil, failures.err()
	}
	for _, opened := range modules {
		m := opened.(*module)
		m.cards = cards
		m.servers.Go(m.background)
		m.servers.Go(m.awaitFaults)
	}
	return modules, nil
}

func newModule(config transports.Config, p port) *module {
	m := &module{
		config: config, port: p, watched: make(chan struct{}, 1), datagramOut: make(chan struct{}, 1),
		endpoints: make(map[int]*endpoint), byQP: make(map[uint32]*endpoint),
		exposed: exposures{open: make(map[*ibv.Region]struct{})},
	}
	for id := firstSend; id < firstDatagram; id++ {
		m.free = append(m.free, id)
	}
	return m
}

func (m *module) newCard() card {
	p := &m.port
	c := card{
		Method: datagramMethod, Ethernet: p.Ethernet, NeedsGRH: p.NeedsGRH,
		LID: p.LID, GID: p.gid.Addr().As16(), SubnetBits: uint8(p.gid.Bits()),
		MTU: p.MTU, MaxMessage: p.MaxMessage, ReadsIn: uint8(min(p.ReadsIn, maxReads)), QP: m.datagrams.Number(),
	}
	_, _ = rand.Read(c.Nonce[:]) // it never fails
	return c
}

func (m *module) card() *card { return &m.cards[m.index] }

// Info implements transports.Module.
func (m *module) Info() transports.Info {
	return transports.Info{
		Device: m.port.String(), Exclusivity: transports.ExclusivityVerbs, Latency: 2, Bandwidth: m.port.rate(), EagerLimit: eagerLimit,
	}
}

// Card implements transports.Module.
func (m *module) Card() []byte { return m.card().marshal() }

// Port implements fabric.Module.
func (m *module) Port() fabric.Port {
	return fabric.Port{
		Number: m.port.Number, LID: m.port.LID, Subnet: m.card().subnetID(), MTU: m.port.MTU,
		Methods: []fabric.Method{{ID: datagramMethod, Priority: 1, Blob: m.Card()}},
	}
}

// AddProcs implements transports.Module. It sends nothing.
func (m *module) AddProcs(_ context.Context, peers []transports.Proc) (transports.Reach, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err != nil {
		return transports.Reach{}, m.err
	}
	reach := transports.NewReach(len(peers))
	for i, peer := range peers {
		if e, err := m.add(peer); err != nil {
			reach.Decline(i, err)
		} else {
			reach.Accept(i, e)
		}
	}
	return reach, nil
}

func (m *module) add(peer transports.Proc) (*endpoint, error) {
	if peer.Index == m.config.Process {
		return nil, errors.New("it is this process")
	}
	if e := m.endpoints[peer.Index]; e != nil {
		return e, e.err
	}
	theirs, err := parseCards(peer.Cards)
	if err != nil {
		return nil, err
	}
	e := &endpoint{module: m, process: peer.Index}
	e.peer, err = partner(m.cards, m.index, theirs)
	if err != nil {
		return nil, err
	}
	m.endpoints[peer.Index] = e
	return e, nil
}

// DelProcs implements transports.Module.
func (m *module) DelProcs(endpoints []transports.Endpoint) {
	var ending []chan struct{}
	m.mu.Lock()
	for _, released := range endpoints {
		e := released.(*endpoint)
		e.stop(errReleased)
		if e.connection != nil {
			ending = append(ending, e.ended)
		}
	}
	m.mu.Unlock()
	for _, ended := range ending {
		<-ended
	}
}

// fail gives up every peer.
func (m *module) fail(cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err == nil {
		m.err = cause
	}
	for _, e := range m.endpoints {
		e.stop(cause)
	}
}

// Close implements transports.Module.
func (m *module) Close() (err error) {
	m.closing.Do(func() {
		m.fail(errClosed)
		m.users.Wait()
		m.claimDatagram(disconnectTimeout, nil) // so the last disconnect notice has left

		m.draining.Lock()
		m.halted.Store(true)
		m.draining.Unlock()
		m.cq.Interrupt()
		m.device.Interrupt()
		m.servers.Wait()

		var queuePairs, addresses []io.Closer
		for _, e := range m.byQP {
			queuePairs = append(queuePairs, e.qp)
			if e.address != nil {
				addresses = append(addresses, e.address)
			}
		}
		err = errors.Join(m.exposed.close(), m.close(queuePairs, addresses))
	})
	return err
}

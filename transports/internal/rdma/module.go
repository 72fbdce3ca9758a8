package rdma

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mpigo/mpigo/transports"
)

var (
	errClosed   = errors.New("the module is closed")
	errReleased = errors.New("the endpoint is released")
)

// A Module is a transport on one port.
type Module struct {
	transport string
	config    transports.Config
	port      Port
	described Description
	cards     []card // of all the process's modules
	index     int    // of this one
	greetings *region
	hurried   chan struct{} // closed by Hurry

	exposed exposures
	progress

	// mu also guards the endpoints. It is never held during a call to the runtime,
	// nor while memory is registered or a link is set up.
	mu        sync.Mutex
	err       error             // why no peer is reached any more
	closed    bool              // so nothing is added to users
	endpoints map[int]*endpoint // by process
	buffers   pool
	receives  receives
	sends     sends
	copied    *stream // the first of those to release once mu is
	streams   freeList[stream]
	transfers freeList[transfer]

	users   sync.WaitGroup // endpoints' goroutines, and calls, streams and transfers that are not done
	server  sync.WaitGroup // the background goroutine
	closing sync.Once
}

var _ transports.Poller = (*Module)(nil)

func newModule(transport string, config transports.Config, port Port) *Module {
	m := &Module{transport: transport, config: config, port: port, hurried: make(chan struct{}), endpoints: make(map[int]*endpoint)}
	m.watched = make(chan struct{}, 1)
	m.sends.retry = time.AfterFunc(time.Hour, func() { m.sweep() })
	m.sends.retry.Stop()
	return m
}

// open must be followed by release even if it fails.
func (m *Module) open() (err error) {
	processes := m.config.Processes
	setup := Setup{Owner: m, Processes: processes, Requests: mostSends(processes), Receives: mostReceives(processes)}
	setup.IDs = processes + wholeSlabs(setup.Requests+setup.Receives)
	m.described, err = m.port.Open(setup)
	if err != nil {
		return err
	}
	m.buffers.firstID = processes
	m.greetings, err = m.registerBuffers(processes * greetingSlot)
	if err == nil {
		err = m.addSends(firstSends)
	}
	if err == nil && m.described.SharedQueue {
		_, err = m.addReceives(nil, sharedFloor)
	}
	return err
}

func (m *Module) card() *card { return &m.cards[m.index] }

// Provided returns the port that the module runs on.
func (m *Module) Provided() Port { return m.port }

// Info implements transports.Module.
func (m *Module) Info() transports.Info {
	d := &m.described
	return transports.Info{Device: m.port.String(), Exclusivity: d.Exclusivity, Latency: d.Latency, Bandwidth: d.Bandwidth, EagerLimit: eagerLimit}
}

// Card implements transports.Module.
func (m *Module) Card() []byte { return m.card().marshal() }

// AddProcs implements transports.Module. It sends nothing.
func (m *Module) AddProcs(_ context.Context, peers []transports.Proc) (transports.Reach, error) {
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

func (m *Module) add(peer transports.Proc) (*endpoint, error) {
	if peer.Index == m.config.Process {
		return nil, errors.New("it is this process")
	}
	if e := m.endpoints[peer.Index]; e != nil {
		return e, nil
	}
	theirs, err := parseCards(peer.Cards)
	if err != nil {
		return nil, err
	}
	e := &endpoint{module: m, process: peer.Index}
	e.card, err = partner(m.cards, m.index, theirs, m.described.Network)
	if err != nil {
		return nil, err
	}
	m.endpoints[peer.Index] = e
	return e, nil
}

// DelProcs implements transports.Module.
func (m *Module) DelProcs(endpoints []transports.Endpoint) {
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

// Fail implements Owner.
func (m *Module) Fail(cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stop(cause)
}

func (m *Module) stop(cause error) {
	if m.err == nil {
		m.err = cause
	}
	for _, e := range m.endpoints {
		e.stop(cause)
	}
}

// Close implements transports.Module.
func (m *Module) Close() (err error) {
	m.closing.Do(func() {
		m.mu.Lock()
		m.closed = true
		m.stop(errClosed)
		m.mu.Unlock()
		m.users.Wait()
		m.halt()
		err = m.release()
	})
	return err
}

// release closes the port and all that was made of it.
func (m *Module) release() error {
	var errs []error
	for _, e := range m.endpoints {
		if e.connection != nil && e.link != nil {
			errs = append(errs, e.link.Close())
		}
	}
	return errors.Join(append(errs, m.exposed.close(), m.buffers.close(), m.greetings.release(), m.port.Close())...)
}

package inet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports"
)

// A module is the transport on one interface.
type module struct {
	*instance
	index     int // in the instance
	info      transports.Info
	engine    engine
	listeners []net.Listener
	reserve   reserve
	runs      openRuns
	ctx       context.Context // ends with Close
	cancel    context.CancelFunc
	// goroutines grows only from within, or by an endpoint that has not ended.
	goroutines sync.WaitGroup
	closing    sync.Once

	mu        sync.Mutex
	endpoints map[int]*endpoint // by process; nil after Close
}

// A pollingModule is a module whose engine ranks can drive.
type pollingModule struct {
	*module
	poller
}

type poller interface {
	transports.Poller
	extension.AssistedPoller
}

var (
	errSelf     = errors.New("the peer is this process")
	errUnpaired = errors.New("the peer is reached by other interfaces")
)

func (m *module) closed() error { return fmt.Errorf("the %v module is closed", m.protocol) }

func (m *module) start() {
	for _, listener := range m.listeners {
		m.goroutines.Go(func() { m.serve(listener) })
	}
	m.goroutines.Go(m.keepTime)
}

func (m *module) Info() transports.Info { return m.info }

func (m *module) Card() []byte { return m.cards[m.index].marshal() }

// AddProcs only computes: nothing is dialled before it is used.
func (m *module) AddProcs(_ context.Context, peers []transports.Proc) (transports.Reach, error) {
	reach := transports.NewReach(len(peers))
	for i, peer := range peers {
		r, err := m.railTo(peer)
		if err != nil {
			reach.Decline(i, err)
			continue
		}
		e, err := m.endpoint(peer.Index)
		if err != nil {
			return transports.Reach{}, err
		}
		e.setRail(r)
		reach.Accept(i, e)
	}
	return reach, nil
}

func (m *module) railTo(peer transports.Proc) (rail, error) {
	if peer.Index == m.Process {
		return rail{}, errSelf
	}
	if len(peer.Cards) == 0 {
		return rail{}, fmt.Errorf("the peer has no %v", m.protocol)
	}
	cards, err := unmarshalCards(peer.Cards)
	if err != nil {
		return rail{}, err
	}
	rails := pair(m.cards, cards, m.Process < peer.Index)
	if len(rails) == 0 {
		return rail{}, fmt.Errorf("no address in %v can reach one in %v", addrs(m.cards), addrs(cards))
	}
	if i := slices.IndexFunc(rails, func(r rail) bool { return r.local == m.index }); i >= 0 {
		return rails[i], nil
	}
	return rail{}, errUnpaired
}

// endpoint returns the one endpoint for a process, which may connect before
// AddProcs has been called here.
func (m *module) endpoint(process int) (*endpoint, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.endpoints == nil {
		return nil, m.closed()
	}
	if m.endpoints[process] == nil {
		m.endpoints[process] = newEndpoint(m, process)
	}
	return m.endpoints[process], nil
}

func (m *module) DelProcs(endpoints []transports.Endpoint) {
	cause := fmt.Errorf("the %v endpoint is released", m.protocol)
	for _, released := range endpoints {
		e := released.(*endpoint)
		e.end(cause, false)
		m.mu.Lock()
		delete(m.endpoints, e.peer)
		m.mu.Unlock()
	}
}

func (m *module) Close() error {
	m.closing.Do(func() {
		m.mu.Lock()
		endpoints := m.endpoints
		m.endpoints = nil
		m.mu.Unlock()
		for _, e := range endpoints {
			e.end(m.closed(), false)
		}
		m.cancel()
		for _, listener := range m.listeners {
			_ = listener.Close() // nothing is lost with a listener
		}
		m.goroutines.Wait()
		m.reserve.close()
		m.engine.close()
	})
	return nil
}

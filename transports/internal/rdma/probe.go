package rdma

import (
	"context"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports"
)

var _ extension.ProbedModule = (*Module)(nil)

// Rail implements extension.ProbedModule.
func (m *Module) Rail() string {
	if ahead := len(m.card().on(m.cards[:m.index])); ahead > 0 {
		return fmt.Sprintf("rail %d of %s", ahead+1, m.described.Network)
	}
	return m.described.Network
}

// Probe implements extension.ProbedModule. The probes of a rail form a ring through all its ports,
// so they also find a fabric that is in two parts. Each fills a buffer, to find an MTU that is too small.
func (m *Module) Probe(ctx context.Context, peers []transports.Proc) (process int, err error) {
	reach, err := m.AddProcs(ctx, peers)
	own := m.config.Process
	if err != nil {
		return own, err
	}
	ring := slices.Concat(reach.Endpoints[own:], reach.Endpoints[:own])
	i := slices.IndexFunc(ring, func(e transports.Endpoint) bool { return e != nil })
	if i < 0 {
		return own, nil
	}
	next := ring[i].(*endpoint)
	return next.process, next.probe(ctx)
}

// probe returns once the peer has answered.
func (e *endpoint) probe(ctx context.Context) error {
	m := e.module
	m.mu.Lock()
	err := e.start()
	if err == nil {
		e.sendProbe()
	}
	m.mu.Unlock()
	if err != nil {
		return err
	}
	patience := m.config.Timeout / 3
	ctx, cancel := liveness.WithTimeout(ctx, patience, fmt.Errorf("%s %v: no answer within %v", m.transport, m.port, patience))
	defer cancel()
	select {
	case <-e.probed:
		return nil
	case <-e.stopped:
		return e.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// sendProbe is called with mu.
func (e *endpoint) sendProbe() {
	if !e.probing {
		e.probing = true
		e.send(message{kind: probe, payload: make([]byte, eagerLimit)})
	}
}

// receiveProbe is called with draining.
func (e *endpoint) receiveProbe() {
	e.module.mu.Lock()
	e.sendProbe()
	e.module.mu.Unlock()
	select {
	case <-e.probed:
	default:
		close(e.probed)
	}
}

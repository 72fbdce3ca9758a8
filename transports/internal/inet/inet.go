package inet

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/ports"
	"github.com/mpigo/mpigo/transports"
)

// Transport is a protocol over IPv4 and IPv6.
type Transport struct {
	Protocol Protocol
	// Include, unless empty, names the only interfaces to use, and Exclude those
	// to leave out. An entry is an interface's name or a CIDR block. A block in
	// Include replaces the mask of the addresses in it.
	Include, Exclude []string
	Ports            ports.Range // on which to listen
}

// Name returns the protocol's.
func (t Transport) Name() string { return t.Protocol.Name }

// Open returns a module for each interface.
func (t Transport) Open(config transports.Config) ([]transports.Module, error) {
	all, err := systemDevices()
	if err != nil {
		return nil, err
	}
	chosen, err := t.choose(all, config.OneMachine)
	if err != nil {
		return nil, err
	}
	return t.open(config, locate(all), chosen, newEngine)
}

// An instance is what the modules of one process share. It does not change once
// they are open.
type instance struct {
	transports.Config
	protocol    Protocol
	credentials handshake.Credentials
	modules     []*module
	cards       []card // of the modules
}

// open makes a module of each device that has an address to listen on.
func (t Transport) open(config transports.Config, here place, devices []device, newEngine func() (engine, error)) ([]transports.Module, error) {
	if len(config.Secret) == 0 || config.Timeout < liveness.Ticks {
		return nil, errors.New("the job needs a secret and a timeout")
	}
	s := &instance{Config: config, protocol: t.Protocol, credentials: handshake.Credentials{
		Secret: config.Secret, Purpose: t.Name(), Index: config.Process, Timeout: config.Timeout, Encryption: config.Encryption,
	}}
	var failures []error
	for _, d := range devices {
		if err := s.add(d, here, t.Ports, newEngine); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", d.name, err))
		}
	}
	if err := errors.Join(failures...); len(s.modules) == 0 || fault.OutOfDescriptors(err) {
		for _, m := range s.modules {
			_ = m.Close() // it never fails
		}
		return nil, err
	}
	modules := make([]transports.Module, len(s.modules))
	for i, m := range s.modules {
		m.start()
		modules[i] = m
		if p, can := m.engine.(poller); can {
			modules[i] = pollingModule{m, p}
		}
	}
	return modules, nil
}

// add leaves out the addresses that cannot be bound, such as tentative IPv6 ones.
func (s *instance) add(d device, here place, within ports.Range, newEngine func() (engine, error)) error {
	engine, err := newEngine()
	if err != nil {
		return err
	}
	m := &module{instance: s, index: len(s.modules), info: d.info(), engine: engine, endpoints: make(map[int]*endpoint)}
	c := card{place: here}
	var failures []error
	for _, prefix := range d.prefixes {
		listener, port, err := s.protocol.listen(prefix.Addr(), within)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		m.listeners = append(m.listeners, listener)
		c.addresses = append(c.addresses, address{netip.AddrPortFrom(prefix.Addr(), port), prefix.Bits()})
	}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	err = errors.Join(append(failures, m.reserve.open())...)
	if len(m.listeners) == 0 || fault.OutOfDescriptors(err) {
		_ = m.Close() // it never fails
		return err
	}
	s.modules, s.cards = append(s.modules, m), append(s.cards, c)
	return nil
}

// Package ofi is the transport over libfabric's reliable datagram endpoints, and a provider for
// package rdma. It needs Linux, cgo, libfabric and the build tag "ofi"; in any other build it
// only says so.
//
// It chooses one of libfabric's providers (choose.go), and has an endpoint in each of its domains
// (port.go). A link is an entry of the address vector (link.go). Such an endpoint neither says who
// has sent a message nor completes messages in order, so each has a prefix for that (prefix.go).
//
// The package is part of the engine and carries no promise of compatibility:
// programs select it by its name, "ofi", and do not import it.
package ofi

import "github.com/mpigo/mpigo/transports"

// Transport is RDMA through libfabric.
type Transport struct {
	// Provider, unless empty, is the only one to use, such as "efa" or "tcp;ofi_rxm".
	Provider string
	// Domains, unless empty, names the only ones to use.
	Domains []string
	// Software allows a provider with no hardware behind it.
	Software bool
}

// Name returns "ofi".
func (Transport) Name() string { return "ofi" }

// Open returns a module for each domain.
func (t Transport) Open(config transports.Config) ([]transports.Module, error) { return t.open(config) }

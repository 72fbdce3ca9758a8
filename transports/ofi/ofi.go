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

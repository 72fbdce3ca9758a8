package udapl

import "github.com/mpigo/mpigo/transports"

// Transport is RDMA through uDAPL.
type Transport struct {
	// Include, unless empty, holds the names of the only adapters to use, or CIDR blocks with
	// their addresses. A block replaces the mask of the addresses in it.
	Include []string
}

// Name returns "udapl".
func (Transport) Name() string { return "udapl" }

// Open returns a module for each interface adapter.
func (t Transport) Open(config transports.Config) ([]transports.Module, error) { return t.open(config) }

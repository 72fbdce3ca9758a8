// Package udapl is the transport over uDAPL 2.0, and a provider for package rdma. It needs Linux,
// cgo, libdat2 and the build tag "udapl"; in any other build it only says so.
//
// It opens the interface adapters of the DAT registry (open.go), each of which has a service point
// and one dispatcher for all transfers (port.go). A link is an endpoint (link.go).
//
// The package is part of the engine and carries no promise of compatibility:
// programs select it by its name, "udapl", and do not import it.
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

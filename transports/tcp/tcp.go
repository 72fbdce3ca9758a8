// Package tcp is the transport between processes that share a network.
//
// The package is part of the engine and carries no promise of compatibility:
// programs select it by its name, "tcp", and do not import it.
package tcp

import (
	"errors"

	"github.com/mpigo/mpigo/transports"
)

// Transport is TCP, over IPv4 and IPv6.
type Transport struct {
	// Include, unless empty, names the only interfaces to use, and Exclude those
	// to leave out. An entry is an interface's name or a CIDR block.
	Include, Exclude []string
}

// Name returns "tcp".
func (Transport) Name() string { return "tcp" }

// Open returns a module for each interface.
func (Transport) Open(transports.Config) ([]transports.Module, error) {
	return nil, errors.ErrUnsupported
}

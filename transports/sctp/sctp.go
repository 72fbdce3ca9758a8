package sctp

import (
	"github.com/mpigo/mpigo/internal/ports"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/internal/inet"
)

const name = "sctp"

// Transport is SCTP, over IPv4 and IPv6. Its fields are those of TCP's.
type Transport struct {
	Include, Exclude []string
	Ports            ports.Range
}

// Name returns "sctp".
func (Transport) Name() string { return name }

// Open returns a module for each interface.
func (t Transport) Open(config transports.Config) ([]transports.Module, error) {
	protocol, err := probe()
	if err != nil {
		return nil, err
	}
	return inet.Transport{Protocol: protocol, Include: t.Include, Exclude: t.Exclude, Ports: t.Ports}.Open(config)
}

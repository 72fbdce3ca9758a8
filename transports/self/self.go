// Package self is the transport between the ranks of one process. Its one endpoint is the
// process's own inbox. The engine takes that route by posting straight to the receiver's mailbox.
//
// The package is part of the engine and carries no promise of compatibility.
package self

import (
	"context"
	"errors"
	"math"

	"github.com/mpigo/mpigo/transports"
)

// Transport reaches the process that opens it.
type Transport struct{}

// Name returns "self".
func (Transport) Name() string { return "self" }

// Open returns the one module.
func (Transport) Open(config transports.Config) ([]transports.Module, error) {
	return []transports.Module{&module{process: config.Process, sink: config.Sink}}, nil
}

type module struct {
	process int
	sink    transports.Sink
}

var errOtherProcess = errors.New("the peer is another process")

func (*module) Info() transports.Info {
	return transports.Info{Exclusivity: transports.ExclusivitySelf, EagerLimit: math.MaxInt32}
}

func (*module) Card() []byte { return nil }

func (m *module) AddProcs(_ context.Context, peers []transports.Proc) (transports.Reach, error) {
	reach := transports.NewReach(len(peers))
	for i, peer := range peers {
		if peer.Index == m.process {
			reach.Accept(i, m.sink.From(m.process))
		} else {
			reach.Decline(i, errOtherProcess)
		}
	}
	return reach, nil
}

func (*module) DelProcs([]transports.Endpoint) {}

func (*module) Close() error { return nil }

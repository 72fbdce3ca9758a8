// Package verbs is the transport over InfiniBand and RoCE v2. It needs Linux, cgo,
// libibverbs and the build tag "verbs"; in any other build it only says so.
//
// A process has a module for each active port (port.go), and the cards alone
// decide which modules of two processes form rails (card.go). An endpoint is one
// end of a rail. On first use it gets a reliable connected queue pair, whose
// details travel in signed datagrams (connect.go, datagram.go). Frames are copied
// through registered buffers (send.go, receive.go). A stream is read by its
// receiver straight from the sender's memory (stream.go, placement.go). A window's
// memory stays registered (exposure.go), and peers write and read it without its
// process's help (transfer.go). Waiting ranks, or else one goroutine, take the
// completions (progress.go).
//
// The package is part of the engine and carries no promise of compatibility:
// programs select it by its name, "verbs", and do not import it.
package verbs

import "github.com/mpigo/mpigo/transports"

// Transport is RDMA through libibverbs.
type Transport struct {
	// Devices, unless empty, names the only ports to use. An entry is a device,
	// such as "mlx5_0", or one of its ports, such as "mlx5_0:1".
	Devices []string
	// GIDIndex, unless nil, is the entry of each port's GID table to use.
	GIDIndex *uint8
}

// Name returns "verbs".
func (Transport) Name() string { return "verbs" }

// Open returns a module for each active port.
func (t Transport) Open(config transports.Config) ([]transports.Module, error) { return t.open(config) }

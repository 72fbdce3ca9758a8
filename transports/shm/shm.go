package shm

import "github.com/mpigo/mpigo/transports"

// Transport is shared memory, on Linux.
type Transport struct {
	// SingleCopy lets this process and its peers copy large messages straight
	// between their memories, with process_vm_readv and process_vm_writev,
	// where the system allows it.
	SingleCopy bool
}

// Name returns "shm".
func (Transport) Name() string { return "shm" }

// Open returns the process's one module.
func (t Transport) Open(config transports.Config) ([]transports.Module, error) {
	m, err := open(config, t.SingleCopy)
	if err != nil {
		return nil, err
	}
	return []transports.Module{m}, nil
}

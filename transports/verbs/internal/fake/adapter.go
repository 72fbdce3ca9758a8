package fake

import (
	"os"
	"sync"
	"syscall"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

// An adapter implements device.Device.
type adapter struct {
	*Host
	attributes device.Attributes
	queues     device.Queues
	regions    map[uint64]*region
	objects    int // that are open, but for regions

	completions []completion
	armed       bool
	shared      receiveQueue
	datagrams   *queuePair

	event, interrupted chan struct{}
	interrupting       sync.Once
}

type completion struct {
	device.Completion
	of     *queuePair
	places int // of its send queue, which are free once it is polled
}

func (a *adapter) Query() (device.Attributes, error) { return a.attributes, nil }

func (a *adapter) port() *device.Port { return &a.attributes.Ports[a.queues.Port-1] }

type region struct {
	of     *adapter
	key    uint64
	bytes  []byte // nil for all memory
	access device.Access
	locked int
}

func (a *adapter) Register(b []byte, access device.Access) (rdma.Region, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r := &region{of: a, key: uint64(a.number()), bytes: b, access: access}
	switch {
	case access&device.OnDemand == 0:
		r.locked = len(b)
	case a.attributes.Paging == device.NoPaging || b == nil && a.attributes.Paging != device.ImplicitPaging:
		return rdma.Region{}, a.violate("the device cannot page that region in")
	case b == nil && access&(device.RemoteRead|device.RemoteWrite) != 0:
		return rdma.Region{}, a.violate("all memory is open to peers")
	case b == nil && access&device.Relaxed != 0 && a.Strict:
		return rdma.Region{}, os.NewSyscallError("ibv_reg_mr", syscall.EOPNOTSUPP)
	}
	if a.MaxLocked > 0 && a.locked+r.locked > a.MaxLocked {
		return rdma.Region{}, os.NewSyscallError("ibv_reg_mr", syscall.ENOMEM)
	}
	a.locked += r.locked
	a.regions[r.key] = r
	return rdma.Region{Key: r.key, Remote: rdma.Remote{Address: uint64(memory.Address(b)), Key: r.key}, Closer: r}, nil
}

func (r *region) Close() error {
	a := r.of
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.regions[r.key] == nil {
		return a.violate("a region is closed twice")
	}
	delete(a.regions, r.key)
	a.locked -= r.locked
	return nil
}

// find returns the bytes at a place, if its key allows the access.
func (a *adapter) find(at rdma.Remote, size int, access device.Access) ([]byte, bool) {
	r := a.regions[at.Key]
	if r == nil || r.access&access != access {
		return nil, false
	}
	offset := at.Address - uint64(memory.Address(r.bytes))
	if offset > uint64(len(r.bytes)) || size > len(r.bytes[offset:]) {
		return nil, r.bytes == nil
	}
	return r.bytes[offset:][:size], true
}

func (a *adapter) allows(s rdma.Span, access device.Access) bool {
	_, ok := a.find(rdma.Remote{Address: uint64(memory.Address(s.Bytes)), Key: s.Key}, len(s.Bytes), access)
	return ok
}

func (a *adapter) CreateQueues(q device.Queues) (uint32, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if q.Completions > a.attributes.Completions || q.SharedReceives > a.attributes.SharedReceives {
		return 0, a.violate("the device has no queues as long as %+v", q)
	}
	a.queues, a.shared.depth = q, q.SharedReceives
	a.datagrams = a.newPair(q.DatagramSends, q.DatagramReceives)
	return a.datagrams.number, nil
}

func (a *adapter) ReceiveShared(id uint64, into rdma.Span) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.shared.post(a, id, into)
}

func (a *adapter) ReceiveDatagram(id uint64, into rdma.Span) error {
	return a.datagrams.Receive(id, into)
}

func (a *adapter) complete(c completion) {
	if len(a.completions) == a.queues.Completions {
		_ = a.violate("the completion queue overflows")
	}
	c.QP = c.of.number
	a.completions = append(a.completions, c)
	if a.armed {
		a.armed = false
		select {
		case a.event <- struct{}{}:
		default:
		}
	}
}

func (a *adapter) Poll(batch []device.Completion) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	n := min(len(batch), len(a.completions))
	for i, c := range a.completions[:n] {
		batch[i] = c.Completion
		c.of.queued -= c.places
	}
	a.completions = a.completions[:copy(a.completions, a.completions[n:])]
	return n, nil
}

func (a *adapter) Arm() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.armed = true
	return nil
}

func (a *adapter) Await() error {
	select {
	case <-a.event:
		return nil
	case <-a.interrupted:
		return os.ErrClosed
	}
}

func (a *adapter) AwaitFault() (device.Fault, error) {
	<-a.interrupted
	return device.Fault{}, os.ErrClosed
}

func (a *adapter) Interrupt() { a.interrupting.Do(func() { close(a.interrupted) }) }

func (a *adapter) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.datagrams != nil {
		delete(a.pairs, a.datagrams.number)
	}
	if a.objects+len(a.regions) > 0 {
		return a.violate("the device is closed before %d regions and %d other objects", len(a.regions), a.objects)
	}
	return nil
}

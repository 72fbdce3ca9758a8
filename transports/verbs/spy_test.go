package verbs

import (
	"os"
	"sync"
	"syscall"

	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

// costs are what a process has asked of its device. Messages leave out the pulses.
type costs struct{ registrations, messages, writes, reads int }

// A spy is a host, fake or real, that records what its devices are asked, and changes some answers.
type spy struct {
	device.Host
	adjust func(*device.Attributes)

	mu sync.Mutex
	costs
	registering func(size int, access device.Access) // is called ahead of each registration, without mu
	timeouts    struct{ address, connect int }       // how many more of those calls time out
	accesses    []device.Access
	longest     int // request
	queues      device.Queues
	connection  device.Connection
	queuePairs  int
}

func (s *spy) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// spent returns the costs since the last call.
func (s *spy) spent() (c costs) {
	s.locked(func() { c, s.costs = s.costs, costs{} })
	return c
}

func (s *spy) timeout(call string, left *int) (err error) {
	s.locked(func() {
		if *left > 0 {
			*left, err = *left-1, os.NewSyscallError(call, syscall.ETIMEDOUT)
		}
	})
	return err
}

func (s *spy) Open(name string) (device.Device, error) {
	d, err := s.Host.Open(name)
	if err != nil {
		return nil, err
	}
	return spiedDevice{d, s}, nil
}

type spiedDevice struct {
	device.Device
	spy *spy
}

func (d spiedDevice) Query() (device.Attributes, error) {
	attributes, err := d.Device.Query()
	if d.spy.adjust != nil {
		attributes.Ports = append([]device.Port(nil), attributes.Ports...)
		d.spy.adjust(&attributes)
	}
	return attributes, err
}

func (d spiedDevice) CreateQueues(q device.Queues) (uint32, error) {
	d.spy.queues = q
	return d.Device.CreateQueues(q)
}

func (d spiedDevice) Register(b []byte, access device.Access) (rdma.Region, error) {
	s := d.spy
	var hook func(int, device.Access)
	s.locked(func() {
		s.registrations, s.accesses, hook = s.registrations+1, append(s.accesses, access), s.registering
	})
	if hook != nil {
		hook(len(b), access)
	}
	return d.Device.Register(b, access)
}

func (d spiedDevice) NewAddress(path device.Path) (device.Address, error) {
	if err := d.spy.timeout("ibv_create_ah", &d.spy.timeouts.address); err != nil {
		return nil, err
	}
	return d.Device.NewAddress(path)
}

func (d spiedDevice) NewQP(sends, receives int) (device.QP, error) {
	qp, err := d.Device.NewQP(sends, receives)
	d.spy.locked(func() { d.spy.queuePairs++ })
	return spiedQP{qp, d.spy}, err
}

type spiedQP struct {
	device.QP
	spy *spy
}

func (q spiedQP) Connect(c device.Connection) error {
	q.spy.locked(func() { q.spy.connection = c })
	if err := q.spy.timeout("ibv_modify_qp", &q.spy.timeouts.connect); err != nil {
		return err
	}
	return q.QP.Connect(c)
}

// pulse is the first byte of a message that has only credits or a heartbeat.
const pulse = 5

func (q spiedQP) Post(id uint64, r *rdma.Request, flags device.Flags) error {
	s := q.spy
	s.mu.Lock()
	switch s.longest = max(s.longest, len(r.Local.Bytes)); {
	case r.Op == rdma.Write:
		s.writes++
	case r.Op == rdma.Read:
		s.reads++
	case r.Local.Bytes[0] != pulse:
		s.messages++
	}
	s.mu.Unlock()
	return q.QP.Post(id, r, flags)
}

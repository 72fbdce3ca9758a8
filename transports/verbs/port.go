package verbs

import (
	"encoding/binary"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

const (
	// maxShared is the deepest shared receive queue, of 33 MiB.
	maxShared = 4096
	// maxUnsignalled bounds the sends of all links that would complete only if their links broke.
	maxUnsignalled = 256

	datagramSends, datagramReceives = 64, 256
	datagramSize                    = device.GRHSize + rdma.GreetingSize

	// maxReads is the most RDMA reads that a queue pair has on the wire in each direction.
	// The device holds later ones back.
	maxReads = 16
)

// The low 32 bits of a work request's ID are the module's ID, or the index of a datagram's buffer.
// The others say what it is, as a completion with an error has no opcode.
const (
	datagramIn  = 1 << 32
	greetingOut = 1 << 33
	unsignalled = 1 << 34
	placesShift = 40 // to the places in its send queue that a request's completion frees
)

// A port implements rdma.Port.
type port struct {
	choice
	host       device.Host
	ackTimeout uint8

	device.Device
	owner     rdma.Owner
	own       address
	datagrams rdma.Span
	pinner    runtime.Pinner // of that span
	regions   []rdma.Region  // of the datagrams, and of all memory if the device can page that in
	watcher   sync.WaitGroup

	unsignalled, greeting atomic.Int32 // how many sends of those kinds are under way
	batch                 [16]device.Completion

	mu    sync.Mutex
	links map[uint32]*link // by the number of the queue pair
}

// An address is what a peer knows of a port. It travels field by field.
type address struct {
	NeedsGRH bool
	LID      uint16
	GID      [16]byte
	MTU      uint16
	ReadsIn  uint8
	QP       uint32 // that takes its datagrams
}

func (p *port) Open(setup rdma.Setup) (_ rdma.Description, err error) {
	p.owner = setup.Owner
	if p.Device, err = p.host.Open(p.name); err != nil {
		return rdma.Description{}, err
	}
	// The completion queue has room for all that can be under way, however many peers there are.
	others := setup.Requests + maxUnsignalled + datagramSends + datagramReceives
	q := device.Queues{Port: p.Number, PKeyIndex: p.pkeyIndex, DatagramSends: datagramSends, DatagramReceives: datagramReceives}
	receives := max(min(setup.Receives, p.limits.Completions-others), 0)
	if p.limits.SharedReceives > 0 {
		receives = min(receives, p.limits.SharedReceives, maxShared)
		q.SharedReceives = receives
	}
	q.Completions = others + receives
	p.own = address{NeedsGRH: p.NeedsGRH, LID: p.LID, GID: p.gid.Addr().As16(), MTU: p.MTU, ReadsIn: uint8(min(p.limits.ReadsIn, maxReads))}
	if p.own.QP, err = p.CreateQueues(q); err == nil {
		err = p.registerOwn()
	}
	for i := uint32(0); i < datagramReceives && err == nil; i++ {
		err = p.expectDatagram(i)
	}
	if err != nil {
		return rdma.Description{}, err
	}
	p.watcher.Go(p.awaitFaults)

	d := rdma.Description{
		Exclusivity: transports.ExclusivityVerbs, Latency: 2, Bandwidth: p.rate(), Network: p.network(),
		SharedQueue: q.SharedReceives > 0, Receives: receives, MaxRDMA: int(min(p.MaxMessage, transports.MaxStream)), Pins: true, BreakRevokes: true,
	}
	if p.Ethernet {
		d.IP = p.gid.Addr()
	}
	d.Address, err = binary.Append(nil, binary.LittleEndian, p.own)
	return d, err
}

func (p *port) registerOwn() error {
	p.datagrams.Bytes = make([]byte, datagramReceives*datagramSize)
	p.pinner.Pin(&p.datagrams.Bytes[0])
	region, err := p.Register(p.datagrams.Bytes, rdma.Buffers)
	if err != nil {
		return err
	}
	p.datagrams.Key, p.regions = region.Key, append(p.regions, region)
	if p.limits.Paging != device.ImplicitPaging {
		return nil
	}
	// The kernel keeps this region in step with the page tables, so it is never stale. No peer may use it.
	// Some kernels' mlx5 refuses it relaxed ordering, on a device that cannot change that in an existing key.
	for _, order := range []device.Access{device.Relaxed &^ p.unwanted, 0} {
		if all, err := p.Device.Register(nil, device.LocalWrite|device.OnDemand|order); err == nil {
			p.regions = append(p.regions, all)
			break
		}
	}
	return nil
}

// accesses are by use. Whoever reads a window expects to see its puts in order, with no completion to wait for.
var accesses = [...]device.Access{
	rdma.Buffers: device.LocalWrite | device.Relaxed,
	rdma.Source:  device.Relaxed,
	rdma.Sink:    device.LocalWrite | device.Relaxed,
	rdma.Offered: device.RemoteRead | device.Relaxed,
	rdma.Window:  device.LocalWrite | device.RemoteRead | device.RemoteWrite,
}

// Register locks what a peer is to use if it can, as a region's first use of a page would make that peer wait.
func (p *port) Register(b []byte, use rdma.Use) (rdma.Region, error) {
	if len(p.regions) > 1 && (use == rdma.Source || use == rdma.Sink) {
		return rdma.Region{Key: p.regions[1].Key}, nil
	}
	access := accesses[use] &^ p.unwanted
	region, err := p.Device.Register(b, access)
	if err != nil && use != rdma.Buffers && p.limits.Paging != device.NoPaging {
		return p.Device.Register(b, access|device.OnDemand)
	}
	return region, err
}

func (p *port) Receive(id int, into rdma.Span) error { return p.ReceiveShared(uint64(id), into) }

func (p *port) datagram(i uint32) []byte { return p.datagrams.Bytes[i*datagramSize:][:datagramSize] }

func (p *port) expectDatagram(i uint32) error {
	return p.ReceiveDatagram(datagramIn|uint64(i), rdma.Span{Bytes: p.datagram(i), Key: p.datagrams.Key})
}

func (p *port) link(qp uint32) *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.links[qp]
}

func (p *port) Poll(batch []rdma.Completion) (n int, err error) {
	for n == 0 && err == nil {
		var polled int
		if polled, err = p.Device.Poll(p.batch[:min(len(batch), len(p.batch))]); polled == 0 {
			break
		}
		for i := 0; i < polled && err == nil; i++ {
			c := &p.batch[i]
			batch[n] = rdma.Completion{ID: int(uint32(c.ID)), Size: c.Size, Err: c.Err}
			switch {
			case c.ID&(datagramIn|greetingOut) != 0 && c.Err != nil: // their queue pair is broken
				err = c.Err
			case c.ID&datagramIn != 0:
				p.owner.Greeted(p.datagram(uint32(c.ID))[min(device.GRHSize, c.Size):c.Size])
				err = p.expectDatagram(uint32(c.ID))
			case c.ID&greetingOut != 0:
				p.greeting.Add(-1)
				n++
			case c.ID&unsignalled != 0:
				p.link(c.QP).peer.Lose(c.Err)
			default:
				batch[n].From = p.link(c.QP).complete(int32(c.ID >> placesShift))
				n++
			}
		}
	}
	return n, err
}

// Wake does nothing, as the first completion raises an event whoever takes it.
func (*port) Wake() {}

// awaitFaults gives up the peers that an asynchronous event concerns.
func (p *port) awaitFaults() {
	for {
		fault, err := p.AwaitFault()
		if err != nil {
			p.owner.Fail(err) // after Interrupt, which is the usual reason, this does nothing
			return
		}
		if l := p.link(fault.QP); l != nil {
			l.peer.Lose(fault.Err)
		} else {
			p.owner.Fail(fault.Err)
		}
	}
}

func (p *port) Close() (err error) {
	if p.Device == nil {
		return nil
	}
	defer p.pinner.Unpin()
	p.Interrupt()
	p.watcher.Wait()
	for _, region := range p.regions {
		err = errors.Join(err, region.Closer.Close())
	}
	return errors.Join(err, p.Device.Close())
}

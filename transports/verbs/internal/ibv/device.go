//go:build verbs && linux && cgo

package ibv

/*
#include <infiniband/verbs.h>

// ibv_query_port is a macro.
static int query_port(struct ibv_context *context, uint8_t number, struct ibv_port_attr *attr) {
	return ibv_query_port(context, number, attr);
}

// take_async_event reads and acknowledges an event, and tells the queue pair of
// one that has broken a queue pair.
static int take_async_event(struct ibv_context *context, enum ibv_event_type *type, uint32_t *qp) {
	struct ibv_async_event event;
	if (ibv_get_async_event(context, &event))
		return -1;
	*type = event.event_type;
	if (*type == IBV_EVENT_QP_FATAL || *type == IBV_EVENT_QP_REQ_ERR || *type == IBV_EVENT_QP_ACCESS_ERR)
		*qp = event.element.qp->qp_num;
	ibv_ack_async_event(&event);
	return 0;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"syscall"
	"unsafe"
)

// eachDevice calls f for the devices of this host.
func eachDevice(f func(name string, device *C.struct_ibv_device)) error {
	var n C.int
	list, errno := C.ibv_get_device_list(&n)
	if list == nil {
		if errors.Is(errno, syscall.ENOSYS) { // the kernel has loaded no driver
			return nil
		}
		return failed("ibv_get_device_list", errno)
	}
	defer C.ibv_free_device_list(list)
	for _, device := range unsafe.Slice(list, n) {
		f(C.GoString(C.ibv_get_device_name(device)), device)
	}
	return nil
}

// Devices returns the names of this host's devices.
func Devices() (names []string, err error) {
	err = eachDevice(func(name string, _ *C.struct_ibv_device) { names = append(names, name) })
	return names, err
}

// A Device is an open device with a protection domain.
type Device struct {
	notifier
	context *C.struct_ibv_context
	domain  *C.struct_ibv_pd
}

// Open opens an InfiniBand or RoCE device.
func Open(name string) (*Device, error) {
	d, err := new(Device), errors.New("the device is gone")
	listed := eachDevice(func(other string, device *C.struct_ibv_device) {
		if other == name {
			err = d.open(device)
		}
	})
	if listed != nil {
		return nil, listed
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Device) open(device *C.struct_ibv_device) (err error) {
	if device.transport_type != C.IBV_TRANSPORT_IB {
		return errors.New("it is neither InfiniBand nor RoCE")
	}
	d.context, err = C.ibv_open_device(device)
	if d.context == nil {
		return failed("ibv_open_device", err)
	}
	d.domain, err = C.ibv_alloc_pd(d.context)
	if d.domain == nil {
		return failed("ibv_alloc_pd", err)
	}
	d.notifier, err = newNotifier(d.context.async_fd)
	return err
}

// Close closes the device.
func (d *Device) Close() (err error) {
	d.Interrupt()
	if d.domain != nil {
		err = check("ibv_dealloc_pd", C.ibv_dealloc_pd(d.domain))
	}
	if d.context != nil {
		if result, errno := C.ibv_close_device(d.context); result != 0 {
			err = errors.Join(err, failed("ibv_close_device", errno))
		}
	}
	return err
}

// A Fault is an asynchronous event that has broken something.
type Fault struct {
	QP  uint32 // the queue pair, or 0 if it concerns them all
	Err error
}

// AwaitFault waits for the next fault, and acknowledges every event on the way.
// A port that goes down is no fault: it may be back before the retries run out.
func (d *Device) AwaitFault() (Fault, error) {
	for {
		var event C.enum_ibv_event_type
		var qp C.uint32_t
		err := d.await("ibv_get_async_event", func() (C.int, error) {
			result, errno := C.take_async_event(d.context, &event, &qp)
			return result, errno
		})
		if err != nil {
			return Fault{}, err
		}
		if qp != 0 || event == C.IBV_EVENT_DEVICE_FATAL || event == C.IBV_EVENT_CQ_ERR || event == C.IBV_EVENT_SRQ_ERR {
			return Fault{uint32(qp), fmt.Errorf("the device reports %q", C.GoString(C.ibv_event_type_str(event)))}, nil
		}
	}
}

// A Port describes a port of a device.
type Port struct {
	Number       uint8
	Active       bool
	State        string
	Ethernet     bool // RoCE, and not InfiniBand
	NeedsGRH     bool // every packet must have a global route header
	LID          uint16
	MTU          uint16 // in bytes
	MaxMessage   uint32
	Width, Speed uint8 // as the InfiniBand specification encodes them
	// A queue pair may have that many RDMA reads under way, as their initiator
	// and as their target.
	ReadsOut, ReadsIn int
	GIDs              []GID // the valid entries of its table
}

// A GID is an entry of a port's table of addresses.
type GID struct {
	Index     int
	Address   [16]byte
	RoCEv2    bool
	Interface int // the index of its network interface, or 0
}

// Ports describes the device's ports.
func (d *Device) Ports() ([]Port, error) {
	var device C.struct_ibv_device_attr
	if err := check("ibv_query_device", C.ibv_query_device(d.context, &device)); err != nil {
		return nil, err
	}
	ports, room := make([]Port, device.phys_port_cnt), 0
	for i := range ports {
		var attr C.struct_ibv_port_attr
		if err := check("ibv_query_port", C.query_port(d.context, C.uint8_t(i+1), &attr)); err != nil {
			return nil, err
		}
		room += int(attr.gid_tbl_len)
		ports[i] = Port{
			Number: uint8(i + 1), Active: attr.state == C.IBV_PORT_ACTIVE, State: C.GoString(C.ibv_port_state_str(attr.state)),
			Ethernet: attr.link_layer == C.IBV_LINK_LAYER_ETHERNET, NeedsGRH: attr.flags&C.IBV_QPF_GRH_REQUIRED != 0,
			LID: uint16(attr.lid), MTU: mtuUnit << attr.active_mtu, MaxMessage: uint32(attr.max_msg_sz),
			Width: uint8(attr.active_width), Speed: uint8(attr.active_speed),
			ReadsOut: int(device.max_qp_init_rd_atom), ReadsIn: int(device.max_qp_rd_atom),
		}
	}
	return ports, d.addGIDs(ports, room)
}

// mtuUnit, shifted left by an enum ibv_mtu, gives bytes.
const mtuUnit = 128

func (d *Device) addGIDs(ports []Port, room int) error {
	entries := make([]C.struct_ibv_gid_entry, max(room, 1))
	n := C.ibv_query_gid_table(d.context, &entries[0], C.size_t(len(entries)), 0)
	if n < 0 {
		return check("ibv_query_gid_table", C.int(n))
	}
	for _, entry := range entries[:n] {
		port := &ports[entry.port_num-1]
		port.GIDs = append(port.GIDs, GID{
			Index: int(entry.gid_index), Address: entry.gid,
			RoCEv2: entry.gid_type == C.IBV_GID_TYPE_ROCE_V2, Interface: int(entry.ndev_ifindex),
		})
	}
	return nil
}

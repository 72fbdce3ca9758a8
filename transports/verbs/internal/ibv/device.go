//go:build verbs && linux && cgo

package ibv

/*
#include <infiniband/verbs.h>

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
	"net"
	"net/netip"
	"syscall"
	"unsafe"

	"github.com/mpigo/mpigo/transports/internal/subnet"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

// Host is this machine.
type Host struct{}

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

// Devices implements device.Host.
func (Host) Devices() (names []string, err error) {
	err = eachDevice(func(name string, _ *C.struct_ibv_device) { names = append(names, name) })
	return names, err
}

// Networks implements device.Host.
func (Host) Networks(index int) []netip.Prefix {
	netInterface, err := net.InterfaceByIndex(index)
	if err != nil {
		return nil
	}
	addresses, _ := netInterface.Addrs() // one that has gone has none
	return subnet.Prefixes(addresses)
}

// An adapter implements device.Device.
type adapter struct {
	context *C.struct_ibv_context
	domain  *C.struct_ibv_pd
	faults  notifier
	queues
}

// Open implements device.Host.
func (Host) Open(name string) (device.Device, error) {
	a, err := new(adapter), errors.New("the device is gone")
	listed := eachDevice(func(other string, found *C.struct_ibv_device) {
		if other == name {
			err = a.open(found)
		}
	})
	if listed != nil {
		return nil, listed
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *adapter) open(found *C.struct_ibv_device) (err error) {
	if found.transport_type != C.IBV_TRANSPORT_IB {
		return errors.New("it is neither InfiniBand nor RoCE")
	}
	a.context, err = C.ibv_open_device(found)
	if a.context == nil {
		return failed("ibv_open_device", err)
	}
	a.domain, err = C.ibv_alloc_pd(a.context)
	if a.domain == nil {
		return failed("ibv_alloc_pd", err)
	}
	a.faults, err = newNotifier(a.context.async_fd)
	return err
}

func (a *adapter) Interrupt() {
	a.faults.interrupt()
	a.events.interrupt()
}

func (a *adapter) Close() error {
	a.Interrupt()
	err := a.destroy()
	if a.domain != nil {
		err = errors.Join(err, check("ibv_dealloc_pd", C.ibv_dealloc_pd(a.domain)))
	}
	if a.context != nil {
		if result, errno := C.ibv_close_device(a.context); result != 0 {
			err = errors.Join(err, failed("ibv_close_device", errno))
		}
	}
	return err
}

// AwaitFault acknowledges every event on the way.
func (a *adapter) AwaitFault() (device.Fault, error) {
	for {
		var event C.enum_ibv_event_type
		var qp C.uint32_t
		err := a.faults.await("ibv_get_async_event", func() (C.int, error) {
			result, errno := C.take_async_event(a.context, &event, &qp)
			return result, errno
		})
		if err != nil {
			return device.Fault{}, err
		}
		if qp != 0 || event == C.IBV_EVENT_DEVICE_FATAL || event == C.IBV_EVENT_CQ_ERR || event == C.IBV_EVENT_SRQ_ERR {
			return device.Fault{QP: uint32(qp), Err: fmt.Errorf("the device reports %q", C.GoString(C.ibv_event_type_str(event)))}, nil
		}
	}
}

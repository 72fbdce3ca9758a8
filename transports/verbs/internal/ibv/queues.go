//go:build verbs && linux && cgo

package ibv

/*
#cgo noescape ibv_poll_cq
#cgo nocallback ibv_poll_cq
#cgo nocallback post_shared_receive
#include <infiniband/verbs.h>

// take_cq_event acknowledges at once, so that destroying the queue never waits.
static int take_cq_event(struct ibv_comp_channel *channel) {
	struct ibv_cq *cq;
	void *context;
	if (ibv_get_cq_event(channel, &cq, &context))
		return -1;
	ibv_ack_cq_events(cq, 1);
	return 0;
}

static int post_shared_receive(struct ibv_srq *srq, uint64_t id, struct ibv_sge span) {
	struct ibv_recv_wr *bad, wr = {.wr_id = id, .sg_list = &span, .num_sge = 1};
	return ibv_post_srq_recv(srq, &wr, &bad);
}
*/
import "C"

import (
	"errors"
	"fmt"

	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

// queues are those of CreateQueues.
type queues struct {
	port      C.uint8_t
	pkeyIndex C.uint16_t
	channel   *C.struct_ibv_comp_channel
	events    notifier // of the channel
	cq        *C.struct_ibv_cq
	srq       *C.struct_ibv_srq
	datagrams queuePair
}

func (a *adapter) CreateQueues(q device.Queues) (datagramQP uint32, err error) {
	a.port, a.pkeyIndex = C.uint8_t(q.Port), C.uint16_t(q.PKeyIndex)
	a.channel, err = C.ibv_create_comp_channel(a.context)
	if a.channel == nil {
		return 0, failed("ibv_create_comp_channel", err)
	}
	a.cq, err = C.ibv_create_cq(a.context, C.int(q.Completions), nil, a.channel, 0)
	if a.cq == nil {
		return 0, failed("ibv_create_cq", err)
	}
	if a.events, err = newNotifier(a.channel.fd); err != nil {
		return 0, err
	}
	if q.SharedReceives > 0 {
		init := C.struct_ibv_srq_init_attr{attr: C.struct_ibv_srq_attr{max_wr: C.uint32_t(q.SharedReceives), max_sge: 1}}
		a.srq, err = C.ibv_create_srq(a.domain, &init) //nolint:gocritic // it sees cgo's expansion
		if a.srq == nil {
			return 0, failed("ibv_create_srq", err)
		}
	}
	if err := a.createDatagrams(q.DatagramSends, q.DatagramReceives); err != nil {
		return 0, err
	}
	return a.datagrams.Number(), nil
}

func (q *queues) destroy() (err error) {
	if q.datagrams.qp != nil {
		err = q.datagrams.Close()
	}
	if q.srq != nil {
		err = errors.Join(err, check("ibv_destroy_srq", C.ibv_destroy_srq(q.srq)))
	}
	if q.cq != nil {
		err = errors.Join(err, check("ibv_destroy_cq", C.ibv_destroy_cq(q.cq)))
	}
	if q.channel != nil {
		err = errors.Join(err, check("ibv_destroy_comp_channel", C.ibv_destroy_comp_channel(q.channel)))
	}
	return err
}

func (q *queues) ReceiveShared(id uint64, into rdma.Span) error {
	return check("ibv_post_srq_recv", C.post_shared_receive(q.srq, C.uint64_t(id), sge(into)))
}

func (q *queues) Arm() error { return check("ibv_req_notify_cq", C.ibv_req_notify_cq(q.cq, 0)) }

func (q *queues) Await() error {
	return q.events.await("ibv_get_cq_event", func() (C.int, error) {
		result, errno := C.take_cq_event(q.channel)
		return result, errno
	})
}

func (q *queues) Poll(batch []device.Completion) (int, error) {
	var polled [16]C.struct_ibv_wc
	n := C.ibv_poll_cq(q.cq, C.int(min(len(batch), len(polled))), &polled[0])
	if n < 0 {
		return 0, errors.New("ibv_poll_cq failed")
	}
	for i := range n {
		wc := &polled[i]
		batch[i] = device.Completion{ID: uint64(wc.wr_id), QP: uint32(wc.qp_num), Size: int(wc.byte_len)}
		if wc.status != C.IBV_WC_SUCCESS {
			batch[i].Size, batch[i].Err = 0, fmt.Errorf("a work request completed with status %d, %q (vendor error %#x)",
				wc.status, C.GoString(C.ibv_wc_status_str(wc.status)), wc.vendor_err)
		}
	}
	return int(n), nil
}

//go:build verbs && linux && cgo

package ibv

/*
#cgo noescape ibv_poll_cq
#cgo nocallback ibv_poll_cq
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
*/
import "C"

import (
	"errors"
	"fmt"
)

// A CQ is a completion queue with its channel.
type CQ struct {
	notifier
	channel *C.struct_ibv_comp_channel
	cq      *C.struct_ibv_cq
}

// NewCQ returns a queue with room for size completions. One more would break it.
func (d *Device) NewCQ(size int) (*CQ, error) {
	q := new(CQ)
	if err := q.create(d, size); err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

func (q *CQ) create(d *Device, size int) (err error) {
	q.channel, err = C.ibv_create_comp_channel(d.context)
	if q.channel == nil {
		return failed("ibv_create_comp_channel", err)
	}
	q.cq, err = C.ibv_create_cq(d.context, C.int(size), nil, q.channel, 0)
	if q.cq == nil {
		return failed("ibv_create_cq", err)
	}
	q.notifier, err = newNotifier(q.channel.fd)
	return err
}

// Close destroys the queue and its channel.
func (q *CQ) Close() (err error) {
	q.Interrupt()
	if q.cq != nil {
		err = check("ibv_destroy_cq", C.ibv_destroy_cq(q.cq))
	}
	if q.channel != nil {
		err = errors.Join(err, check("ibv_destroy_comp_channel", C.ibv_destroy_comp_channel(q.channel)))
	}
	return err
}

// Arm has the next completion, but none that is queued already, end an Await.
func (q *CQ) Arm() error { return check("ibv_req_notify_cq", C.ibv_req_notify_cq(q.cq, 0)) }

// Await sleeps until the completion that follows an Arm.
func (q *CQ) Await() error {
	return q.await("ibv_get_cq_event", func() (C.int, error) {
		result, errno := C.take_cq_event(q.channel)
		return result, errno
	})
}

// Poll fills some of batch, which is not empty, and returns that part.
func (q *CQ) Poll(batch []Completion) ([]Completion, error) {
	n := C.ibv_poll_cq(q.cq, C.int(len(batch)), &batch[0].wc)
	if n < 0 {
		return nil, errors.New("ibv_poll_cq failed")
	}
	return batch[:n], nil
}

// A Completion is the outcome of a work request.
type Completion struct{ wc C.struct_ibv_wc }

// ID returns the number that the request was posted with.
func (c *Completion) ID() int { return int(c.wc.wr_id) }

// QP returns the number of the local queue pair.
func (c *Completion) QP() uint32 { return uint32(c.wc.qp_num) }

// Size returns the bytes that a successful receive has filled.
func (c *Completion) Size() int { return int(c.wc.byte_len) }

// Err returns nil, or an error that names the status.
func (c *Completion) Err() error {
	if c.wc.status == C.IBV_WC_SUCCESS {
		return nil
	}
	return fmt.Errorf("a work request completed with status %d, %q (vendor error %#x)",
		c.wc.status, C.GoString(C.ibv_wc_status_str(c.wc.status)), c.wc.vendor_err)
}

//go:build verbs && linux && cgo

package ibv

// #include <infiniband/verbs.h>
import "C"

import (
	"errors"
	"math/bits"
)

// An SRQ is a shared receive queue.
type SRQ struct{ srq *C.struct_ibv_srq }

// NewSRQ returns a queue with room for depth receives.
func (d *Device) NewSRQ(depth int) (*SRQ, error) {
	init := C.struct_ibv_srq_init_attr{attr: C.struct_ibv_srq_attr{max_wr: C.uint32_t(depth), max_sge: 1}}
	srq, errno := C.ibv_create_srq(d.domain, &init) //nolint:gocritic // it sees cgo's expansion
	if srq == nil {
		return nil, failed("ibv_create_srq", errno)
	}
	return &SRQ{srq}, nil
}

// Close destroys the queue.
func (q *SRQ) Close() error { return check("ibv_destroy_srq", C.ibv_destroy_srq(q.srq)) }

// A queuePair is what both kinds have in common. They use the first partition key.
type queuePair struct{ qp *C.struct_ibv_qp }

// Number returns what peers and completions call the queue pair.
func (q queuePair) Number() uint32 { return uint32(q.qp.qp_num) }

// Close destroys the queue pair. Its requests may never complete.
func (q queuePair) Close() error { return check("ibv_destroy_qp", C.ibv_destroy_qp(q.qp)) }

func (q queuePair) enter(state C.enum_ibv_qp_state, attr C.struct_ibv_qp_attr, mask C.int) error {
	attr.qp_state = state
	return check("ibv_modify_qp", C.ibv_modify_qp(q.qp, &attr, mask|C.IBV_QP_STATE))
}

// A UD is an unreliable datagram queue pair.
type UD struct{ queuePair }

const (
	// GRHSize is the bytes ahead of the payload in the buffer of a received datagram.
	GRHSize = 40
	// queueKey keeps other programs' datagrams out. Its top bit would need privileges.
	queueKey = 0x6d706967
)

// NewUD returns a queue pair that is ready, with queues of those depths.
func (d *Device) NewUD(port uint8, cq *CQ, sends, receives int) (*UD, error) {
	init := C.struct_ibv_qp_init_attr{
		qp_type: C.IBV_QPT_UD, send_cq: cq.cq, recv_cq: cq.cq, sq_sig_all: 1,
		cap: C.struct_ibv_qp_cap{max_send_wr: C.uint32_t(sends), max_recv_wr: C.uint32_t(receives), max_send_sge: 1, max_recv_sge: 1},
	}
	qp, errno := C.ibv_create_qp(d.domain, &init) //nolint:gocritic // it sees cgo's expansion
	if qp == nil {
		return nil, failed("ibv_create_qp", errno)
	}
	q := &UD{queuePair{qp}}
	err := q.enter(C.IBV_QPS_INIT, C.struct_ibv_qp_attr{port_num: C.uint8_t(port), qkey: queueKey},
		C.IBV_QP_PKEY_INDEX|C.IBV_QP_PORT|C.IBV_QP_QKEY)
	if err == nil {
		err = q.enter(C.IBV_QPS_RTR, C.struct_ibv_qp_attr{}, 0)
	}
	if err == nil {
		err = q.enter(C.IBV_QPS_RTS, C.struct_ibv_qp_attr{}, C.IBV_QP_SQ_PSN)
	}
	if err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

// An RC is a reliable connected queue pair, which lets its peer read and write
// the regions that allow it.
type RC struct {
	queuePair
	inline C.uint32_t // the longest message that fits a work request
}

// wantedInline is where NewRC starts. Devices do not tell their limit: they refuse.
const wantedInline = 256

// NewRC returns a queue pair that awaits Connect, with a send queue of that depth.
func (d *Device) NewRC(port uint8, cq *CQ, srq *SRQ, depth int) (*RC, error) {
	q := new(RC)
	for inline := C.uint32_t(wantedInline); q.qp == nil; inline /= 2 {
		init := C.struct_ibv_qp_init_attr{
			qp_type: C.IBV_QPT_RC, send_cq: cq.cq, recv_cq: cq.cq, srq: srq.srq,
			cap: C.struct_ibv_qp_cap{max_send_wr: C.uint32_t(depth), max_send_sge: 1, max_inline_data: inline},
		}
		var errno error
		q.qp, errno = C.ibv_create_qp(d.domain, &init) //nolint:gocritic // it sees cgo's expansion
		if q.qp == nil && inline == 0 {
			return nil, failed("ibv_create_qp", errno)
		}
		q.inline = init.cap.max_inline_data
	}
	const access = C.IBV_ACCESS_REMOTE_READ | C.IBV_ACCESS_REMOTE_WRITE
	err := q.enter(C.IBV_QPS_INIT, C.struct_ibv_qp_attr{port_num: C.uint8_t(port), qp_access_flags: access},
		C.IBV_QP_PKEY_INDEX|C.IBV_QP_PORT|C.IBV_QP_ACCESS_FLAGS)
	if err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

// A Connection is what joins an RC to its peer.
type Connection struct {
	Path              Path
	MTU               uint16 // in bytes; the same at both ends
	PeerQP            uint32
	PSN, PeerPSN      uint32 // the first packet sequence numbers, of 24 bits
	ReadsOut, ReadsIn uint8  // ReadsOut is at most the peer's ReadsIn
	AckTimeout        uint8  // a packet is sent again after 4.096 µs << AckTimeout
}

const (
	// Retries is how often a packet is sent again before its request fails. The
	// field takes 7, but Soft-RoCE reads that as no limit.
	Retries = 6
	// A receiver that has no buffer has the sender wait 0.64 ms, as often as it takes.
	rnrTimer, rnrForever = 12, 7
)

// Connect makes the queue pair ready to receive and to send.
func (q *RC) Connect(c Connection) error {
	err := q.enter(C.IBV_QPS_RTR, C.struct_ibv_qp_attr{
		ah_attr: c.Path.attr(), path_mtu: C.enum_ibv_mtu(bits.TrailingZeros16(c.MTU / mtuUnit)),
		dest_qp_num: C.uint32_t(c.PeerQP), rq_psn: C.uint32_t(c.PeerPSN),
		max_dest_rd_atomic: C.uint8_t(c.ReadsIn), min_rnr_timer: rnrTimer,
	}, C.IBV_QP_AV|C.IBV_QP_PATH_MTU|C.IBV_QP_DEST_QPN|C.IBV_QP_RQ_PSN|C.IBV_QP_MAX_DEST_RD_ATOMIC|C.IBV_QP_MIN_RNR_TIMER)
	if err != nil {
		return err
	}
	return q.enter(C.IBV_QPS_RTS, C.struct_ibv_qp_attr{
		sq_psn: C.uint32_t(c.PSN), max_rd_atomic: C.uint8_t(c.ReadsOut),
		timeout: C.uint8_t(c.AckTimeout), retry_cnt: Retries, rnr_retry: rnrForever,
	}, C.IBV_QP_SQ_PSN|C.IBV_QP_MAX_QP_RD_ATOMIC|C.IBV_QP_TIMEOUT|C.IBV_QP_RETRY_CNT|C.IBV_QP_RNR_RETRY)
}

// Break stops all traffic. Requests that are under way complete with an error.
func (q *RC) Break() error { return q.enter(C.IBV_QPS_ERR, C.struct_ibv_qp_attr{}, 0) }

//go:build verbs && linux && cgo

package ibv

/*
#cgo nocallback post_connected
#cgo nocallback post_receive
#include <infiniband/verbs.h>

// A work request points to its span, so both are built here, on the C stack.

static int post_connected(struct ibv_qp *qp, uint64_t id, enum ibv_wr_opcode opcode, unsigned flags,
		struct ibv_sge span, uint64_t remote, uint32_t key) {
	struct ibv_send_wr *bad, wr = {
		.wr_id = id, .sg_list = &span, .num_sge = 1, .opcode = opcode, .send_flags = flags,
		.wr.rdma = {.remote_addr = remote, .rkey = key},
	};
	return ibv_post_send(qp, &wr, &bad);
}

static int post_receive(struct ibv_qp *qp, uint64_t id, struct ibv_sge span) {
	struct ibv_recv_wr *bad, wr = {.wr_id = id, .sg_list = &span, .num_sge = 1};
	return ibv_post_recv(qp, &wr, &bad);
}
*/
import "C"

import (
	"errors"
	"math/bits"

	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

// A queuePair is what both kinds have in common.
type queuePair struct{ qp *C.struct_ibv_qp }

func (q queuePair) Number() uint32 { return uint32(q.qp.qp_num) }

func (q queuePair) Receive(id uint64, into rdma.Span) error {
	return check("ibv_post_recv", C.post_receive(q.qp, C.uint64_t(id), sge(into)))
}

func (q queuePair) Close() error { return check("ibv_destroy_qp", C.ibv_destroy_qp(q.qp)) }

func (q queuePair) enter(state C.enum_ibv_qp_state, attr C.struct_ibv_qp_attr, mask C.int) error {
	attr.qp_state = state
	return check("ibv_modify_qp", C.ibv_modify_qp(q.qp, &attr, mask|C.IBV_QP_STATE))
}

// A connected implements device.QP.
type connected struct {
	queuePair
	port   C.uint8_t
	inline int
}

// wantedInline is where NewQP starts. Devices do not tell their limit: they refuse.
const wantedInline = 256

func (a *adapter) NewQP(sends, receives int) (device.QP, error) {
	q := &connected{port: a.port}
	for inline := C.uint32_t(wantedInline); q.qp == nil; inline /= 2 {
		init := C.struct_ibv_qp_init_attr{
			qp_type: C.IBV_QPT_RC, send_cq: a.cq, recv_cq: a.cq, srq: a.srq,
			cap: C.struct_ibv_qp_cap{
				max_send_wr: C.uint32_t(sends), max_send_sge: 1, max_inline_data: inline,
				max_recv_wr: C.uint32_t(receives), max_recv_sge: C.uint32_t(min(receives, 1)),
			},
		}
		var errno error
		q.qp, errno = C.ibv_create_qp(a.domain, &init) //nolint:gocritic // it sees cgo's expansion
		if q.qp == nil && inline == 0 {
			return nil, failed("ibv_create_qp", errno)
		}
		q.inline = int(init.cap.max_inline_data)
	}
	const access = C.IBV_ACCESS_REMOTE_READ | C.IBV_ACCESS_REMOTE_WRITE
	err := q.enter(C.IBV_QPS_INIT, C.struct_ibv_qp_attr{port_num: a.port, pkey_index: a.pkeyIndex, qp_access_flags: access},
		C.IBV_QP_PKEY_INDEX|C.IBV_QP_PORT|C.IBV_QP_ACCESS_FLAGS)
	if err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

func (q *connected) Inline() int { return q.inline }

// A receiver that has no buffer has the sender wait 0.64 ms, as often as it takes.
const rnrTimer, rnrForever = 12, 7

func (q *connected) Connect(c device.Connection) error {
	err := q.enter(C.IBV_QPS_RTR, C.struct_ibv_qp_attr{
		ah_attr: pathAttr(q.port, c.Path), path_mtu: C.enum_ibv_mtu(bits.TrailingZeros16(c.MTU / mtuUnit)),
		dest_qp_num: C.uint32_t(c.PeerQP), rq_psn: C.uint32_t(c.PeerPSN),
		max_dest_rd_atomic: C.uint8_t(c.ReadsIn), min_rnr_timer: rnrTimer,
	}, C.IBV_QP_AV|C.IBV_QP_PATH_MTU|C.IBV_QP_DEST_QPN|C.IBV_QP_RQ_PSN|C.IBV_QP_MAX_DEST_RD_ATOMIC|C.IBV_QP_MIN_RNR_TIMER)
	if err != nil {
		return err
	}
	return q.enter(C.IBV_QPS_RTS, C.struct_ibv_qp_attr{
		sq_psn: C.uint32_t(c.PSN), max_rd_atomic: C.uint8_t(c.ReadsOut),
		timeout: C.uint8_t(c.AckTimeout), retry_cnt: device.Retries, rnr_retry: rnrForever,
	}, C.IBV_QP_SQ_PSN|C.IBV_QP_MAX_QP_RD_ATOMIC|C.IBV_QP_TIMEOUT|C.IBV_QP_RETRY_CNT|C.IBV_QP_RNR_RETRY)
}

var (
	opcodes   = [...]C.enum_ibv_wr_opcode{rdma.Send: C.IBV_WR_SEND, rdma.Write: C.IBV_WR_RDMA_WRITE, rdma.Read: C.IBV_WR_RDMA_READ}
	sendFlags = [...]C.unsigned{
		device.Signalled: C.IBV_SEND_SIGNALED, device.Inline: C.IBV_SEND_INLINE, device.Signalled | device.Inline: C.IBV_SEND_SIGNALED | C.IBV_SEND_INLINE,
	}
)

func (q *connected) Post(id uint64, r *rdma.Request, flags device.Flags) error {
	return check("ibv_post_send", C.post_connected(q.qp, C.uint64_t(id), opcodes[r.Op], sendFlags[flags],
		sge(r.Local), C.uint64_t(r.Remote.Address), C.uint32_t(r.Remote.Key)))
}

func (q *connected) Break() error { return q.enter(C.IBV_QPS_ERR, C.struct_ibv_qp_attr{}, 0) }

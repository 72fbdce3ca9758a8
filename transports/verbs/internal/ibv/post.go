//go:build verbs && linux && cgo

package ibv

/*
#cgo nocallback post_connected
#cgo nocallback post_shared_receive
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

static int post_datagram(struct ibv_qp *qp, uint64_t id, struct ibv_sge span, struct ibv_ah *ah, uint32_t peer, uint32_t key) {
	struct ibv_send_wr *bad, wr = {
		.wr_id = id, .sg_list = &span, .num_sge = 1, .opcode = IBV_WR_SEND,
		.wr.ud = {.ah = ah, .remote_qpn = peer, .remote_qkey = key},
	};
	return ibv_post_send(qp, &wr, &bad);
}

static int post_receive(struct ibv_qp *qp, uint64_t id, struct ibv_sge span) {
	struct ibv_recv_wr *bad, wr = {.wr_id = id, .sg_list = &span, .num_sge = 1};
	return ibv_post_recv(qp, &wr, &bad);
}

static int post_shared_receive(struct ibv_srq *srq, uint64_t id, struct ibv_sge span) {
	struct ibv_recv_wr *bad, wr = {.wr_id = id, .sg_list = &span, .num_sge = 1};
	return ibv_post_srq_recv(srq, &wr, &bad);
}
*/
import "C"

func (s Span) sge() C.struct_ibv_sge {
	return C.struct_ibv_sge{addr: s.address, length: s.size, lkey: s.key}
}

// Receive posts a buffer for a message from any of the queue pairs.
func (q *SRQ) Receive(id int, into Span) error {
	return check("ibv_post_srq_recv", C.post_shared_receive(q.srq, C.uint64_t(id), into.sge()))
}

// Receive posts a buffer for a datagram.
func (q *UD) Receive(id int, into Span) error {
	return check("ibv_post_recv", C.post_receive(q.qp, C.uint64_t(id), into.sge()))
}

// Send posts a datagram to a queue pair at an address. It is signalled.
func (q *UD) Send(id int, from Span, to *Address, qp uint32) error {
	return check("ibv_post_send", C.post_datagram(q.qp, C.uint64_t(id), from.sge(), to.ah, C.uint32_t(qp), queueKey))
}

// Send posts a message, inline if it fits. Unless it is signalled or fails it has
// no completion, and keeps its place in the queue until a later one is polled.
func (q *RC) Send(id int, from Span, signalled bool) error {
	flags := q.inlineFlag(from)
	if signalled {
		flags |= C.IBV_SEND_SIGNALED
	}
	return check("ibv_post_send", C.post_connected(q.qp, C.uint64_t(id), C.IBV_WR_SEND, flags, from.sge(), 0, 0))
}

// Write posts an RDMA write, inline if it fits. It is signalled.
func (q *RC) Write(id int, from Span, to Remote) error {
	return check("ibv_post_send", C.post_connected(q.qp, C.uint64_t(id), C.IBV_WR_RDMA_WRITE, C.IBV_SEND_SIGNALED|q.inlineFlag(from),
		from.sge(), C.uint64_t(to.Address), C.uint32_t(to.Key)))
}

func (q *RC) inlineFlag(from Span) C.unsigned {
	if from.size <= q.inline {
		return C.IBV_SEND_INLINE
	}
	return 0
}

// Read posts an RDMA read. It is signalled.
func (q *RC) Read(id int, into Span, from Remote) error {
	return check("ibv_post_send", C.post_connected(q.qp, C.uint64_t(id), C.IBV_WR_RDMA_READ, C.IBV_SEND_SIGNALED,
		into.sge(), C.uint64_t(from.Address), C.uint32_t(from.Key)))
}

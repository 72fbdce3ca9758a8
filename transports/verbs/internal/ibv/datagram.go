//go:build verbs && linux && cgo

package ibv

/*
#include <infiniband/verbs.h>

static int post_datagram(struct ibv_qp *qp, uint64_t id, struct ibv_sge span, struct ibv_ah *ah, uint32_t peer, uint32_t key) {
	struct ibv_send_wr *bad, wr = {
		.wr_id = id, .sg_list = &span, .num_sge = 1, .opcode = IBV_WR_SEND,
		.wr.ud = {.ah = ah, .remote_qpn = peer, .remote_qkey = key},
	};
	return ibv_post_send(qp, &wr, &bad);
}
*/
import "C"

import (
	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

const (
	// queueKey keeps other programs' datagrams out. Its top bit would need privileges.
	queueKey = 0x6d706967
	// hopLimit is the time to live of RoCE v2's IP packets.
	hopLimit = 64
)

// createDatagrams makes an unreliable datagram queue pair that is ready.
func (a *adapter) createDatagrams(sends, receives int) (err error) {
	init := C.struct_ibv_qp_init_attr{
		qp_type: C.IBV_QPT_UD, send_cq: a.cq, recv_cq: a.cq, sq_sig_all: 1,
		cap: C.struct_ibv_qp_cap{max_send_wr: C.uint32_t(sends), max_recv_wr: C.uint32_t(receives), max_send_sge: 1, max_recv_sge: 1},
	}
	q := &a.datagrams
	q.qp, err = C.ibv_create_qp(a.domain, &init) //nolint:gocritic // it sees cgo's expansion
	if q.qp == nil {
		return failed("ibv_create_qp", err)
	}
	err = q.enter(C.IBV_QPS_INIT, C.struct_ibv_qp_attr{port_num: a.port, pkey_index: a.pkeyIndex, qkey: queueKey},
		C.IBV_QP_PKEY_INDEX|C.IBV_QP_PORT|C.IBV_QP_QKEY)
	if err == nil {
		err = q.enter(C.IBV_QPS_RTR, C.struct_ibv_qp_attr{}, 0)
	}
	if err == nil {
		err = q.enter(C.IBV_QPS_RTS, C.struct_ibv_qp_attr{}, C.IBV_QP_SQ_PSN)
	}
	return err
}

func (q *queues) ReceiveDatagram(id uint64, into rdma.Span) error {
	return q.datagrams.Receive(id, into)
}

func pathAttr(port C.uint8_t, p device.Path) C.struct_ibv_ah_attr {
	attr := C.struct_ibv_ah_attr{port_num: port, dlid: C.uint16_t(p.LID), sl: C.uint8_t(p.ServiceLevel)}
	if p.Global {
		attr.is_global = 1
		attr.grh = C.struct_ibv_global_route{
			dgid: p.GID, sgid_index: C.uint8_t(p.GIDIndex), hop_limit: hopLimit, traffic_class: C.uint8_t(p.TrafficClass),
		}
	}
	return attr
}

type address struct {
	from queuePair
	ah   *C.struct_ibv_ah
}

func (a *adapter) NewAddress(p device.Path) (device.Address, error) {
	attr := pathAttr(a.port, p)
	ah, errno := C.ibv_create_ah(a.domain, &attr)
	if ah == nil {
		return nil, failed("ibv_create_ah", errno)
	}
	return &address{a.datagrams, ah}, nil
}

func (a *address) Send(id uint64, from rdma.Span, qp uint32) error {
	return check("ibv_post_send", C.post_datagram(a.from.qp, C.uint64_t(id), sge(from), a.ah, C.uint32_t(qp), queueKey))
}

func (a *address) Close() error { return check("ibv_destroy_ah", C.ibv_destroy_ah(a.ah)) }

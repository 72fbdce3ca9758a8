//go:build verbs && linux && cgo

package ibv

/*
#include <infiniband/verbs.h>

// ibv_query_port is a macro.
static int query_port(struct ibv_context *context, uint8_t number, struct ibv_port_attr *attr) {
	return ibv_query_port(context, number, attr);
}

// query_pkey gives 0, which is no key, for an entry that cannot be read.
static uint16_t query_pkey(struct ibv_context *context, uint8_t port, int index) {
	__be16 key;
	return ibv_query_pkey(context, port, index, &key) ? 0 : be16toh(key);
}
*/
import "C"

import "github.com/mpigo/mpigo/transports/verbs/internal/device"

// mtuUnit, shifted left by an enum ibv_mtu, gives bytes.
const mtuUnit = 128

func (a *adapter) Query() (device.Attributes, error) {
	var extended C.struct_ibv_device_attr_ex
	if err := check("ibv_query_device_ex", C.ibv_query_device_ex(a.context, nil, &extended)); err != nil {
		return device.Attributes{}, err
	}
	attr := &extended.orig_attr
	all := device.Attributes{
		Ports: make([]device.Port, attr.phys_port_cnt), ReadsOut: int(attr.max_qp_init_rd_atom), ReadsIn: int(attr.max_qp_rd_atom),
		Completions: int(attr.max_cqe), Paging: paging(&extended.odp_caps),
	}
	if attr.max_srq > 0 {
		all.SharedReceives = int(attr.max_srq_wr)
	}
	gids := 0
	for i := range all.Ports {
		var port C.struct_ibv_port_attr
		if err := check("ibv_query_port", C.query_port(a.context, C.uint8_t(i+1), &port)); err != nil {
			return all, err
		}
		gids += int(port.gid_tbl_len)
		all.Ports[i] = a.describe(uint8(i+1), &port)
	}
	return all, a.addGIDs(all.Ports, gids)
}

func paging(caps *C.struct_ibv_odp_caps) device.Paging {
	const needed = C.IBV_ODP_SUPPORT_WRITE | C.IBV_ODP_SUPPORT_READ
	switch {
	case caps.general_caps&C.IBV_ODP_SUPPORT == 0 || caps.per_transport_caps.rc_odp_caps&needed != needed:
		return device.NoPaging
	case caps.general_caps&C.IBV_ODP_SUPPORT_IMPLICIT == 0:
		return device.ExplicitPaging
	}
	return device.ImplicitPaging
}

func (a *adapter) describe(number uint8, attr *C.struct_ibv_port_attr) device.Port {
	p := device.Port{
		Number: number, Active: attr.state == C.IBV_PORT_ACTIVE, State: C.GoString(C.ibv_port_state_str(attr.state)),
		Ethernet: attr.link_layer == C.IBV_LINK_LAYER_ETHERNET, NeedsGRH: attr.flags&C.IBV_QPF_GRH_REQUIRED != 0,
		LID: uint16(attr.lid), MTU: mtuUnit << attr.active_mtu, MaxMessage: uint32(attr.max_msg_sz),
		Width: uint8(attr.active_width), Speed: uint8(attr.active_speed),
	}
	for i := 0; p.Active && !p.Ethernet && i < int(attr.pkey_tbl_len); i++ {
		p.PKeys = append(p.PKeys, uint16(C.query_pkey(a.context, C.uint8_t(number), C.int(i))))
	}
	return p
}

func (a *adapter) addGIDs(ports []device.Port, room int) error {
	entries := make([]C.struct_ibv_gid_entry, max(room, 1))
	n := C.ibv_query_gid_table(a.context, &entries[0], C.size_t(len(entries)), 0)
	if n < 0 {
		return check("ibv_query_gid_table", C.int(n))
	}
	for _, entry := range entries[:n] {
		port := &ports[entry.port_num-1]
		port.GIDs = append(port.GIDs, device.GID{
			Index: int(entry.gid_index), Address: entry.gid,
			RoCEv2: entry.gid_type == C.IBV_GID_TYPE_ROCE_V2, Interface: int(entry.ndev_ifindex),
		})
	}
	return nil
}

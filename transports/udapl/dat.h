//go:build udapl && linux && cgo

// What package udapl needs of libdat2, whose calls are macros and take unions. Memory of Go is
// passed as numbers, and is pinned by the caller.

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <dat2/udat.h>

struct completion { uint64_t id; size_t size; DAT_DTO_COMPLETION_STATUS status; };

// The handle of an event is that of a connection request, or else of an endpoint.
struct event { DAT_EVENT_NUMBER number; DAT_HANDLE handle; unsigned char data[48]; };

// A port is in C's memory, as the library's thread reads it and some handles are no pointers.
struct port {
	int eventfd;
	DAT_IA_HANDLE ia;
	DAT_PZ_HANDLE pz;
	DAT_CNO_HANDLE cno;
	DAT_EVD_HANDLE transfers, connections;
	DAT_CONN_QUAL service;
	DAT_IA_ATTR attr;
	struct sockaddr_in address; // zero unless the adapter has one of IPv4
	const char *failed;         // the call, if one has
	// What the last polls have taken.
	struct completion batch[16];
	struct event event;
};

#define STEP(call, ...) do { DAT_RETURN result = call(__VA_ARGS__); if (result) return p->failed = #call, result; } while (0)

// The registry's entries all say that they are not thread-safe, and must be asked for as such.
static inline DAT_RETURN open_adapter(struct port *p, char *name) {
	DAT_EVD_HANDLE async = DAT_HANDLE_NULL;
	STEP(dat_ia_openv, name, 64, &async, &p->ia, DAT_VERSION_MAJOR, DAT_VERSION_MINOR, DAT_FALSE);
	STEP(dat_ia_query, p->ia, &async, DAT_IA_FIELD_ALL, &p->attr, 0, NULL);
	if (p->attr.ia_address_ptr->sa_family == AF_INET)
		memcpy(&p->address, p->attr.ia_address_ptr, sizeof p->address);
	return DAT_SUCCESS;
}

static inline DAT_RETURN create_dispatchers(struct port *p, int transfers, int connections) {
	DAT_PSP_HANDLE psp;
	STEP(dat_pz_create, p->ia, &p->pz);
	STEP(dat_cno_create, p->ia, DAT_OS_WAIT_PROXY_AGENT_NULL, &p->cno);
	STEP(dat_evd_create, p->ia, transfers, p->cno, DAT_EVD_DTO_FLAG, &p->transfers);
	STEP(dat_evd_create, p->ia, connections, p->cno, DAT_EVD_CR_FLAG | DAT_EVD_CONNECTION_FLAG, &p->connections);
	STEP(dat_psp_create_any, p->ia, &p->service, p->connections, DAT_PSP_CONSUMER_FLAG, &psp);
	return DAT_SUCCESS;
}

// signal_event runs on the library's thread, which every completion would wake while the dispatcher is enabled.
static void signal_event(void *port, DAT_EVD_HANDLE evd) {
	struct port *p = port;
	dat_evd_disable(p->transfers);
	eventfd_write(p->eventfd, 1);
}

// arm has the next event signal eventfd. The agent is called once, and only if the object is not triggered already.
static inline DAT_RETURN arm(struct port *p) {
	DAT_EVD_HANDLE evd;
	STEP(dat_cno_modify_agent, p->cno, (DAT_OS_WAIT_PROXY_AGENT){p, signal_event});
	dat_cno_wait(p->cno, 0, &evd);
	STEP(dat_evd_enable, p->transfers);
	return DAT_SUCCESS;
}

struct region { DAT_LMR_HANDLE lmr; DAT_LMR_CONTEXT local; DAT_RMR_CONTEXT remote; DAT_RETURN result; };

static inline struct region register_region(struct port *p, uintptr_t address, size_t size, DAT_MEM_PRIV_FLAGS access) {
	struct region r = {0};
	r.result = dat_lmr_create(p->ia, DAT_MEM_TYPE_VIRTUAL, (DAT_REGION_DESCRIPTION){.for_va = (void *)address}, size,
		p->pz, access, DAT_VA_TYPE_VA, &r.lmr, &r.local, &r.remote, NULL, NULL);
	return r;
}

static inline DAT_RETURN free_region(DAT_LMR_HANDLE lmr) { return dat_lmr_free(lmr); }

static inline DAT_RETURN create_endpoint(struct port *p, int requests, int receives, int reads, DAT_EP_HANDLE *ep) {
	DAT_EP_ATTR attr = {
		.service_type = DAT_SERVICE_TYPE_RC, .max_message_size = p->attr.max_message_size, .max_rdma_size = p->attr.max_rdma_size,
		.max_recv_dtos = receives, .max_request_dtos = requests, .max_recv_iov = 1, .max_request_iov = 1,
		.max_rdma_read_in = reads, .max_rdma_read_out = reads, .max_rdma_read_iov = 1, .max_rdma_write_iov = 1,
	};
	return dat_ep_create(p->ia, p->pz, p->transfers, p->transfers, p->connections, &attr, ep);
}

static inline DAT_RETURN request_connection(DAT_EP_HANDLE ep, uint32_t ip, DAT_CONN_QUAL service, void *data, int size) {
	struct sockaddr_in6 room = {0}; // some providers copy that much
	struct sockaddr_in to = {.sin_family = AF_INET, .sin_addr.s_addr = ip};
	memcpy(&room, &to, sizeof to);
	return dat_ep_connect(ep, (DAT_IA_ADDRESS_PTR)&room, service, DAT_TIMEOUT_INFINITE, size, data, DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG);
}

static inline DAT_RETURN accept_request(DAT_CR_HANDLE cr, DAT_EP_HANDLE ep) { return dat_cr_accept(cr, ep, 0, NULL); }
static inline void reject_request(DAT_CR_HANDLE cr) { dat_cr_reject(cr, 0, NULL); }
static inline void disconnect(DAT_EP_HANDLE ep) { dat_ep_disconnect(ep, DAT_CLOSE_GRACEFUL_FLAG); }
static inline DAT_RETURN free_endpoint(DAT_EP_HANDLE ep) { return dat_ep_free(ep); }

// The first three are in the order of rdma.Op.
enum op { SEND, WRITE, READ, RECEIVE };

static inline DAT_RETURN post(DAT_EP_HANDLE ep, enum op op, uint64_t id, DAT_LMR_TRIPLET local, uint64_t address, uint32_t key) {
	DAT_DTO_COOKIE cookie = {.as_64 = id};
	DAT_RMR_TRIPLET remote = {.virtual_address = address, .segment_length = local.segment_length, .rmr_context = key};
	switch (op) {
	case SEND: return dat_ep_post_send(ep, 1, &local, cookie, DAT_COMPLETION_DEFAULT_FLAG);
	case WRITE: return dat_ep_post_rdma_write(ep, 1, &local, cookie, &remote, DAT_COMPLETION_DEFAULT_FLAG);
	case READ: return dat_ep_post_rdma_read(ep, 1, &local, cookie, &remote, DAT_COMPLETION_DEFAULT_FLAG);
	default: return dat_ep_post_recv(ep, 1, &local, cookie, DAT_COMPLETION_DEFAULT_FLAG);
	}
}

// poll_transfers returns how many it has taken, or -1 if the dispatcher is broken.
static inline int poll_transfers(struct port *p, int most) {
	for (int n = 0; n < most; n++) {
		DAT_EVENT event;
		DAT_RETURN result = dat_evd_dequeue(p->transfers, &event);
		if (result)
			return n || DAT_GET_TYPE(result) == DAT_QUEUE_EMPTY ? n : -1;
		DAT_DTO_COMPLETION_EVENT_DATA *data = &event.event_data.dto_completion_event_data;
		p->batch[n] = (struct completion){data->user_cookie.as_64, data->status ? 0 : data->transfered_length, data->status};
	}
	return most;
}

static inline bool poll_connections(struct port *p) {
	struct event *e = &p->event;
	DAT_EVENT event;
	DAT_CR_PARAM request;
	if (dat_evd_dequeue(p->connections, &event))
		return false;
	*e = (struct event){event.event_number, event.event_data.connect_event_data.ep_handle};
	if (e->number == DAT_CONNECTION_REQUEST_EVENT) {
		e->handle = event.event_data.cr_arrival_event_data.cr_handle;
		if (!dat_cr_query(e->handle, DAT_CR_FIELD_ALL, &request) && request.private_data_size > 0)
			memcpy(e->data, request.private_data, request.private_data_size < sizeof e->data ? request.private_data_size : sizeof e->data);
	}
	return true;
}

// close_adapter also frees all that was made of it. A request that is left unanswered would stay open, and point to the freed service point.
static inline DAT_RETURN close_adapter(struct port *p) {
	while (p->connections && poll_connections(p))
		if (p->event.number == DAT_CONNECTION_REQUEST_EVENT)
			reject_request(p->event.handle);
	return p->ia ? dat_ia_close(p->ia, DAT_CLOSE_ABRUPT_FLAG) : DAT_SUCCESS;
}

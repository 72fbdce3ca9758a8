//go:build ofi && linux && cgo

// What package ofi needs of libfabric, whose calls are mostly macros and take lists of pointers.
// Memory of Go is passed as numbers, and is pinned by the caller.

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>

// The id of a completion is -1 if it is that of an injected message, which only an error has.
struct completion { ssize_t id; size_t size; int error; };
enum { BATCH = 16 };

struct port {
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av;
	struct fid_cq *cq;
	struct fid_ep *ep;
	int wait_fd;        // of the completion queue, or -1
	const char *failed; // the call, if open_port has
	struct completion batch[BATCH];
	struct fi_context2 contexts[]; // by ID, for the modes FI_CONTEXT and FI_CONTEXT2
};

static inline struct port *new_port(size_t ids) { return calloc(1, sizeof(struct port) + ids * sizeof(struct fi_context2)); }

// See signals.c.
struct handlers { struct sigaction of[32]; };
void ofi_save_handlers(struct handlers *);
void ofi_restore_handlers(const struct handlers *);

// get_info offers every mode and registration bit that the package honours. It frees provider.
static inline int get_info(char *provider, struct fi_info **all) {
	struct fi_info *hints = fi_allocinfo();
	if (!hints)
		return -FI_ENOMEM;
	hints->caps = FI_MSG | FI_RMA;
	hints->mode = FI_CONTEXT | FI_CONTEXT2;
	hints->ep_attr->type = FI_EP_RDM;
	hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
	hints->tx_attr->op_flags = FI_DELIVERY_COMPLETE;
	hints->domain_attr->threading = FI_THREAD_DOMAIN;
	hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
	hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
	hints->fabric_attr->prov_name = provider;
	struct handlers h;
	ofi_save_handlers(&h);
	uint32_t version = FI_VERSION(1, 18); // for an older one, efa emulates reads and writes on its first two generations of adapters
	int result = fi_getinfo(fi_version() < version ? fi_version() : version, NULL, NULL, 0, hints, all);
	ofi_restore_handlers(&h);
	fi_freeinfo(hints);
	return result;
}

#define STEP(call, ...) do { int result = call(__VA_ARGS__); if (result) return p->failed = #call, result; } while (0)

static inline int open_objects(struct port *p, struct fi_info *info, size_t ids) {
	struct fi_av_attr av = {.type = info->domain_attr->av_type};
	struct fi_cq_attr cq = {.size = ids, .format = FI_CQ_FORMAT_MSG, .wait_obj = FI_WAIT_FD};
	info->tx_attr->op_flags = 0; // only writes need the delivery that was asked for
	STEP(fi_fabric, info->fabric_attr, &p->fabric, NULL);
	STEP(fi_domain, p->fabric, info, &p->domain, NULL);
	STEP(fi_av_open, p->domain, &av, &p->av, NULL);
	if (fi_cq_open(p->domain, &cq, &p->cq, NULL)) {
		cq.wait_obj = FI_WAIT_NONE;
		STEP(fi_cq_open, p->domain, &cq, &p->cq, NULL);
	}
	STEP(fi_endpoint, p->domain, info, &p->ep, NULL);
	STEP(fi_ep_bind, p->ep, &p->av->fid, 0);
	STEP(fi_ep_bind, p->ep, &p->cq->fid, FI_TRANSMIT | FI_RECV);
	STEP(fi_enable, p->ep);
	if (cq.wait_obj == FI_WAIT_NONE || fi_control(&p->cq->fid, FI_GETWAIT, &p->wait_fd))
		p->wait_fd = -1;
	return 0;
}

static inline int open_port(struct port *p, struct fi_info *info, size_t ids) {
	struct handlers h;
	ofi_save_handlers(&h);
	int result = open_objects(p, info, ids);
	ofi_restore_handlers(&h);
	return result;
}

static inline int close_endpoint(struct port *p) { return p->ep ? fi_close(&p->ep->fid) : 0; }

// close_port closes all else, and returns the first error. Every object starts with its fid.
static inline int close_port(struct port *p) {
	struct fid *objects[] = {(void *)p->cq, (void *)p->av, (void *)p->domain, (void *)p->fabric};
	int first = 0;
	for (size_t i = 0; i < sizeof objects / sizeof *objects; i++) {
		int result = objects[i] ? fi_close(objects[i]) : 0;
		first = first ? first : result;
	}
	free(p);
	return first;
}

static inline int get_name(struct port *p, void *name, size_t *size) { return fi_getname(&p->ep->fid, name, size); }

struct region { struct fid_mr *mr; uint64_t descriptor, key; int result; };

static inline int close_region(struct fid_mr *mr) { return fi_close(&mr->fid); }

static inline struct region register_region(struct port *p, uintptr_t address, size_t size, uint64_t access, uint64_t key, bool bind) {
	struct region r = {0};
	if ((r.result = fi_mr_reg(p->domain, (void *)address, size, access, 0, key, 0, &r.mr, NULL)))
		return r;
	if (bind && ((r.result = fi_mr_bind(r.mr, &p->ep->fid, 0)) || (r.result = fi_mr_enable(r.mr))))
		return close_region(r.mr), r;
	r.descriptor = (uintptr_t)fi_mr_desc(r.mr);
	r.key = fi_mr_key(r.mr);
	return r;
}

struct span { uintptr_t address; size_t size; uint64_t descriptor; };

static inline ssize_t post_receive(struct port *p, size_t id, struct span s) {
	return fi_recv(p->ep, (void *)s.address, s.size, (void *)(uintptr_t)s.descriptor, FI_ADDR_UNSPEC, &p->contexts[id]);
}

static inline ssize_t inject(struct port *p, fi_addr_t to, struct span s) { return fi_inject(p->ep, (void *)s.address, s.size, to); }

static inline ssize_t post_send(struct port *p, size_t id, fi_addr_t to, struct span s, uint64_t flags) {
	struct iovec iov = {(void *)s.address, s.size};
	void *descriptor = (void *)(uintptr_t)s.descriptor;
	struct fi_msg msg = {.msg_iov = &iov, .desc = &descriptor, .iov_count = 1, .addr = to, .context = &p->contexts[id]};
	return fi_sendmsg(p->ep, &msg, FI_COMPLETION | flags);
}

static inline ssize_t post_rdma(struct port *p, size_t id, fi_addr_t to, struct span s, uint64_t remote, uint64_t key, bool write) {
	struct iovec iov = {(void *)s.address, s.size};
	void *descriptor = (void *)(uintptr_t)s.descriptor;
	struct fi_rma_iov at = {remote, s.size, key};
	struct fi_msg_rma msg = {
		.msg_iov = &iov, .desc = &descriptor, .iov_count = 1, .addr = to, .rma_iov = &at, .rma_iov_count = 1, .context = &p->contexts[id],
	};
	return write ? fi_writemsg(p->ep, &msg, FI_COMPLETION | FI_DELIVERY_COMPLETE) : fi_readmsg(p->ep, &msg, FI_COMPLETION);
}

static inline ssize_t id_of(struct port *p, void *context) { return context ? (struct fi_context2 *)context - p->contexts : -1; }

static inline ssize_t poll_port(struct port *p) {
	struct fi_cq_msg_entry entries[BATCH];
	ssize_t n = fi_cq_read(p->cq, entries, BATCH);
	for (ssize_t i = 0; i < n; i++)
		p->batch[i] = (struct completion){id_of(p, entries[i].op_context), entries[i].len, 0};
	if (n == -FI_EAVAIL) {
		struct fi_cq_err_entry entry = {0};
		n = fi_cq_readerr(p->cq, &entry, 0);
		p->batch[0] = (struct completion){id_of(p, entry.op_context), 0, entry.err ? abs(entry.err) : FI_EOTHER};
	}
	return n == -FI_EAGAIN ? 0 : n;
}

static inline int try_wait(struct port *p) {
	struct fid *cq = &p->cq->fid;
	return fi_trywait(p->fabric, &cq, 1);
}

// This library, in LD_PRELOAD, makes a provider of libfabric ask for what only those of adapters do, and aborts a
// process that does not comply. It asks for FI_CONTEXT2, FI_MR_LOCAL and, if STRICT_MR_ENDPOINT is set, FI_MR_ENDPOINT.
// It also refuses some receives with FI_EAGAIN, as cxi does under flow control. A process may have one endpoint.

#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_rma.h>

// REPLACE gives an object a copy of one of its tables with one call changed, and keeps the call in real_NAME.
#define REPLACE(table, call, name) do { \
	static typeof(*(table)) copy; \
	real_##name = (table)->call, copy = *(table), copy.call = strict_##name, (table) = &copy; \
} while (0)
#define STRICT(type, name, ...) static type (*real_##name)(__VA_ARGS__); static type strict_##name(__VA_ARGS__)

static bool endpoint_is_open;
static int bound_regions;

static bool wants_binding(void) { return getenv("STRICT_MR_ENDPOINT"); }

// A context is the provider's, in all its length, until its completion is read.
static void take(struct fi_context2 *context) {
	for (int i = 0; i < 8; i++)
		context->internal[i] = context;
}

STRICT(ssize_t, cq_read, struct fid_cq *cq, void *entries, size_t count) {
	ssize_t n = real_cq_read(cq, entries, count);
	for (ssize_t i = 0; i < n; i++) {
		struct fi_context2 *context = ((struct fi_cq_msg_entry *)entries)[i].op_context;
		for (int j = 0; j < 8; j++)
			assert(context->internal[j] == context);
	}
	return n;
}

STRICT(ssize_t, recv, struct fid_ep *ep, void *buffer, size_t size, void *descriptor, fi_addr_t from, void *context) {
	static unsigned calls;
	assert(descriptor);
	take(context);
	return ++calls % 3 ? real_recv(ep, buffer, size, descriptor, from, context) : -FI_EAGAIN;
}

#define STRICT_POST(name, message) STRICT(ssize_t, name, struct fid_ep *ep, const struct message *m, uint64_t flags) { \
	assert(m->desc[0]); \
	take(m->context); \
	return real_##name(ep, m, flags); \
}
STRICT_POST(sendmsg, fi_msg)
STRICT_POST(readmsg, fi_msg_rma)
STRICT_POST(writemsg, fi_msg_rma)

STRICT(int, ep_close, struct fid *ep) {
	assert(bound_regions == 0);
	endpoint_is_open = false;
	return real_ep_close(ep);
}

STRICT(int, endpoint, struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep, void *context) {
	assert(real_endpoint(domain, info, ep, context) == 0);
	endpoint_is_open = true;
	REPLACE((*ep)->fid.ops, close, ep_close);
	REPLACE((*ep)->msg, recv, recv);
	REPLACE((*ep)->msg, sendmsg, sendmsg);
	REPLACE((*ep)->rma, readmsg, readmsg);
	REPLACE((*ep)->rma, writemsg, writemsg);
	return 0;
}

// A region has neither key nor descriptor until it is enabled.
struct region { struct fid_mr outer, *inner; bool bound, receives; };

static int region_bind(struct fid *fid, struct fid *ep, uint64_t flags) {
	assert(wants_binding() && ep->fclass == FI_CLASS_EP);
	((struct region *)fid)->bound = true;
	bound_regions++;
	return 0;
}

static int region_enable(struct fid *fid, int command, void *argument) {
	struct region *r = (struct region *)fid;
	assert(command == FI_ENABLE && r->bound == wants_binding());
	r->outer.key = r->inner->key, r->outer.mem_desc = r->inner->mem_desc;
	return 0;
}

static int region_close(struct fid *fid) {
	struct region r = *(struct region *)fid;
	assert(r.bound || !r.receives || !endpoint_is_open); // or else posted receives still use it
	bound_regions -= r.bound;
	free(fid);
	return fi_close(&r.inner->fid);
}

STRICT(int, mr_reg, struct fid *domain, const void *buffer, size_t size, uint64_t access, uint64_t offset, uint64_t key,
		uint64_t flags, struct fid_mr **mr, void *context) {
	static struct fi_ops ops = {.size = sizeof ops, .close = region_close, .bind = region_bind, .control = region_enable};
	struct region *r = malloc(sizeof *r);
	*r = (struct region){.outer = {.fid.ops = &ops, .key = FI_KEY_NOTAVAIL}, .receives = access & FI_RECV};
	assert(real_mr_reg(domain, buffer, size, access, offset, key, flags, &r->inner, context) == 0);
	*mr = &r->outer;
	return wants_binding() ? 0 : fi_mr_enable(*mr);
}

STRICT(int, cq_open, struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **cq, void *context) {
	assert(real_cq_open(domain, attr, cq, context) == 0);
	REPLACE((*cq)->ops, read, cq_read);
	return 0;
}

STRICT(int, domain, struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain, void *context) {
	assert(real_domain(fabric, info, domain, context) == 0);
	REPLACE((*domain)->ops, endpoint, endpoint);
	REPLACE((*domain)->ops, cq_open, cq_open);
	REPLACE((*domain)->mr, reg, mr_reg);
	return 0;
}

// libfabric also calls the next two itself, for the provider beneath ofi_rxm.
static _Thread_local int depth;

int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context) {
	depth++;
	int result = ((typeof(fi_fabric) *)dlsym(RTLD_NEXT, __func__))(attr, fabric, context);
	if (--depth == 0 && result == 0)
		REPLACE((*fabric)->ops, domain, domain);
	return result;
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags, const struct fi_info *hints, struct fi_info **all) {
	static bool asked;
	bool first = !asked;
	asked = true;
	int result = ((typeof(fi_getinfo) *)dlsym(RTLD_NEXT, __func__))(version, node, service, flags, hints, all);
	if (!first || result != 0)
		return result;
	int bits = FI_MR_LOCAL | (wants_binding() ? FI_MR_ENDPOINT : 0);
	assert(hints->mode & FI_CONTEXT2 && (hints->domain_attr->mr_mode & bits) == bits);
	for (struct fi_info *info = *all; info; info = info->next)
		info->mode |= FI_CONTEXT2, info->domain_attr->mr_mode |= bits;
	return 0;
}

/* The tests of mpibench's collectives.go, reductions.go and neighbors.go. */
#include "twin.h"

#include <limits.h>

enum { SIDES = 2 }; /* the neighbours on a ring */

static unsigned char *out, *in;
static MPI_Comm ring;

/* The arguments of the calls that describe each rank's part. */
static int *counts, *offsets;
static MPI_Datatype *types;

/* Works between the start of a non-blocking collective and its wait. */
static void finish(MPI_Request *request) {
	if (work.compute > 0) work.computed = spin(work.compute);
	MPI_Wait(request, MPI_STATUS_IGNORE);
}

/* Defines an iteration that makes either call, as the test's kind says. */
#define ITERATION(name, blocking, starting, ...)  \
	void name(void) {                             \
		if (options.test->kind != OVERLAP) {      \
			blocking(__VA_ARGS__);                \
			return;                               \
		}                                         \
		MPI_Request request;                      \
		starting(__VA_ARGS__, &request);          \
		finish(&request);                         \
	}

static void equal_parts(int n) {
	if ((size_t)(n - 1) * work.size > INT_MAX) fail(1, "%s of %d bytes needs offsets that MPI's int cannot hold", options.test->name, work.size);
	counts = reallocate(counts, n * sizeof *counts);
	offsets = reallocate(offsets, n * sizeof *offsets);
	types = reallocate(types, n * sizeof *types);
	for (int i = 0; i < n; i++) counts[i] = work.size, offsets[i] = i * work.size, types[i] = MPI_BYTE;
}

/* Adds the next block of the receive buffer, which is block number slot of what its sender sends. */
static void add_part(int sender, int slot) {
	struct block b = message(sender, slot);
	b.data = in + (size_t)work.receives.count * work.size;
	add(&work.receives, b);
}

static void from_each(int slot) {
	in = take((size_t)job.ranks * work.size);
	for (int sender = 0; sender < job.ranks; sender++) add_part(sender, slot);
}

static void send_blocks(size_t n) { out = add(&work.sends, (struct block){.bytes = n * work.size, .sender = job.rank}); }

void bcast_set_up(void) { in = add(job.rank == ROOT ? &work.sends : &work.receives, message(ROOT, 0)); }

void gather_set_up(void) {
	equal_parts(job.ranks);
	send_blocks(1);
	if (job.rank == ROOT) from_each(0);
}

void scatter_set_up(void) {
	equal_parts(job.ranks);
	in = add(&work.receives, message(ROOT, job.rank));
	out = NULL;
	if (job.rank == ROOT) send_blocks(job.ranks);
}

void allgather_set_up(void) {
	equal_parts(job.ranks);
	send_blocks(1);
	from_each(0);
}

void alltoall_set_up(void) {
	equal_parts(job.ranks);
	send_blocks(job.ranks);
	from_each(job.rank);
}

#define ONE_BLOCK(buffer) buffer, work.size, MPI_BYTE
#define PARTS(buffer) buffer, counts, offsets, MPI_BYTE

ITERATION(barrier, MPI_Barrier, MPI_Ibarrier, WORLD)
ITERATION(bcast, MPI_Bcast, MPI_Ibcast, ONE_BLOCK(in), ROOT, WORLD)
ITERATION(gather, MPI_Gather, MPI_Igather, ONE_BLOCK(out), ONE_BLOCK(in), ROOT, WORLD)
ITERATION(gatherv, MPI_Gatherv, MPI_Igatherv, ONE_BLOCK(out), PARTS(in), ROOT, WORLD)
ITERATION(scatter, MPI_Scatter, MPI_Iscatter, ONE_BLOCK(out), ONE_BLOCK(in), ROOT, WORLD)
ITERATION(scatterv, MPI_Scatterv, MPI_Iscatterv, PARTS(out), ONE_BLOCK(in), ROOT, WORLD)
ITERATION(allgather, MPI_Allgather, MPI_Iallgather, ONE_BLOCK(out), ONE_BLOCK(in), WORLD)
ITERATION(allgatherv, MPI_Allgatherv, MPI_Iallgatherv, ONE_BLOCK(out), PARTS(in), WORLD)
ITERATION(alltoall, MPI_Alltoall, MPI_Ialltoall, ONE_BLOCK(out), ONE_BLOCK(in), WORLD)
ITERATION(alltoallv, MPI_Alltoallv, MPI_Ialltoallv, PARTS(out), PARTS(in), WORLD)
ITERATION(alltoallw, MPI_Alltoallw, MPI_Ialltoallw, out, counts, offsets, types, in, counts, offsets, types, WORLD)

static int doubles; /* that this rank gets from a reduction */

/* Each rank contributes so many doubles. This one gets count of them, from the first'th on, summed over the ranks below a given one. */
static void sum_set_up(size_t elements, int first, int count, int below) {
	doubles = count;
	out = add(&work.sends, (struct block){.bytes = elements * sizeof(double), .weight = job.rank + 1});
	in = add(&work.receives, (struct block){.bytes = count * sizeof(double), .position = first, .weight = below * (below + 1.0) / 2});
	if (below == 0) work.receives.count = 0;
}

static void whole_sum_set_up(int below) { sum_set_up(work.size / sizeof(double), 0, work.size / sizeof(double), below); }

void reduce_set_up(void) { whole_sum_set_up(job.rank == ROOT ? job.ranks : 0); }
void allreduce_set_up(void) { whole_sum_set_up(job.ranks); }
void scan_set_up(void) { whole_sum_set_up(job.rank + 1); }
void exscan_set_up(void) { whole_sum_set_up(job.rank); }

void reduce_scatter_set_up(void) {
	int elements = work.size / sizeof(double), share = elements / job.ranks, rest = elements % job.ranks;
	counts = reallocate(counts, job.ranks * sizeof *counts);
	for (int rank = 0; rank < job.ranks; rank++) counts[rank] = share + (rank < rest);
	sum_set_up(elements, job.rank * share + (job.rank < rest ? job.rank : rest), counts[job.rank], job.ranks);
}

void reduce_scatter_block_set_up(void) {
	int share = work.size / sizeof(double) / job.ranks;
	sum_set_up(share * job.ranks, share * job.rank, share, job.ranks);
}

#define SUM(count) out, in, count, MPI_DOUBLE, MPI_SUM

ITERATION(reduce, MPI_Reduce, MPI_Ireduce, SUM(doubles), ROOT, WORLD)
ITERATION(allreduce, MPI_Allreduce, MPI_Iallreduce, SUM(doubles), WORLD)
ITERATION(scan, MPI_Scan, MPI_Iscan, SUM(doubles), WORLD)
ITERATION(exscan, MPI_Exscan, MPI_Iexscan, SUM(doubles), WORLD)
ITERATION(reduce_scatter, MPI_Reduce_scatter, MPI_Ireduce_scatter, SUM(counts), WORLD)
ITERATION(reduce_scatter_block, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, SUM(doubles), WORLD)

static MPI_Aint sides[SIDES]; /* the offsets, as MPI_Neighbor_alltoallw takes them */

static void free_ring(void) { MPI_Comm_free(&ring); }

/* A rank sends one block to both neighbours, or one to each. */
static void ring_set_up(int blocks) {
	int neighbours[SIDES];
	MPI_Cart_create(WORLD, 1, &job.ranks, (int[]){true}, false, &ring);
	MPI_Cart_shift(ring, 0, 1, &neighbours[0], &neighbours[1]);
	work.free = free_ring;
	equal_parts(SIDES);
	sides[1] = work.size;
	out = take((size_t)blocks * work.size);
	in = take((size_t)SIDES * work.size);

	/* Where both neighbours are one rank, Open MPI 5's non-blocking calls swap the two blocks. They then hold the same. */
	int distinct = job.ranks > SIDES ? blocks : 1;
	for (int slot = 0; slot < blocks; slot++) {
		struct block b = message(job.rank, slot % distinct);
		b.data = out + (size_t)slot * work.size;
		add(&work.sends, b);
	}
	for (int side = 0; side < SIDES; side++) add_part(neighbours[side], (1 - side) % distinct);
}

void ring_gather_set_up(void) { ring_set_up(1); }
void ring_exchange_set_up(void) { ring_set_up(SIDES); }

ITERATION(neighbor_allgather, MPI_Neighbor_allgather, MPI_Ineighbor_allgather, ONE_BLOCK(out), ONE_BLOCK(in), ring)
ITERATION(neighbor_alltoall, MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, ONE_BLOCK(out), ONE_BLOCK(in), ring)
ITERATION(neighbor_alltoallv, MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, PARTS(out), PARTS(in), ring)
ITERATION(neighbor_alltoallw, MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, out, counts, sides, types, in, counts, sides, types, ring)

/* Each test's buffers and one iteration of it, as in mpibench's pairs.go, halo.go and collectives.go. */
#include "twin.h"

#include <string.h>

enum { ROOT = 0, FACE_PLACES = 61, CACHE_LINE = 64 };

static unsigned char *out[WINDOW], *in[WINDOW];
static MPI_Request sending[WINDOW], receiving[WINDOW];

static void wait_all(int count, MPI_Request *requests) {
	MPI_Status *volatile ignored = MPI_STATUSES_IGNORE; /* gcc takes MPICH's constant for an empty array */
	MPI_Waitall(count, requests, ignored);
}

static struct block from(int sender) { return (struct block){.bytes = work.size, .sender = sender}; }

static void ping_pong_set_up(void) {
	out[0] = add(&work.sends, from(job.rank));
	in[0] = add(&work.receives, from(job.peer));
	work.operations = 2;
}

static void ping_pong(void) {
	if (job.rank < job.peer) MPI_Send(out[0], work.size, MPI_BYTE, job.peer, DATA_TAG, WORLD);
	MPI_Recv(in[0], work.size, MPI_BYTE, job.peer, DATA_TAG, WORLD, MPI_STATUS_IGNORE);
	if (job.rank > job.peer) MPI_Send(out[0], work.size, MPI_BYTE, job.peer, DATA_TAG, WORLD);
}

static void window_of(unsigned char **buffers, struct blocks *list, int sender) {
	struct block b = from(sender);
	for (int i = 0; i < WINDOW; i++, b.position += b.bytes) buffers[i] = i < slots() ? add(list, b) : buffers[0];
}

static void send_window(void) {
	for (int i = 0; i < WINDOW; i++) MPI_Isend(out[i], work.size, MPI_BYTE, job.peer, DATA_TAG, WORLD, &sending[i]);
}

static void receive_window(void) {
	for (int i = 0; i < WINDOW; i++) MPI_Irecv(in[i], work.size, MPI_BYTE, job.peer, DATA_TAG, WORLD, &receiving[i]);
}

static void stream_set_up(void) {
	if (job.rank < job.peer) window_of(out, &work.sends, job.rank);
	else window_of(in, &work.receives, job.peer);
	work.operations = WINDOW * job.ranks / 2;
}

static void stream(void) {
	static unsigned char reply;
	if (job.rank < job.peer) {
		send_window();
		wait_all(WINDOW, sending);
		MPI_Recv(&reply, 1, MPI_BYTE, job.peer, REPLY_TAG, WORLD, MPI_STATUS_IGNORE);
	} else {
		receive_window();
		wait_all(WINDOW, receiving);
		MPI_Send(&reply, 1, MPI_BYTE, job.peer, REPLY_TAG, WORLD);
	}
}

static void blocking_stream(void) {
	static unsigned char reply;
	if (job.rank < job.peer) {
		for (int i = 0; i < WINDOW; i++) MPI_Send(out[i], work.size, MPI_BYTE, job.peer, DATA_TAG, WORLD);
		MPI_Recv(&reply, 1, MPI_BYTE, job.peer, REPLY_TAG, WORLD, MPI_STATUS_IGNORE);
	} else {
		for (int i = 0; i < WINDOW; i++) MPI_Recv(in[i], work.size, MPI_BYTE, job.peer, DATA_TAG, WORLD, MPI_STATUS_IGNORE);
		MPI_Send(&reply, 1, MPI_BYTE, job.peer, REPLY_TAG, WORLD);
	}
}

static void exchange_set_up(void) {
	out[0] = add(&work.sends, from(job.rank));
	in[0] = add(&work.receives, from(job.peer));
}

static void exchange(void) {
	MPI_Request requests[2];
	MPI_Irecv(in[0], work.size, MPI_BYTE, job.peer, DATA_TAG, WORLD, &requests[0]);
	MPI_Isend(out[0], work.size, MPI_BYTE, job.peer, DATA_TAG, WORLD, &requests[1]);
	wait_all(2, requests);
}

static void two_streams_set_up(void) {
	window_of(out, &work.sends, job.rank);
	window_of(in, &work.receives, job.peer);
	work.operations = 2 * WINDOW;
}

static void two_streams(void) {
	receive_window();
	send_window();
	wait_all(WINDOW, sending);
	wait_all(WINDOW, receiving);
}

static unsigned char *field;
static int neighbours[2];
static long step;

static void halo_set_up(void) {
	neighbours[0] = (job.rank + job.ranks - 1) % job.ranks;
	neighbours[1] = (job.rank + 1) % job.ranks;
	field = take(work.size + PAGE);
	fill((struct block){.data = field, .bytes = work.size + PAGE}, 0);
	for (int side = 0; side < 2; side++) out[side] = take(work.size);
	for (int side = 0; side < 2; side++) in[side] = take(work.size);
	step = 0;
}

static const unsigned char *face(int sender, int side) { return field + (step + 7 * (2 * sender + side)) % FACE_PLACES * CACHE_LINE; }

static void halo(void) {
	MPI_Request requests[4];
	step++;
	for (int side = 0; side < 2; side++) MPI_Irecv(in[side], work.size, MPI_BYTE, neighbours[side], 1 - side, WORLD, &requests[side]);
	for (int side = 0; side < 2; side++) memcpy(out[side], face(job.rank, side), work.size);
	for (int side = 0; side < 2; side++) MPI_Isend(out[side], work.size, MPI_BYTE, neighbours[side], side, WORLD, &requests[2 + side]);
	wait_all(4, requests);
	for (int side = 0; side < 2; side++)
		if (memcmp(in[side], face(neighbours[side], 1 - side), work.size))
			fail(1, "halo of %d bytes: wrong data arrived: the face from rank %d in step %ld", work.size, neighbours[side], step);
}

static void barrier(void) { MPI_Barrier(WORLD); }

static void bcast_set_up(void) { in[0] = add(job.rank == ROOT ? &work.sends : &work.receives, from(ROOT)); }
static void bcast(void) { MPI_Bcast(in[0], work.size, MPI_BYTE, ROOT, WORLD); }

static void sum_set_up(void) {
	out[0] = add(&work.sends, (struct block){.bytes = work.size, .weight = job.rank + 1});
	in[0] = add(&work.receives, (struct block){.bytes = work.size, .weight = job.ranks * (job.ranks + 1.0) / 2});
}

static void reduce_set_up(void) {
	sum_set_up();
	if (job.rank != ROOT) work.receives.count = 0;
}

static void reduce(void) { MPI_Reduce(out[0], in[0], work.size / sizeof(double), MPI_DOUBLE, MPI_SUM, ROOT, WORLD); }
static void allreduce(void) { MPI_Allreduce(out[0], in[0], work.size / sizeof(double), MPI_DOUBLE, MPI_SUM, WORLD); }

double spin(double seconds) {
	double spent = 0;
	for (double start = MPI_Wtime(); spent < seconds;) spent = MPI_Wtime() - start;
	return spent;
}

static void iallreduce(void) {
	MPI_Request request;
	MPI_Iallreduce(out[0], in[0], work.size / sizeof(double), MPI_DOUBLE, MPI_SUM, WORLD, &request);
	if (work.compute > 0) work.computed = spin(work.compute);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void from_each(size_t position) {
	size_t size = work.size;
	in[0] = take(job.ranks * size);
	for (int sender = 0; sender < job.ranks; sender++)
		add(&work.receives, (struct block){.data = in[0] + sender * size, .bytes = size, .sender = sender, .position = position});
}

static void allgather_set_up(void) {
	out[0] = add(&work.sends, from(job.rank));
	from_each(0);
}

static void alltoall_set_up(void) {
	out[0] = add(&work.sends, (struct block){.bytes = (size_t)job.ranks * work.size, .sender = job.rank});
	from_each((size_t)job.rank * work.size);
}

static void allgather(void) { MPI_Allgather(out[0], work.size, MPI_BYTE, in[0], work.size, MPI_BYTE, WORLD); }
static void alltoall(void) { MPI_Alltoall(out[0], work.size, MPI_BYTE, in[0], work.size, MPI_BYTE, WORLD); }

static const struct defaults latency = {{10000, 100}, {1000, 10}, 4 << 20};
static const struct defaults bandwidth = {{100, 10}, {20, 2}, 4 << 20};
static const struct defaults collective = {{1000, 100}, {100, 10}, 1 << 20};
static const struct defaults faces = {{1000, 100}, {100, 10}, 128 * 128 * sizeof(double)};
static const struct defaults columns = {{1000, 100}, {100, 10}, 4096 * sizeof(double)};

static const struct test tests[] = {
	{"latency", ONE_PAIR, LATENCY, 1, CONTIGUOUS, &latency, {.fixed = 2}, ping_pong_set_up, ping_pong},
	{"multi_lat", PAIRS, LATENCY, 1, CONTIGUOUS, &latency, {.fixed = 2}, ping_pong_set_up, ping_pong},
	{"bw", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, stream_set_up, stream},
	{"stream", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, stream_set_up, stream},
	{"bw_blocking", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, stream_set_up, blocking_stream},
	{"bibw", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 2}, two_streams_set_up, two_streams},
	{"mbw_mr", PAIRS, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, stream_set_up, stream},
	{"exchange", ONE_PAIR, LATENCY, 1, CONTIGUOUS, &latency, {.fixed = 2}, exchange_set_up, exchange},
	{"halo", ANY_RANKS, LATENCY, 1, CONTIGUOUS, &collective, {.fixed = 5}, halo_set_up, halo},
	{"face_x", ONE_PAIR, LATENCY, sizeof(double), SQUARE, &faces, {.array = face_array}, face_x_set_up, part_ping_pong},
	{"face_y", ONE_PAIR, LATENCY, sizeof(double), SQUARE, &faces, {.array = face_array}, face_y_set_up, part_ping_pong},
	{"face_z", ONE_PAIR, LATENCY, sizeof(double), SQUARE, &faces, {.array = face_array}, face_z_set_up, part_ping_pong},
	{"column", ONE_PAIR, LATENCY, sizeof(double), LINE, &columns, {.array = column_array}, column_set_up, part_ping_pong},
	{"transpose", ANY_RANKS, COLLECTIVE, sizeof(double), SQUARE, &collective, {.per_rank = 2}, transpose_set_up, transpose},
	{"halo_3d", ANY_RANKS, LATENCY, sizeof(double), SQUARE, &faces, {.array = halo_array}, halo_3d_set_up, halo_3d},
	{"put_latency", ONE_PAIR, ONE_SIDED, 1, CONTIGUOUS, &latency, {.fixed = 1}, put_set_up, put},
	{"get_latency", ONE_PAIR, ONE_SIDED, 1, CONTIGUOUS, &latency, {.fixed = 1}, get_set_up, get},
	{"fop_latency", ONE_PAIR, ONE_SIDED, 0, CONTIGUOUS, &latency, {0}, fetch_and_add_set_up, fetch_and_add},
	{"barrier", ANY_RANKS, COLLECTIVE, 0, CONTIGUOUS, &collective, {0}, NULL, barrier},
	{"bcast", ANY_RANKS, COLLECTIVE, 1, CONTIGUOUS, &collective, {.fixed = 1}, bcast_set_up, bcast},
	{"reduce", ANY_RANKS, COLLECTIVE, sizeof(double), CONTIGUOUS, &collective, {.fixed = 2}, reduce_set_up, reduce},
	{"allreduce", ANY_RANKS, COLLECTIVE, sizeof(double), CONTIGUOUS, &collective, {.fixed = 2}, sum_set_up, allreduce},
	{"allgather", ANY_RANKS, COLLECTIVE, 1, CONTIGUOUS, &collective, {.fixed = 1, .per_rank = 1}, allgather_set_up, allgather},
	{"alltoall", ANY_RANKS, COLLECTIVE, 1, CONTIGUOUS, &collective, {.per_rank = 2}, alltoall_set_up, alltoall},
	{"iallreduce", ANY_RANKS, OVERLAP, sizeof(double), CONTIGUOUS, &collective, {.fixed = 2}, sum_set_up, iallreduce},
	{"init", ANY_RANKS, START_UP, 0, CONTIGUOUS, NULL, {0}, NULL, NULL},
};

const struct test *find_test(const char *name) {
	if (!strncmp(name, "osu_", 4)) name += 4;
	for (size_t i = 0; i < sizeof tests / sizeof *tests; i++)
		if (!strcmp(tests[i].name, name)) return &tests[i];
	return NULL;
}

/* The table of all tests, which has the rows of mpibench's tests.go. */
#include "twin.h"

#include <string.h>

static const struct defaults latency = {{10000, 100}, {1000, 10}, 1, 4 << 20};
static const struct defaults bandwidth = {{100, 10}, {20, 2}, 1, 4 << 20};
static const struct defaults collective = {{1000, 100}, {100, 10}, 1, 1 << 20};
static const struct defaults strided = {{100, 10}, {20, 2}, 1, 1 << 20};
static const struct defaults faces = {{1000, 100}, {100, 10}, 1, 128 * 128 * sizeof(double)};
static const struct defaults columns = {{1000, 100}, {100, 10}, 1, 4096 * sizeof(double)};
static const struct defaults files = {{10, 2}, {10, 2}, PAGE, 16 << 20};
static const struct defaults links = {{200, 20}, {10, 2}, 8, 1 << 20};

/* The rows of a collective and of its non-blocking form. The last arguments are its buffers. */
#define BOTH_FORMS(name, element, set_up, ...)                                                   \
	    {#name, ANY_RANKS, COLLECTIVE, element, CONTIGUOUS, &collective, {__VA_ARGS__}, set_up, name}, \
	    {"i" #name, ANY_RANKS, OVERLAP, element, CONTIGUOUS, &collective, {__VA_ARGS__}, set_up, name}

const struct test tests[] = {
	{"init", ANY_RANKS, START_UP, 0, CONTIGUOUS, NULL, {0}, NULL, NULL},

	{"latency", ONE_PAIR, LATENCY, 1, CONTIGUOUS, &latency, {.fixed = 2}, ping_pong_set_up, ping_pong},
	{"multi_lat", PAIRS, LATENCY, 1, CONTIGUOUS, &latency, {.fixed = 2}, ping_pong_set_up, ping_pong},
	{"bw", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, stream_set_up, stream},
	{"stream", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, stream_set_up, stream},
	{"bw_blocking", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, stream_set_up, blocking_stream},
	{"bibw", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 2}, two_streams_set_up, two_streams},
	{"mbw_mr", PAIRS, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, stream_set_up, stream},
	{"exchange", ONE_PAIR, LATENCY, 1, CONTIGUOUS, &latency, {.fixed = 2}, exchange_set_up, exchange},
	{"halo", ANY_RANKS, LATENCY, 1, CONTIGUOUS, &collective, {.fixed = 5}, halo_set_up, halo},

	{"latency_persistent", ONE_PAIR, LATENCY, 1, CONTIGUOUS, &latency, {.fixed = 2}, persistent_ping_pong_set_up, persistent_ping_pong},
	{"bw_persistent", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, persistent_stream_set_up, stream},
	{"bibw_persistent", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 2}, persistent_two_streams_set_up, two_streams},

	{"latency_strided", ONE_PAIR, LATENCY, 1, VECTOR, &collective, {.fixed = 2}, ping_pong_set_up, ping_pong},
	{"bw_strided", ONE_PAIR, BANDWIDTH, 1, VECTOR, &strided, {.per_slot = 1}, stream_set_up, stream},
	{"bibw_strided", ONE_PAIR, BANDWIDTH, 1, VECTOR, &strided, {.per_slot = 2}, two_streams_set_up, two_streams},

	{"face_x", ONE_PAIR, LATENCY, sizeof(double), SQUARE, &faces, {.array = face_array}, face_x_set_up, part_ping_pong},
	{"face_y", ONE_PAIR, LATENCY, sizeof(double), SQUARE, &faces, {.array = face_array}, face_y_set_up, part_ping_pong},
	{"face_z", ONE_PAIR, LATENCY, sizeof(double), SQUARE, &faces, {.array = face_array}, face_z_set_up, part_ping_pong},
	{"column", ONE_PAIR, LATENCY, sizeof(double), LINE, &columns, {.array = column_array}, column_set_up, part_ping_pong},
	{"transpose", ANY_RANKS, COLLECTIVE, sizeof(double), SQUARE, &collective, {.per_rank = 2}, transpose_set_up, transpose},
	{"halo_3d", ANY_RANKS, LATENCY, sizeof(double), SQUARE, &faces, {.array = halo_array}, halo_3d_set_up, halo_3d},

	{"put_latency", ONE_PAIR, ONE_SIDED, 1, CONTIGUOUS, &latency, {.fixed = 1}, put_set_up, put},
	{"get_latency", ONE_PAIR, ONE_SIDED, 1, CONTIGUOUS, &latency, {.fixed = 1}, get_set_up, get},
	{"acc_latency", ONE_PAIR, ONE_SIDED, sizeof(double), CONTIGUOUS, &latency, {.fixed = 1}, accumulate_set_up, accumulate},
	{"fop_latency", ONE_PAIR, ONE_SIDED, 0, CONTIGUOUS, &latency, {0}, counter_set_up, fetch_and_add},
	{"cas_latency", ONE_PAIR, ONE_SIDED, 0, CONTIGUOUS, &latency, {0}, counter_set_up, compare_and_swap},
	{"put_bw", ONE_PAIR, ONE_SIDED_BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, put_stream_set_up, put_stream},
	{"get_bw", ONE_PAIR, ONE_SIDED_BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 1}, get_stream_set_up, get_stream},
	{"put_bibw", ONE_PAIR, BANDWIDTH, 1, CONTIGUOUS, &bandwidth, {.per_slot = 2}, two_put_streams_set_up, two_put_streams},

	BOTH_FORMS(barrier, 0, NULL, 0),
	BOTH_FORMS(bcast, 1, bcast_set_up, .fixed = 1),
	BOTH_FORMS(gather, 1, gather_set_up, .fixed = 1, .per_rank_at_root = 1),
	BOTH_FORMS(gatherv, 1, gather_set_up, .fixed = 1, .per_rank_at_root = 1),
	BOTH_FORMS(scatter, 1, scatter_set_up, .fixed = 1, .per_rank_at_root = 1),
	BOTH_FORMS(scatterv, 1, scatter_set_up, .fixed = 1, .per_rank_at_root = 1),
	BOTH_FORMS(allgather, 1, allgather_set_up, .fixed = 1, .per_rank = 1),
	BOTH_FORMS(allgatherv, 1, allgather_set_up, .fixed = 1, .per_rank = 1),
	BOTH_FORMS(alltoall, 1, alltoall_set_up, .per_rank = 2),
	BOTH_FORMS(alltoallv, 1, alltoall_set_up, .per_rank = 2),
	BOTH_FORMS(alltoallw, 1, alltoall_set_up, .per_rank = 2),
	BOTH_FORMS(reduce, sizeof(double), reduce_set_up, .fixed = 2),
	BOTH_FORMS(allreduce, sizeof(double), allreduce_set_up, .fixed = 2),
	BOTH_FORMS(reduce_scatter, sizeof(double), reduce_scatter_set_up, .fixed = 2),
	BOTH_FORMS(reduce_scatter_block, sizeof(double), reduce_scatter_block_set_up, .fixed = 2),
	BOTH_FORMS(scan, sizeof(double), scan_set_up, .fixed = 2),
	BOTH_FORMS(exscan, sizeof(double), exscan_set_up, .fixed = 2),

	BOTH_FORMS(neighbor_allgather, 1, ring_gather_set_up, .fixed = 3),
	BOTH_FORMS(neighbor_alltoall, 1, ring_exchange_set_up, .fixed = 4),
	BOTH_FORMS(neighbor_alltoallv, 1, ring_exchange_set_up, .fixed = 4),
	BOTH_FORMS(neighbor_alltoallw, 1, ring_exchange_set_up, .fixed = 4),

	{"all_pairs", ANY_RANKS, ALL_PAIRS, 1, CONTIGUOUS, &links, {.fixed = 2}, NULL, NULL},
	{"file_write", ANY_RANKS, FILE_BANDWIDTH, 1, CONTIGUOUS, &files, {.fixed = 2}, file_write_set_up, file_write},
	{0},
};

const struct test *find_test(const char *name, const char *suffix) {
	if (!strncmp(name, "osu_", 4)) name += 4;
	size_t length = strlen(name);
	for (const struct test *t = tests; t->name; t++)
		if (!strncmp(t->name, name, length) && !strcmp(t->name + length, suffix)) return t;
	return NULL;
}

bool has_rate(const struct test *t) { return t->kind == BANDWIDTH || t->kind == ONE_SIDED_BANDWIDTH || t->kind == FILE_BANDWIDTH; }

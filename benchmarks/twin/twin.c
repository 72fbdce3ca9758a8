/* The C twin of ../mpibench: the same tests, arguments and output, for any MPI.
 *
 *     mpicc -O2 twin.c -o twin && mpirun -n 2 ./twin latency 8 100000
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WINDOW 64
#define WORLD MPI_COMM_WORLD

static int rank, ranks, size;
static unsigned char *out, *in;

static void fail(const char *why) {
	fprintf(stderr, "twin: %s\n", why);
	MPI_Abort(WORLD, 1);
}

/* Page-aligned and written, as Go's large buffers are. */
static unsigned char *filled(size_t bytes, int owner) {
	void *p;
	if (posix_memalign(&p, 4096, bytes + 1)) fail("out of memory");
	return memset(p, owner + 1, bytes);
}

static int holds(const unsigned char *p, size_t bytes, int owner) {
	for (size_t i = 0; i < bytes; i++)
		if (p[i] != (unsigned char)(owner + 1)) return 0;
	return 1;
}

static void latency_init(void) { out = filled(size, rank), in = filled(size, rank); }
static int latency_correct(void) { return holds(in, size, 1 - rank); }
static void latency(void) {
	if (rank == 0) MPI_Send(out, size, MPI_BYTE, 1, 0, WORLD);
	MPI_Recv(in, size, MPI_BYTE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
	if (rank == 1) MPI_Send(out, size, MPI_BYTE, 0, 0, WORLD);
}

static void stream_init(void) { in = filled((size_t)WINDOW * size, rank); }
static int stream_correct(void) { return holds(in, (size_t)WINDOW * size, 0); }
static void stream(void) {
	MPI_Request requests[WINDOW];
	MPI_Status *ignored = MPI_STATUSES_IGNORE;
	for (size_t i = 0; i < WINDOW; i++) {
		if (rank == 0) MPI_Isend(in + i * size, size, MPI_BYTE, 1, 0, WORLD, &requests[i]);
		else MPI_Irecv(in + i * size, size, MPI_BYTE, 0, 0, WORLD, &requests[i]);
	}
	MPI_Waitall(WINDOW, requests, ignored);
	if (rank == 1) MPI_Send(NULL, 0, MPI_BYTE, 0, 1, WORLD);
	else MPI_Recv(NULL, 0, MPI_BYTE, 1, 1, WORLD, MPI_STATUS_IGNORE);
}

static void allreduce_init(void) {
	latency_init();
	for (int i = 0; i < size / 8; i++) ((double *)out)[i] = rank + 1;
}
static int allreduce_correct(void) {
	for (int i = 0; i < size / 8; i++)
		if (((double *)in)[i] != ranks * (ranks + 1) / 2) return 0;
	return 1;
}
static void allreduce(void) { MPI_Allreduce(out, in, size / 8, MPI_DOUBLE, MPI_SUM, WORLD); }

static void allgather_init(void) { out = filled(size, rank), in = filled((size_t)ranks * size, -2); }
static int allgather_correct(void) {
	for (int r = 0; r < ranks; r++)
		if (!holds(in + (size_t)r * size, size, r)) return 0;
	return 1;
}
static void allgather(void) { MPI_Allgather(out, size, MPI_BYTE, in, size, MPI_BYTE, WORLD); }

static void barrier(void) { MPI_Barrier(WORLD); }

static const struct test {
	const char *name;
	void (*init)(void), (*iterate)(void);
	int (*correct)(void);
	int operations, pair;
} tests[] = {
	{"latency", latency_init, latency, latency_correct, 2, 1},
	{"stream", stream_init, stream, stream_correct, WINDOW, 1},
	{"allreduce", allreduce_init, allreduce, allreduce_correct, 1, 0},
	{"allgather", allgather_init, allgather, allgather_correct, 1, 0},
	{"barrier", NULL, barrier, NULL, 1, 0},
	{NULL, NULL, NULL, NULL, 0, 0},
};

int main(int argc, char **argv) {
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &ranks);
	if (argc != 4) fail("usage: twin TEST BYTES ITERATIONS");
	const struct test *t = tests;
	while (t->name && strcmp(t->name, argv[1])) t++;
	long iterations = atol(argv[3]);
	size = atoi(argv[2]);
	if (!t->name || size < 0 || iterations < 1) fail("unknown test, or bad size or iterations");
	if (t->pair && ranks != 2) fail("this test takes 2 ranks");

	if (t->init) t->init();
	for (long i = 0; i < iterations / 10; i++) t->iterate();
	MPI_Barrier(WORLD);
	double start = MPI_Wtime();
	for (long i = 0; i < iterations; i++) t->iterate();
	double elapsed = MPI_Wtime() - start, slowest;
	MPI_Allreduce(&elapsed, &slowest, 1, MPI_DOUBLE, MPI_MAX, WORLD);

	if (t->correct && !t->correct()) fail("wrong data arrived");
	if (rank == 0)
		printf("%s %d ranks %d bytes %.4f us\n", t->name, ranks, size, slowest * 1e6 / iterations / t->operations);
	return MPI_Finalize();
}

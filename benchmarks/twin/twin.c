/* The C twin of ../mpibench: the same tests, flags and method, for any MPI. It prints CSV.
 *
 *     mpicc -O2 *.c -o twin && mpirun -n 2 ./twin latency -m 8:64K
 */
#include "twin.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

struct job job;

static bool serving;

void fail(int status, const char *format, ...) {
	char why[512];
	va_list args;
	va_start(args, format);
	vsnprintf(why, sizeof why, format, args);
	va_end(args);
	fprintf(stderr, "twin: %s\n", why);
	int started;
	MPI_Initialized(&started);
	if (started) MPI_Abort(MPI_COMM_WORLD, status);
	exit(status);
}

void *reallocate(void *memory, size_t bytes) {
	if (!(memory = realloc(memory, bytes + 1))) fail(1, "out of memory");
	return memory;
}

static void sweep(void) {
	int posted = options.posted;
	struct block out = {.data = reallocate(NULL, posted), .bytes = posted, .sender = job.rank};
	struct block in = {.data = reallocate(NULL, posted), .bytes = posted, .sender = job.peer};
	MPI_Request *requests = reallocate(NULL, posted * sizeof *requests);
	fill(out, 0);
	for (int i = 0; i < posted; i++) MPI_Irecv(in.data + i, 1, MPI_BYTE, job.peer, FIRST_POSTED_TAG + i, WORLD, &requests[i]);

	new_arena(footprint(job.rank, job.ranks, largest_size()));
	for (int i = 0; i < options.size_count; i++) {
		new_workload(options.sizes[i]);
		if (i == 0 && options.duration > 0 && !serving) { /* a short first run also times what start-up has left to do */
			measure();
			new_workload(options.sizes[i]);
		}
		print(options.sizes[i], measure());
	}
	free_workload();

	for (int i = 0; i < posted; i++) MPI_Send(out.data + i, 1, MPI_BYTE, job.peer, FIRST_POSTED_TAG + i, WORLD);
	wait_all(posted, requests);
	check(in, 0);
	free(out.data);
	free(in.data);
	free(requests);
}

static void sweep_beside_idlers(void) {
	int ranks = job.ranks;
	MPI_Comm_split(WORLD, job.rank < 2 ? 0 : MPI_UNDEFINED, 0, &job.team);
	if (job.rank >= 2) {
		MPI_Recv(NULL, 0, MPI_BYTE, 0, RELEASE_TAG, WORLD, MPI_STATUS_IGNORE);
		return;
	}
	job.ranks = 2;
	job.peer = 1 - job.rank;
	sweep();
	MPI_Comm_free(&job.team);
	for (int idler = 2; job.rank == 0 && idler < ranks; idler++) MPI_Send(NULL, 0, MPI_BYTE, idler, RELEASE_TAG, WORLD);
}

/* MPI_Wtime may not be called before MPI_Init. */
static double clock_micros(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static void run_test(MPI_Comm world, double start_up) {
	static unsigned tests_run;
	fillings = tests_run++;
	job.world = job.team = world;
	if (world == MPI_COMM_NULL) return;
	MPI_Comm_rank(WORLD, &job.rank);
	MPI_Comm_size(WORLD, &job.ranks);
	job.peer = (job.rank + job.ranks / 2) % job.ranks;
	check_ranks(job.ranks);
	if (options.test->kind == START_UP) print(options.sizes[0], summarize(1, start_up));
	else if (options.test->kind == ALL_PAIRS) all_pairs();
	else if (options.idle) sweep_beside_idlers();
	else sweep();
}

/* Runs every test, on the sizes and ranks that suit it, as mpibench's command.go does. */
static void run_all(double start_up) {
	int rank, size;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (const struct test *t = tests; t->name; t++) {
		choose(t);
		int ranks = ranks_for(t->ranks, size), kept = 0;
		bool suits = ranks > 0 && (t->kind != ALL_PAIRS || site.hosts > 1);
		for (int i = 0; suits && i < options.size_count; i++)
			if (mib_on_host(ranks, options.sizes[i]) <= options.memory_mib) options.sizes[kept++] = options.sizes[i];
		if (rank == 0 && (!kept || kept < options.size_count)) fprintf(stderr, "twin: left out: %s%s\n", kept ? "the larger sizes of " : "", t->name);
		if (!(options.size_count = kept)) continue;
		MPI_Comm world = MPI_COMM_WORLD;
		if (ranks < size) MPI_Comm_split(MPI_COMM_WORLD, rank < ranks - 1 || rank == size - 1 ? 0 : MPI_UNDEFINED, 0, &world);
		run_test(world, start_up);
		if (ranks < size && world != MPI_COMM_NULL) MPI_Comm_free(&world);
		MPI_Barrier(MPI_COMM_WORLD);
	}
}

static void run(double start_up) {
	survey();
	print_header();
	if (options.all) run_all(start_up);
	else run_test(MPI_COMM_WORLD, start_up);
}

/* Lets a pair of ranks get over waking up, as mpibench's serve.go does. */
static void settle(void) {
	const double waking = 6e-3, step = 100e-6;
	enum { MAX_STEPS = 100 };
	int ranks;
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	if (ranks == 2) spin(waking);
	for (int i = 0; ranks == 2 && i < MAX_STEPS; i++) {
		double start = MPI_Wtime();
		spin(step);
		MPI_Barrier(MPI_COMM_WORLD);
		double slowest = MPI_Wtime() - start;
		MPI_Allreduce(MPI_IN_PLACE, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
		if (slowest < step * 3 / 2) return;
	}
}

/* Runs the command lines that come from the Unix socket at path, as mpibench's serve.go does. */
static void serve(const char *path) {
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	if (strlen(path) >= sizeof address.sun_path) fail(1, "the path %s is too long for a socket", path);
	strcpy(address.sun_path, path);
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address)) fail(1, "cannot connect to %s", path);
	FILE *lines = fdopen(fd, "r");
	if (!lines || !(results = fdopen(dup(fd), "w"))) fail(1, "cannot open %s", path);

	char *line = NULL;
	size_t capacity = 0;
	while (getline(&line, &capacity, lines) > 0) {
		enum { MAX_WORDS = 64 };
		char *words[MAX_WORDS + 1] = {"twin"};
		int count = 1;
		for (char *word = strtok(line, " \t\n"); word; word = strtok(NULL, " \t\n")) {
			if (count == MAX_WORDS) fail(1, "a command line has too many words");
			words[count++] = word;
		}
		parse(count, words);
		if (options.test->kind == START_UP) fail(1, "init needs a launch of its own");
		settle();
		run(0);
		MPI_Barrier(MPI_COMM_WORLD); /* no rank may sleep while another needs it to make progress */
		fputc('\n', results);
		fflush(results);
	}
	free(line);
}

int main(int argc, char **argv) {
	results = stdout;
	serving = argc == 3 && !strcmp(argv[1], "-serve");
	if (!serving) parse(argc, argv);
	double start = clock_micros();
	MPI_Init(&argc, &argv);
	if (serving) serve(argv[2]);
	else run(clock_micros() - start);
	return MPI_Finalize();
}

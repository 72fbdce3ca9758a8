/* The one-sided tests of mpibench's onesided.go. */
#include "twin.h"

#include <inttypes.h>
#include <string.h>

static MPI_Win win;
static unsigned char *exposed, *buffer;
static int64_t fetched;

static void free_window(void) { MPI_Win_free(&win); }

static void allocate(size_t bytes, int unit) {
	MPI_Win_allocate(bytes, unit, MPI_INFO_NULL, WORLD, &exposed, &win);
	memset(exposed, 0, bytes);
	work.free = free_window;
}

/* Sets up copies from the sender, between so many buffers of the origin and places in the window of the target. */
static void copy_set_up(int sender, size_t buffers) {
	size_t bytes = buffers * work.size;
	allocate(bytes, 1);
	buffer = job.rank == ORIGIN ? take(bytes) : exposed;
	add(job.rank == sender ? &work.sends : &work.receives, (struct block){.data = buffer, .bytes = bytes, .sender = sender});
}

void put_set_up(void) { copy_set_up(ORIGIN, 1); }
void get_set_up(void) { copy_set_up(TARGET, 1); }

void put(void) {
	MPI_Put(buffer, work.size, MPI_BYTE, TARGET, 0, work.size, MPI_BYTE, win);
	MPI_Win_flush(TARGET, win);
}

void get(void) {
	MPI_Get(buffer, work.size, MPI_BYTE, TARGET, 0, work.size, MPI_BYTE, win);
	MPI_Win_flush(TARGET, win);
}

static size_t place(int message) { return options.multiple ? (size_t)message * work.size : 0; }

static void put_window(int rank) {
	for (int i = 0; i < WINDOW; i++) MPI_Put(buffer + place(i), work.size, MPI_BYTE, rank, place(i), work.size, MPI_BYTE, win);
}

void put_stream_set_up(void) {
	copy_set_up(ORIGIN, slots());
	work.operations = WINDOW;
}

void put_stream(void) {
	put_window(TARGET);
	MPI_Win_flush(TARGET, win);
}

void get_stream_set_up(void) {
	copy_set_up(TARGET, slots());
	work.operations = WINDOW;
}

void get_stream(void) {
	for (int i = 0; i < WINDOW; i++) MPI_Get(buffer + place(i), work.size, MPI_BYTE, TARGET, place(i), work.size, MPI_BYTE, win);
	MPI_Win_flush(TARGET, win);
}

void two_put_streams_set_up(void) {
	size_t bytes = (size_t)slots() * work.size;
	allocate(bytes, 1);
	buffer = add(&work.sends, (struct block){.bytes = bytes, .sender = job.rank});
	add(&work.receives, (struct block){.data = exposed, .bytes = bytes, .sender = job.peer});
	work.operations = 2 * WINDOW;
	MPI_Win_fence(0, win);
}

void two_put_streams(void) {
	put_window(job.peer);
	MPI_Win_fence(0, win);
}

static void check_sums(void) {
	if (job.rank == TARGET) check((struct block){.data = exposed, .bytes = work.size, .weight = work.accesses}, 0);
}

void accumulate_set_up(void) {
	allocate(work.size, sizeof(double));
	buffer = take(work.size);
	fill((struct block){.data = buffer, .bytes = work.size, .weight = 1}, 0);
	work.verify = check_sums;
}

void accumulate(void) {
	int count = work.size / sizeof(double);
	MPI_Accumulate(buffer, count, MPI_DOUBLE, TARGET, 0, count, MPI_DOUBLE, MPI_SUM, win);
	MPI_Win_flush(TARGET, win);
}

static void check_counter(void) {
	int64_t counter = job.rank == ORIGIN ? fetched + 1 : *(int64_t *)exposed;
	if (counter != work.accesses)
		fail(1, "%s: wrong data arrived: the counter is %" PRId64 " after %" PRId64 " additions", options.test->name, counter, work.accesses);
}

void counter_set_up(void) {
	allocate(sizeof fetched, sizeof fetched);
	fetched = -1;
	work.verify = check_counter;
}

void fetch_and_add(void) {
	static const int64_t one = 1;
	MPI_Fetch_and_op(&one, &fetched, MPI_INT64_T, TARGET, 0, MPI_SUM, win);
	MPI_Win_flush(TARGET, win);
}

void compare_and_swap(void) {
	int64_t want = fetched + 1, next = want + 1;
	MPI_Compare_and_swap(&next, &want, &fetched, MPI_INT64_T, TARGET, 0, win);
	MPI_Win_flush(TARGET, win);
}

double epoch(int n) {
	double total = 0;
	MPI_Barrier(job.team);
	if (job.rank == ORIGIN) {
		MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, win);
		total = loop(n);
		MPI_Win_unlock(TARGET, win);
	}
	MPI_Barrier(job.team);
	work.accesses += n;
	return total;
}

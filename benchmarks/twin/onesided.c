/* The one-sided tests of mpibench's onesided.go. */
#include "twin.h"

#include <inttypes.h>

static MPI_Win win = MPI_WIN_NULL;
static unsigned char *exposed, *buffer;
static int64_t fetched;

static void allocate(int bytes, int unit) { MPI_Win_allocate(bytes, unit, MPI_INFO_NULL, WORLD, &exposed, &win); }

void free_window(void) {
	if (win != MPI_WIN_NULL) MPI_Win_free(&win);
}

/* Sets up a copy from the sender, between a buffer of the origin and the window of the target. */
static void copy_set_up(int sender) {
	allocate(work.size, 1);
	buffer = job.rank == ORIGIN ? take(work.size) : exposed;
	add(job.rank == sender ? &work.sends : &work.receives, (struct block){.data = buffer, .bytes = work.size, .sender = sender});
}

void put_set_up(void) { copy_set_up(ORIGIN); }
void get_set_up(void) { copy_set_up(TARGET); }

void put(void) {
	MPI_Put(buffer, work.size, MPI_BYTE, TARGET, 0, work.size, MPI_BYTE, win);
	MPI_Win_flush(TARGET, win);
}

void get(void) {
	MPI_Get(buffer, work.size, MPI_BYTE, TARGET, 0, work.size, MPI_BYTE, win);
	MPI_Win_flush(TARGET, win);
}

static void check_counter(void) {
	int64_t counter = job.rank == ORIGIN ? fetched + 1 : *(int64_t *)exposed;
	if (counter != work.accesses)
		fail(1, "%s: wrong data arrived: the counter is %" PRId64 " after %" PRId64 " additions", options.test->name, counter, work.accesses);
}

void fetch_and_add_set_up(void) {
	allocate(sizeof fetched, sizeof fetched);
	*(int64_t *)exposed = 0;
	fetched = -1;
	work.check_counter = check_counter;
}

void fetch_and_add(void) {
	static const int64_t one = 1;
	MPI_Fetch_and_op(&one, &fetched, MPI_INT64_T, TARGET, 0, MPI_SUM, win);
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

/* The test of mpibench's halo.go. */
#include "twin.h"

#include <string.h>

enum { FACE_PLACES = 61, CACHE_LINE = 64 };

static unsigned char *field, *out[2], *in[2];
static int neighbours[2];
static long step;

void halo_set_up(void) {
	neighbours[0] = (job.rank + job.ranks - 1) % job.ranks;
	neighbours[1] = (job.rank + 1) % job.ranks;
	field = take(work.size + PAGE);
	fill((struct block){.data = field, .bytes = work.size + PAGE}, 0);
	for (int side = 0; side < 2; side++) out[side] = take(work.size);
	for (int side = 0; side < 2; side++) in[side] = take(work.size);
	step = 0;
}

static const unsigned char *face(int sender, int side) { return field + (step + 7 * (2 * sender + side)) % FACE_PLACES * CACHE_LINE; }

void halo(void) {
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

/* The buffers, and the data that shows whether a message arrived. */
#include "twin.h"

#include <stdint.h>
#include <stdlib.h>

struct workload work;

static unsigned char *arena;
static size_t used, capacity;

size_t whole_pages(size_t bytes) { return (bytes + PAGE - 1) / PAGE * PAGE; }

/* Keeps the arena of an earlier command line if that is large enough. */
void new_arena(size_t bytes) {
	if (bytes <= capacity) return;
	free(arena);
	capacity = bytes;
	if (!(arena = aligned_alloc(PAGE, bytes))) fail(1, "out of memory");
	for (size_t i = 0; i < bytes; i += PAGE) arena[i] = 1; /* or it would be the kernel's one page of zeros */
}

unsigned char *take(size_t bytes) {
	static size_t empty; /* MPICH refuses two buffers at one address, even if they hold nothing */
	if (!bytes) return arena + (empty += sizeof(double)) % PAGE;
	unsigned char *buffer = arena + used;
	used += whole_pages(bytes);
	return buffer;
}

size_t span(size_t size) { return options.spacing.run ? size / options.spacing.run * options.spacing.stride : size; }

void free_workload(void) {
	if (work.free) work.free();
	free(work.sends.at);
	free(work.receives.at);
	work = (struct workload){0};
}

/* Reuses the buffers of the one before. */
void new_workload(int size) {
	free_workload();
	used = 0;
	work = (struct workload){.size = size, .operations = 1};
	if (options.test->set_up) options.test->set_up();
}

/* Returns the block's data, for which it takes a new buffer if it has none. */
unsigned char *add(struct blocks *list, struct block b) {
	if (!b.data) b.data = take(span(b.bytes));
	list->at = reallocate(list->at, (list->count + 1) * sizeof b);
	list->at[list->count++] = b;
	return b.data;
}

static unsigned char pattern(unsigned round, int sender, size_t position) {
	return round + 101u * sender + ((uint32_t)position * 2654435761u >> 24);
}

static double number(struct block b, unsigned round, size_t i) { return b.weight * (1 + pattern(round, 0, b.position + i)); }

static unsigned char *byte(struct block b, size_t i) {
	return b.data + (b.spacing.run ? i / b.spacing.run * b.spacing.stride + i % b.spacing.run : i);
}

static size_t length(struct plane p) { return p.rows * p.columns; }
static size_t index_of(struct plane p, size_t k) { return p.start + k / p.columns * p.row_stride + k % p.columns * p.column_stride; }
static double *place(struct block b, size_t k) { return (double *)b.data + index_of(b.plane, k); }

static double element(struct block b, unsigned round, size_t k) {
	size_t index = index_of(b.origin, k);
	return 256.0 * index + pattern(round, b.sender, index);
}

void fill(struct block b, unsigned round) {
	if (b.plane.rows)
		for (size_t k = 0; k < length(b.plane); k++) *place(b, k) = element(b, round, k);
	else if (b.weight)
		for (size_t i = 0; i < b.bytes / sizeof(double); i++) ((double *)b.data)[i] = number(b, round, i);
	else
		for (size_t i = 0; i < b.bytes; i++) *byte(b, i) = pattern(round, b.sender, b.position + i);
}

void check(struct block b, unsigned round) {
	if (b.plane.rows) {
		for (size_t k = 0; k < length(b.plane); k++)
			if (*place(b, k) != element(b, round, k))
				fail(1, "%s of %d bytes: wrong data arrived: element %zu from rank %d", options.test->name, work.size, k, b.sender);
		return;
	}
	if (b.weight) {
		for (size_t i = 0; i < b.bytes / sizeof(double); i++)
			if (((double *)b.data)[i] != number(b, round, i))
				fail(1, "%s of %d bytes: wrong data arrived: element %zu of the sum", options.test->name, work.size, i);
		return;
	}
	for (size_t i = 0; i < b.bytes; i++)
		if (*byte(b, i) != pattern(round, b.sender, b.position + i))
			fail(1, "%s of %d bytes: wrong data arrived: byte %zu from rank %d", options.test->name, work.size, b.position + i, b.sender);
}

/* Makes both ends of the block wrong, and leaves the rest in whichever cache has it. */
void spoil(struct block b, unsigned round) {
	if (b.plane.rows) {
		*place(b, 0) = *place(b, length(b.plane) - 1) = -1;
		return;
	}
	if (!b.bytes) return;
	if (b.weight) {
		double *values = (double *)b.data;
		values[0] = values[b.bytes / sizeof(double) - 1] = -1;
		return;
	}
	b.data[0] = ~pattern(round, b.sender, b.position);
	*byte(b, b.bytes - 1) = ~pattern(round, b.sender, b.position + b.bytes - 1);
}

/* What the files of the twin share. Each has the job of its namesake in ../mpibench. */
#ifndef TWIN_H
#define TWIN_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WORLD MPI_COMM_WORLD
#define MAX_ITERATIONS (1 << 30)

enum { WINDOW = 64, PAGE = 4096, UNSET = -1 };
enum { DATA_TAG = 100, REPLY_TAG, RELEASE_TAG, FIRST_POSTED_TAG };
enum { ORIGIN, TARGET }; /* the ranks of a one-sided test */

enum rank_rule { ANY_RANKS, ONE_PAIR, PAIRS };
enum kind { LATENCY, BANDWIDTH, COLLECTIVE, OVERLAP, ONE_SIDED, START_UP };
enum shape { CONTIGUOUS, LINE, SQUARE };

struct counts {
	int iterations, warm_up;
};

struct defaults {
	struct counts small, large;
	int largest;
};

struct test {
	const char *name;
	enum rank_rule ranks;
	enum kind kind;
	int element; /* the bytes that a size is a multiple of, or 0 if it has no size */
	enum shape shape;
	const struct defaults *defaults;
	struct {
		int fixed, per_slot, per_rank;
		size_t (*array)(size_t size); /* the bytes of one more, if not NULL */
	} buffers;
	void (*set_up)(void), (*iterate)(void);
};

extern struct options {
	const struct test *test;
	int *sizes, size_count;
	int iterations, warm_up; /* or UNSET */
	double duration;         /* in seconds */
	bool validate, multiple, idle;
	bool one_line; /* the form TEST BYTES ITERATIONS, whose collectives run back to back */
	int posted, memory_mib;
} options;

/* The team is the ranks that are not idle, which are the first of the world. */
extern struct job {
	MPI_Comm team;
	int rank, ranks, peer;
} job;

/* The rows × columns doubles of an array that one message holds. */
struct plane {
	size_t start, rows, columns, row_stride, column_stride;
};

/* A buffer and what it should hold: bytes, or doubles if the weight is not 0. If the plane has
 * rows, the block is only those doubles, which come from the origin in the sender's array. */
struct block {
	unsigned char *data;
	size_t bytes;
	int sender;
	size_t position;
	double weight;
	struct plane plane, origin;
};

struct blocks {
	struct block *at;
	int count;
};

/* This rank's part in the test at the present size. */
extern struct workload {
	int size, operations;
	struct blocks sends, receives;
	double compute, computed;    /* in seconds */
	int64_t accesses;            /* the iterations of a one-sided test so far */
	void (*check_counter)(void); /* or NULL */
} work;

/* The times of one operation, in microseconds. */
struct result {
	int iterations;
	double avg, min, max, compute, pure;
};

/* twin.c */
_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *reallocate(void *memory, size_t bytes);

/* options.c */
void parse(int argc, char **argv);
void check_ranks(int ranks);
int slots(void);
size_t footprint(int ranks);

/* tests.c */
const struct test *find_test(const char *name);
double spin(double seconds);

/* views.c */
int edge(enum shape shape, size_t size);
bool fits(enum shape shape, size_t size);
size_t face_array(size_t size), column_array(size_t size), halo_array(size_t size);
void face_x_set_up(void), face_y_set_up(void), face_z_set_up(void), column_set_up(void), part_ping_pong(void);
void transpose_set_up(void), transpose(void);
void halo_3d_set_up(void), halo_3d(void);
void free_views(void);

/* onesided.c */
void put_set_up(void), put(void);
void get_set_up(void), get(void);
void fetch_and_add_set_up(void), fetch_and_add(void);
double epoch(int n);
void free_window(void);

/* workload.c */
size_t whole_pages(size_t bytes);
void new_arena(size_t bytes);
unsigned char *take(size_t bytes);
void new_workload(int size);
unsigned char *add(struct blocks *list, struct block b);
void fill(struct block b, unsigned round);
void check(struct block b, unsigned round);
void spoil(struct block b, unsigned round);

/* measure.c */
extern unsigned fillings; /* of the send buffers, which all ranks of a team must count alike */
double loop(int n);
struct result measure(void);
struct result summarize(int iterations, double mine);

#endif

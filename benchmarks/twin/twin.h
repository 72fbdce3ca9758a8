/* What the files of the twin share. Each has the job of its namesake in ../mpibench. */
#ifndef TWIN_H
#define TWIN_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define WORLD job.world
#define MAX_ITERATIONS (1 << 30)

enum { WINDOW = 64, PAGE = 4096, UNSET = -1, ROOT = 0, MIN_ITERATIONS = 3, MAX_SAMPLES = 100000 };
enum { DATA_TAG = 100, REPLY_TAG, RELEASE_TAG, FIRST_POSTED_TAG };
enum { ORIGIN, TARGET }; /* the ranks of a one-sided test */

enum rank_rule { ANY_RANKS, ONE_PAIR, PAIRS };
enum kind { LATENCY, BANDWIDTH, COLLECTIVE, OVERLAP, ONE_SIDED, ONE_SIDED_BANDWIDTH, FILE_BANDWIDTH, ALL_PAIRS, START_UP };
enum shape { CONTIGUOUS, VECTOR, LINE, SQUARE };

struct counts {
	int iterations, warm_up;
};

struct defaults {
	struct counts small, large;
	int smallest, largest;
};

struct test {
	const char *name;
	enum rank_rule ranks;
	enum kind kind;
	int element; /* the bytes that a size is a multiple of, or 0 if it has no size */
	enum shape shape;
	const struct defaults *defaults;
	struct {
		int fixed, per_slot, per_rank, per_rank_at_root;
		size_t (*array)(size_t size); /* the bytes of one more, if not NULL */
	} buffers;
	void (*set_up)(void), (*iterate)(void);
};

/* Runs of bytes that begin a stride apart, or no gaps if the run is 0. */
struct spacing {
	int stride, run;
};

extern struct options {
	bool all;
	const struct test *test;
	int *sizes, size_count;
	int iterations, warm_up; /* or UNSET */
	double duration;         /* in seconds */
	bool validate, percentiles, multiple, idle;
	struct spacing spacing;
	const char *dir;
	bool one_line; /* the form TEST BYTES ITERATIONS, whose collectives run back to back */
	int posted, memory_mib;
} options;

/* The team is the ranks that are not idle, which are the first of the world. */
extern struct job {
	MPI_Comm world, team;
	int rank, ranks, peer;
} job;

/* Where the job runs. Only rank 0 has the list of hosts. */
extern struct site {
	int hosts, most_on_host;
	char *list;
} site;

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
	struct spacing spacing;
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
	void (*verify)(void);        /* checks what is in no block; may be NULL */
	void (*free)(void);          /* or NULL */
	double *sample;              /* if not NULL, where the time of the next iteration goes */
} work;

/* The times of one operation, in microseconds. */
struct result {
	int iterations;
	double avg, min, max, compute, pure;
	double p50, p90, p99;
	const char *from, *to; /* NULL but in all_pairs */
};

/* twin.c */
_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *reallocate(void *memory, size_t bytes);

/* options.c */
void parse(int argc, char **argv);
void choose(const struct test *t);
int ranks_for(enum rank_rule rule, int ranks);
void check_ranks(int ranks);
double mib_on_host(int ranks, int size);
int slots(void);
size_t footprint(int rank, int ranks, int size);
int largest_size(void);

/* report.c */
extern FILE *results;
MPI_Comm first_on_each_host(MPI_Comm all, int *ranks_on_host);
char (*gather_names(MPI_Comm hosts))[MPI_MAX_PROCESSOR_NAME];
void survey(void);
void print_header(void);
void print(int size, struct result r);

/* tests.c */
extern const struct test tests[];
const struct test *find_test(const char *name, const char *suffix);
bool has_rate(const struct test *t);

/* pairs.c */
void wait_all(int count, MPI_Request *requests);
struct block message(int sender, int slot);
void ping_pong_set_up(void), ping_pong(void), exchange_set_up(void), exchange(void);
void stream_set_up(void), stream(void), blocking_stream(void), two_streams_set_up(void), two_streams(void);
void persistent_ping_pong_set_up(void), persistent_ping_pong(void);
void persistent_stream_set_up(void), persistent_two_streams_set_up(void);

/* halo.c */
void halo_set_up(void), halo(void);

/* collectives.c: each call has the form that the test's kind asks for. */
void bcast_set_up(void), gather_set_up(void), scatter_set_up(void), allgather_set_up(void), alltoall_set_up(void);
void reduce_set_up(void), allreduce_set_up(void), scan_set_up(void), exscan_set_up(void);
void reduce_scatter_set_up(void), reduce_scatter_block_set_up(void), ring_gather_set_up(void), ring_exchange_set_up(void);
void barrier(void), bcast(void), gather(void), gatherv(void), scatter(void), scatterv(void), allgather(void), allgatherv(void);
void alltoall(void), alltoallv(void), alltoallw(void);
void reduce(void), allreduce(void), reduce_scatter(void), reduce_scatter_block(void), scan(void), exscan(void);
void neighbor_allgather(void), neighbor_alltoall(void), neighbor_alltoallv(void), neighbor_alltoallw(void);

/* file.c */
void file_write_set_up(void), file_write(void);

/* allpairs.c */
void all_pairs(void);

/* views.c */
int edge(enum shape shape, size_t size);
bool fits(enum shape shape, size_t size);
size_t face_array(size_t size), column_array(size_t size), halo_array(size_t size);
void face_x_set_up(void), face_y_set_up(void), face_z_set_up(void), column_set_up(void), part_ping_pong(void);
void transpose_set_up(void), transpose(void);
void halo_3d_set_up(void), halo_3d(void);

/* onesided.c */
void put_set_up(void), put(void);
void get_set_up(void), get(void);
void put_stream_set_up(void), put_stream(void), get_stream_set_up(void), get_stream(void);
void two_put_streams_set_up(void), two_put_streams(void);
void accumulate_set_up(void), accumulate(void);
void counter_set_up(void), fetch_and_add(void), compare_and_swap(void);
double epoch(int n);

/* workload.c */
size_t whole_pages(size_t bytes);
void new_arena(size_t bytes);
unsigned char *take(size_t bytes);
size_t span(size_t size);
void new_workload(int size), free_workload(void);
unsigned char *add(struct blocks *list, struct block b);
void fill(struct block b, unsigned round);
void check(struct block b, unsigned round);
void spoil(struct block b, unsigned round);

/* measure.c */
extern unsigned fillings; /* of the send buffers, which all ranks of a team must count alike */
double spin(double seconds);
double loop(int n);
struct counts given_counts(void);
void set_percentiles(struct result *r, double *samples, int count);
struct result measure(void);
struct result summarize(int iterations, double mine);

#endif

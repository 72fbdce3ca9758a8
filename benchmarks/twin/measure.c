/* The timing of one size. mpibench's measure.go gives the reasons. */
#include "twin.h"

#include <math.h>
#include <stdlib.h>

enum { LARGE_ABOVE = 8192 };

/* What one rank spent in a number of iterations, in seconds. */
struct timing {
	double total, computing;
};

unsigned fillings;

static void each(struct blocks list, void (*visit)(struct block, unsigned)) {
	for (int i = 0; i < list.count; i++) visit(list.at[i], fillings);
}

static void refill(void) {
	fillings++;
	each(work.sends, fill);
}

static void check_all(void) {
	each(work.receives, check);
	if (work.verify) work.verify();
}

double spin(double seconds) {
	double spent = 0;
	for (double start = MPI_Wtime(); spent < seconds;) spent = MPI_Wtime() - start;
	return spent;
}

static double sample(int n) {
	double start = MPI_Wtime(), last = start;
	for (int i = 0; i < n; i++) {
		options.test->iterate();
		double now = MPI_Wtime();
		*work.sample++ = (now - last) * 1e6;
		last = now;
	}
	return last - start;
}

double loop(int n) {
	if (work.sample) return sample(n);
	double start = MPI_Wtime();
	for (int i = 0; i < n; i++) options.test->iterate();
	return MPI_Wtime() - start;
}

static bool under_lock(void) { return options.test->kind == ONE_SIDED || options.test->kind == ONE_SIDED_BANDWIDTH; }

static double repeat_together(int n) { return under_lock() ? epoch(n) : loop(n); }

static struct timing repeat_apart(int n) {
	struct timing t = {0, 0};
	for (int i = 0; i < n; i++) {
		if (options.validate) refill();
		MPI_Barrier(job.team);
		t.total += repeat_together(1);
		t.computing += work.computed;
		if (options.validate) check_all();
	}
	return t;
}

static struct timing repeat(int n) {
	enum kind kind = options.test->kind;
	if (options.validate || kind == OVERLAP || (kind == COLLECTIVE && !options.one_line)) return repeat_apart(n);
	return (struct timing){repeat_together(n), 0};
}

static struct timing timed(struct counts c) {
	repeat(c.warm_up);
	each(work.receives, spoil);
	MPI_Barrier(job.team);
	struct timing t = repeat(c.iterations);
	check_all();
	return t;
}

static int trial(void) {
	double fastest = INFINITY;
	for (int batch = 0;; batch++) {
		int n = batch ? 1 << (batch - 1) : 1;
		double start = MPI_Wtime(), slowest;
		repeat(n);
		double mine = MPI_Wtime() - start;
		MPI_Allreduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, job.team);
		if (slowest < 1e-9) slowest = 1e-9;
		if (slowest / n < fastest) fastest = slowest / n;
		double fit = options.duration / fastest;
		if (fit > MAX_ITERATIONS) fit = MAX_ITERATIONS;
		if (batch > 0 && 8.0 * n >= fit) return fit > MIN_ITERATIONS ? fit : MIN_ITERATIONS;
	}
}

struct counts given_counts(void) {
	struct counts c = work.size > LARGE_ABOVE ? options.test->defaults->large : options.test->defaults->small;
	if (options.iterations != UNSET) c.iterations = options.iterations;
	if (options.warm_up != UNSET) c.warm_up = options.warm_up;
	return c;
}

static struct counts counts(void) {
	if (options.duration == 0) return given_counts();
	return (struct counts){trial(), options.warm_up == UNSET ? 0 : options.warm_up};
}

static int count_timers(void) { return options.test->kind == BANDWIDTH || under_lock() ? job.ranks / 2 : job.ranks; }

struct result summarize(int iterations, double mine) {
	int timers = count_timers();
	double total = mine, extremes[] = {mine, -mine};
	if (job.rank >= timers) total = 0, extremes[0] = extremes[1] = -INFINITY;
	MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, job.team);
	MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_DOUBLE, MPI_MAX, job.team);
	return (struct result){.iterations = iterations, .avg = total / timers, .min = -extremes[1], .max = extremes[0]};
}

static struct result measure_overlap(struct counts c, double pure) {
	work.compute = pure;
	struct timing t = timed(c);
	struct result r = summarize(c.iterations, t.total * 1e6 / c.iterations);
	double sums[] = {t.computing * 1e6 / c.iterations, pure * 1e6};
	MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, job.team);
	r.compute = sums[0] / job.ranks;
	r.pure = sums[1] / job.ranks;
	return r;
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

/* Sorts the samples. */
void set_percentiles(struct result *r, double *samples, int count) {
	qsort(samples, count, sizeof *samples, ascending);
	r->p50 = samples[(50 * count + 99) / 100 - 1];
	r->p90 = samples[(90 * count + 99) / 100 - 1];
	r->p99 = samples[(99 * count + 99) / 100 - 1];
}

static void measure_percentiles(struct result *r) {
	int count = r->iterations < MAX_SAMPLES ? r->iterations : MAX_SAMPLES, timers = count_timers();
	double *samples = work.sample = reallocate(NULL, count * sizeof *samples);
	timed((struct counts){count, 0});
	work.sample = NULL;
	for (int i = 0; i < count; i++) samples[i] = job.rank < timers ? samples[i] / timers / work.operations : 0;
	MPI_Allreduce(MPI_IN_PLACE, samples, count, MPI_DOUBLE, MPI_SUM, job.team);
	set_percentiles(r, samples, count);
	free(samples);
}

struct result measure(void) {
	refill();
	struct counts c = counts();
	double iteration = timed(c).total / c.iterations;
	struct result r = options.test->kind == OVERLAP ? measure_overlap(c, iteration) : summarize(c.iterations, iteration * 1e6 / work.operations);
	if (options.percentiles) measure_percentiles(&r);
	return r;
}

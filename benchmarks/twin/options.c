/* The command line, which is that of mpibench without -packed. */
#include "twin.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_SIZE = 1 << 30, MAX_POSTED = 1000000, BETWEEN_FROM = 16, USAGE = 2 };

static const char usage[] =
	"usage: twin TEST|all [-m [MIN:]MAX] [-between] [-sizes A,B,C] [-i N] [-x N] [-t DURATION] [-z] [-c] [-b single|multiple]\n"
	"                     [-D vect:STRIDE:BLOCK] [-posted N] [-idle] [-dir DIR] [-memory MIB] [-format csv]\n"
	"       twin TEST BYTES ITERATIONS\n"
	"       twin -serve SOCKET\n"
	"\"mpibench -h\" lists the tests and explains the flags.";

struct options options;

/* The flags whose effect depends on the test. */
static struct given {
	int least, most; /* or UNSET */
	int *list, count;
	bool between, multiple;
	struct spacing spacing;
} given;

static int bounded(const char *what, const char *text, int least, int most) {
	char *end;
	long n = strtol(text, &end, 10);
	if (end == text || *end || n < least || n > most)
		fail(USAGE, "%s: \"%s\" is not a number from %d to %d", what, text, least, most);
	return n;
}

/* Takes Go's spelling, such as 50ms or 1m30s. */
static double seconds(const char *text) {
	static const struct {
		const char *name;
		double seconds;
	} units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {NULL, 0}};
	double total = 0;
	const char *rest = text;
	while (*rest) {
		size_t digits = strspn(rest, "0123456789."), u = 0;
		while (units[u].name && strncmp(rest + digits, units[u].name, strlen(units[u].name))) u++;
		if (!digits || !units[u].name) break;
		total += atof(rest) * units[u].seconds;
		rest += digits + strlen(units[u].name);
	}
	if (*rest || total <= 0) fail(USAGE, "-t: \"%s\" is not a duration above 0, such as 50ms", text);
	return total;
}

static int parse_size(const char *text) {
	static const char *const units[] = {"", "b", "b", "k", "kb", "kib", "m", "mb", "mib", "g", "gb", "gib"}; /* three for each power */
	char *unit;
	long n = strtol(text, &unit, 10);
	for (int u = 0; unit != text && n >= 0 && u < 12; u++)
		if (!strcasecmp(unit, units[u]) && n <= MAX_SIZE >> u / 3 * 10) return n << u / 3 * 10;
	fail(USAGE, "the size is \"%s\", not a whole number of bytes up to 1G, such as 4096, 4K or 1M", text);
}

static void append(int **list, int *count, int value) {
	*list = reallocate(*list, (*count + 1) * sizeof **list);
	(*list)[(*count)++] = value;
}

static void set_range(char *text) {
	char *colon = strchr(text, ':'), *to = colon ? colon + 1 : text;
	if (colon) *colon = 0;
	if (colon && *text) given.least = parse_size(text);
	if (*to) given.most = parse_size(to);
}

static void set_spacing(char *text) {
	char *type = strsep(&text, ":"), *stride = strsep(&text, ":");
	if (strcmp(type, "vect") || !text) fail(USAGE, "-D: not vect:STRIDE:BLOCK, such as vect:16:8");
	given.spacing = (struct spacing){parse_size(stride), parse_size(text)};
	if (given.spacing.run < 1 || given.spacing.run > given.spacing.stride) fail(USAGE, "-D: the block is not from 1 byte to the stride");
}

static int element(void) { return options.spacing.run ? options.spacing.run : options.test->element; }

/* Reports whether the size suits the test. */
static bool add_size(int size) {
	if (size % element() || span(size) > 16ULL * MAX_SIZE || !fits(options.test->shape, size)) return false;
	append(&options.sizes, &options.size_count, size);
	return true;
}

static void add_ladder(void) {
	const struct defaults *d = options.test->defaults;
	long step = element(), least = given.least == UNSET ? d->smallest : given.least, most = given.most;
	if (most == UNSET) most = least > d->largest ? least : d->largest;
	else if (given.least == UNSET && least > most) least = most ? most : 1;
	for (long size = (least + step - 1) / step * step; size <= most; size = size ? 2 * size : step) {
		add_size(size);
		if (!given.between || size < BETWEEN_FROM) continue;
		long above = size + step, halfway = size * 3 / 2 / step * step;
		if (above <= most && above < 2 * size) add_size(above);
		if (halfway <= most && halfway > above) add_size(halfway);
	}
}

static bool has_range(void) { return given.least != UNSET || given.most != UNSET || given.between; }

/* Applies the flags to a test. Under "all" it may have no size. */
void choose(const struct test *t) {
	options.test = t;
	options.multiple = given.multiple || options.validate || !strcmp(t->name, "stream");
	options.spacing = t->shape != VECTOR ? (struct spacing){0, 0} : given.spacing.run ? given.spacing : (struct spacing){16, 8};
	options.size_count = 0;
	if (t->element == 0) {
		append(&options.sizes, &options.size_count, options.one_line ? given.list[0] : 0);
	} else if (given.count) {
		for (int i = 0; i < given.count; i++)
			if (!add_size(given.list[i]) && !options.all) fail(USAGE, "%d bytes are not the size of a message of %s", given.list[i], t->name);
	} else if (t->kind == ALL_PAIRS && !has_range()) {
		add_size(t->defaults->smallest);
		add_size(t->defaults->largest);
	} else {
		add_ladder();
	}
	if (!options.size_count && !options.all) fail(USAGE, "-m holds no size for %s", t->name);
}

void parse(int argc, char **argv) {
	static const struct option names[] = {
		{"m", required_argument, NULL, 'm'},      {"sizes", required_argument, NULL, 's'},
		{"between", no_argument, NULL, 'w'},      {"i", required_argument, NULL, 'i'},
		{"x", required_argument, NULL, 'x'},      {"t", required_argument, NULL, 't'},
		{"c", no_argument, NULL, 'c'},            {"b", required_argument, NULL, 'b'},
		{"posted", required_argument, NULL, 'p'}, {"idle", no_argument, NULL, 'd'},
		{"memory", required_argument, NULL, 'M'}, {"format", required_argument, NULL, 'f'},
		{"z", no_argument, NULL, 'z'},            {"D", required_argument, NULL, 'D'},
		{"dir", required_argument, NULL, 'r'},    {"help", no_argument, NULL, 'h'},
		{NULL, 0, NULL, 0},
	};
	free(options.sizes);
	options = (struct options){.iterations = UNSET, .warm_up = UNSET, .dir = ".", .memory_mib = 8192};
	free(given.list);
	given = (struct given){.least = UNSET, .most = UNSET};
	optind = 0; /* makes getopt start afresh */
	bool flags = false;
	for (int flag; (flag = getopt_long_only(argc, argv, "", names, NULL)) != -1; flags = true) {
		switch (flag) {
		case 'm': set_range(optarg); break;
		case 's':
			given.count = 0;
			for (char *rest = optarg; rest;) append(&given.list, &given.count, parse_size(strsep(&rest, ",")));
			break;
		case 'w': given.between = true; break;
		case 'z': options.percentiles = true; break;
		case 'D': set_spacing(optarg); break;
		case 'r': options.dir = optarg; break;
		case 'c': options.validate = true; break;
		case 'd': options.idle = true; break;
		case 'i': options.iterations = bounded("-i", optarg, 1, MAX_ITERATIONS); break;
		case 'x': options.warm_up = bounded("-x", optarg, 0, MAX_ITERATIONS); break;
		case 'p': options.posted = bounded("-posted", optarg, 0, MAX_POSTED); break;
		case 'M': options.memory_mib = bounded("-memory", optarg, 1, 1 << 30); break;
		case 't': options.duration = seconds(optarg); break;
		case 'b':
			given.multiple = !strcmp(optarg, "multiple");
			if (!given.multiple && strcmp(optarg, "single")) fail(USAGE, "-b: \"%s\" is not single or multiple", optarg);
			break;
		case 'f':
			if (strcmp(optarg, "csv")) fail(USAGE, "-format: the twin prints csv only");
			break;
		case 'h': puts(usage); exit(0);
		default: fail(USAGE, "%s", usage);
		}
	}

	char **words = argv + optind;
	options.one_line = argc - optind == 3 && !flags;
	if (argc - optind != 1 && !options.one_line) fail(USAGE, "%s", usage);
	if (options.duration > 0 && options.iterations != UNSET) fail(USAGE, "give -i or -t, not both");
	if (given.count && has_range()) fail(USAGE, "-sizes goes with neither -m nor -between");
	if (options.one_line) {
		options.iterations = bounded("the iterations", words[2], 1, MAX_ITERATIONS);
		options.warm_up = options.iterations / 10;
		append(&given.list, &given.count, parse_size(words[1]));
	}
	if ((options.all = !options.one_line && !strcmp(words[0], "all"))) {
		if (options.idle || options.posted) fail(USAGE, "-idle and -posted are for single tests, not for all");
		choose(&tests[0]);
		return;
	}
	const struct test *t = given.spacing.run ? find_test(words[0], "_strided") : NULL;
	if (!t && !(t = find_test(words[0], ""))) fail(USAGE, "there is no test \"%s\"", words[0]);
	if (options.idle && strcmp(t->name, "latency")) fail(USAGE, "-idle is for latency only");
	if (given.spacing.run && t->shape != VECTOR) fail(USAGE, "-D is for latency, bw and bibw, not %s", t->name);
	if (options.posted && t->ranks == ANY_RANKS) fail(USAGE, "-posted is for tests of pairs, which %s is not", t->name);
	choose(t);
}

int slots(void) { return options.multiple ? WINDOW : 1; }

int largest_size(void) {
	int size = 0;
	for (int i = 0; i < options.size_count; i++)
		if (options.sizes[i] > size) size = options.sizes[i];
	return size;
}

/* The bytes of one rank's buffers. The last page is for the field of a halo. */
size_t footprint(int rank, int ranks, int message_size) {
	const struct test *t = options.test;
	size_t size = span(message_size);
	return (t->buffers.fixed + t->buffers.per_slot * slots()) * whole_pages(size) +
	       (t->buffers.per_rank + (rank == ROOT) * t->buffers.per_rank_at_root) * whole_pages(ranks * size) +
	       (t->buffers.array ? whole_pages(t->buffers.array(size)) : 0) + PAGE;
}

/* How many ranks of a job the rule can use, which may be none. */
int ranks_for(enum rank_rule rule, int ranks) {
	if (rule == ONE_PAIR && ranks > 2) return 2;
	return rule == ANY_RANKS ? ranks : ranks - ranks % 2;
}

double mib_on_host(int ranks, int size) {
	ranks = ranks_for(options.test->ranks, ranks);
	int sharing = options.test->kind == ALL_PAIRS ? 1 : ranks < site.most_on_host ? ranks : site.most_on_host;
	return (footprint(ROOT, ranks, size) + (sharing - 1.0) * footprint(ROOT + 1, ranks, size)) / (1 << 20);
}

void check_ranks(int ranks) {
	const struct test *t = options.test;
	if (options.idle && ranks >= 2) ranks = 2;
	if (t->ranks == ONE_PAIR && ranks != 2) fail(1, "%s takes 2 ranks, not %d", t->name, ranks);
	if (t->ranks == PAIRS && ranks % 2) fail(1, "%s takes an even number of ranks, not %d", t->name, ranks);
	if (t->kind == ALL_PAIRS && site.hosts < 2) fail(1, "%s takes ranks on 2 or more hosts", t->name);
	double need = mib_on_host(ranks, largest_size());
	if (need > options.memory_mib)
		fail(1, "%s on %d ranks needs %.0f MiB of buffers on a host, and -memory allows %d", t->name, ranks, need, options.memory_mib);
}

/* What a result was measured on, and its CSV, as in mpibench's site.go and formats.go. */
#include "twin.h"

#include <stdlib.h>
#include <string.h>

struct site site;
FILE *results;

/* Returns the first rank of each host, and MPI_COMM_NULL on the others. */
MPI_Comm first_on_each_host(MPI_Comm all, int *ranks_on_host) {
	MPI_Comm host, firsts;
	int rank;
	MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
	MPI_Comm_rank(host, &rank);
	MPI_Comm_size(host, ranks_on_host);
	MPI_Comm_free(&host);
	MPI_Comm_split(all, rank == 0 ? 0 : MPI_UNDEFINED, 0, &firsts);
	return firsts;
}

/* Keeps what is safe in a field of CSV, in a list and at the start of a spreadsheet's cell. */
static void make_plain(char *text) {
	for (char *c = text; *c; c++)
		if (*c < ' ' || strchr(c == text ? "\",=+-@" : "\",", *c)) *c = '_';
}

/* Returns the names of the hosts to the root, in memory that every caller must free. */
char (*gather_names(MPI_Comm hosts))[MPI_MAX_PROCESSOR_NAME] {
	int count, length;
	MPI_Comm_size(hosts, &count);
	char mine[MPI_MAX_PROCESSOR_NAME] = "", (*names)[MPI_MAX_PROCESSOR_NAME] = reallocate(NULL, count * sizeof *names);
	MPI_Get_processor_name(mine, &length);
	make_plain(mine);
	MPI_Gather(mine, sizeof mine, MPI_CHAR, names, sizeof mine, MPI_CHAR, ROOT, hosts);
	return names;
}

static void list_hosts(MPI_Comm hosts, int ranks_on_host) {
	int rank;
	MPI_Comm_rank(hosts, &rank);
	MPI_Comm_size(hosts, &site.hosts);
	char (*names)[MPI_MAX_PROCESSOR_NAME] = gather_names(hosts);
	int *ranks = reallocate(NULL, site.hosts * sizeof *ranks);
	MPI_Gather(&ranks_on_host, 1, MPI_INT, ranks, 1, MPI_INT, ROOT, hosts);
	if (rank == ROOT) {
		size_t length;
		FILE *list = open_memstream(&site.list, &length);
		if (!list) fail(1, "out of memory");
		for (int i = 0; i < site.hosts; i++) fprintf(list, "%s%s:%d", i ? " " : "", names[i], ranks[i]);
		fclose(list);
	}
	free(ranks);
	free(names);
}

/* Fills in the site, once. The form with one line times whole launches, and so does without. */
void survey(void) {
	static bool done;
	if (done) return;
	site.hosts = 1;
	MPI_Comm_size(MPI_COMM_WORLD, &site.most_on_host);
	if (options.one_line) return;
	done = true;
	MPI_Comm hosts = first_on_each_host(MPI_COMM_WORLD, &site.most_on_host);
	if (hosts != MPI_COMM_NULL) {
		list_hosts(hosts, site.most_on_host);
		MPI_Comm_free(&hosts);
	}
	MPI_Bcast(&site.hosts, 1, MPI_INT, ROOT, MPI_COMM_WORLD);
	MPI_Allreduce(MPI_IN_PLACE, &site.most_on_host, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

void print_header(void) {
	int rank;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (rank == ROOT && !options.one_line)
		fputs("test,ranks,bytes,iterations,avg_us,min_us,max_us,mb_per_s,messages_per_s,compute_us,pure_us,overlap_percent,"
		      "p50_us,p90_us,p99_us,from,to,slow,settings,version,hosts,processes,transports,parameters\n",
		      results);
}

static void print_settings(void) {
	const char *gap = "";
	if (options.posted) fprintf(results, "posted=%d", options.posted), gap = " ";
	if (options.spacing.run) fprintf(results, "%sdatatype=vect:%d:%d", gap, options.spacing.stride, options.spacing.run), gap = " ";
	if (options.validate) fprintf(results, "%svalidate=on", gap);
	else if (options.multiple && has_rate(options.test) && options.test->kind != FILE_BANDWIDTH) fprintf(results, "%sbuffers=multiple", gap);
}

/* MPI has no portable way to ask for the transports and the parameters, so their fields are empty. */
static void print_conditions(struct result r) {
	char version[MPI_MAX_LIBRARY_VERSION_STRING];
	int length, processes;
	MPI_Get_library_version(version, &length);
	version[strcspn(version, ",\n")] = 0;
	for (char *word = strtok(version, " \t"); word; word = strtok(NULL, " \t")) fprintf(results, "%c%s", word == version ? ',' : ' ', word);
	if (r.from) fprintf(results, ",%s:1 %s:1", r.from, r.to);
	else fprintf(results, ",%s", site.list);
	MPI_Comm_size(MPI_COMM_WORLD, &processes);
	fprintf(results, ",%d,,\n", processes);
}

void print(int size, struct result r) {
	if (job.rank != ROOT) return;
	const struct test *t = options.test;
	int ranks = 2;
	if (!r.from) MPI_Comm_size(WORLD, &ranks);
	if (options.one_line) {
		fprintf(results, "%s %d ranks %d bytes %.4f us\n", t->name, ranks, size, r.max);
		return;
	}
	fprintf(results, "%s,%d,%d,%d,%.5f,%.5f,%.5f,", t->name, ranks, size, r.iterations, r.avg, r.min, r.max);
	if (has_rate(t) || r.from) {
		fprintf(results, "%.2f,%.0f,,,,", size / r.avg, 1e6 / r.avg);
	} else if (t->kind == OVERLAP) {
		double percent = 100 - 100 * (r.avg - r.compute) / r.pure;
		fprintf(results, ",,%.4f,%.4f,%.2f,", r.compute, r.pure, percent > 0 ? percent : 0);
	} else {
		fputs(",,,,,", results);
	}
	if (r.from || (options.percentiles && t->kind != START_UP)) fprintf(results, "%.5f,%.5f,%.5f,", r.p50, r.p90, r.p99);
	else fputs(",,,", results);
	fprintf(results, "%s,%s,,", r.from ? r.from : "", r.from ? r.to : "");
	print_settings();
	print_conditions(r);
	fflush(results);
}

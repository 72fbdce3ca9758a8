/* The first pass of mpibench's allpairs.go. The twin gives the times, and leaves it to the reader to find the slow ones. */
#include "twin.h"

#include <stdlib.h>

static struct result time_link(struct block out, int peer) {
	static double samples[MAX_SAMPLES];
	struct counts c = given_counts();
	if (options.duration > 0 || c.iterations > MAX_SAMPLES) c.iterations = MAX_SAMPLES;
	int count = 0;
	double total = 0;
	for (int i = 0; count < c.iterations; i++) {
		if (options.duration > 0 && total >= options.duration * 1e6 && count >= MIN_ITERATIONS) break;
		if (i == 0 || options.validate) fill(out, i);
		double start = MPI_Wtime();
		MPI_Send(out.data, work.size, MPI_BYTE, peer, DATA_TAG, job.team);
		MPI_Recv(NULL, 0, MPI_BYTE, peer, REPLY_TAG, job.team, MPI_STATUS_IGNORE);
		if (i >= c.warm_up) total += samples[count++] = (MPI_Wtime() - start) * 1e6;
		if (options.validate) MPI_Recv(NULL, 0, MPI_BYTE, peer, REPLY_TAG, job.team, MPI_STATUS_IGNORE); /* it has checked the data */
	}
	MPI_Send(NULL, 0, MPI_BYTE, peer, RELEASE_TAG, job.team);
	struct result r = {.iterations = count, .avg = total / count};
	set_percentiles(&r, samples, count);
	r.min = samples[0];
	r.max = samples[count - 1];
	return r;
}

static void reply(struct block in) {
	spoil(in, 0);
	for (int i = 0;; i++) {
		MPI_Status status;
		MPI_Recv(in.data, work.size, MPI_BYTE, in.sender, MPI_ANY_TAG, job.team, &status);
		if (status.MPI_TAG == RELEASE_TAG) break;
		MPI_Send(NULL, 0, MPI_BYTE, in.sender, REPLY_TAG, job.team);
		if (!options.validate) continue;
		check(in, i);
		MPI_Send(NULL, 0, MPI_BYTE, in.sender, REPLY_TAG, job.team);
	}
	if (!options.validate) check(in, 0);
}

static void meet_all(struct result *mine) {
	struct block out = message(job.rank, 0), in = out;
	out.data = take(work.size);
	in.data = take(work.size);
	for (int round = 0; round < job.ranks; round++) {
		MPI_Barrier(job.team);
		int peer = in.sender = (round - job.rank + job.ranks) % job.ranks;
		if (job.rank > peer) reply(in);
		if (job.rank != peer) mine[peer] = time_link(out, peer);
		if (job.rank < peer) reply(in);
	}
}

void all_pairs(void) {
	int ranks_on_host;
	if ((job.team = first_on_each_host(WORLD, &ranks_on_host)) == MPI_COMM_NULL) return;
	MPI_Comm_rank(job.team, &job.rank);
	MPI_Comm_size(job.team, &job.ranks);
	int hosts = job.ranks, links = job.rank == ROOT ? hosts * hosts : 0, row = hosts * sizeof(struct result);
	char (*names)[MPI_MAX_PROCESSOR_NAME] = gather_names(job.team);
	struct result *mine = reallocate(NULL, row), *all = reallocate(NULL, links * sizeof *all);
	new_arena(footprint(job.rank, hosts, largest_size()));
	for (int i = 0; i < options.size_count; i++) {
		new_workload(options.sizes[i]);
		meet_all(mine);
		MPI_Gather(mine, row, MPI_BYTE, all, row, MPI_BYTE, ROOT, job.team);
		for (int link = 0; link < links; link++) {
			all[link].from = names[link / hosts];
			all[link].to = names[link % hosts];
			if (link / hosts != link % hosts) print(work.size, all[link]);
		}
	}
	free(all);
	free(mine);
	free(names);
	MPI_Comm_free(&job.team);
}

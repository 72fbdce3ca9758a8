// The twin of worker.go for other MPIs.
//
// Usage: write_all FILE SIDE WRITES DURABLE [HINT=VALUE...]
#define _GNU_SOURCE
#include <fcntl.h>
#include <libgen.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void require(int ok, const char *what) {
	if (!ok) {
		perror(what);
		MPI_Abort(MPI_COMM_WORLD, 1);
	}
}

// publish renames the draft and syncs its directory.
static void publish(const char *draft, const char *name) {
	char *copy = strdup(name);
	require(rename(draft, name) == 0, "rename");
	int dir = open(dirname(copy), O_RDONLY);
	require(dir >= 0 && fsync(dir) == 0 && close(dir) == 0, "syncing the directory");
	free(copy);
}

int main(int argc, char **argv) {
	MPI_Init(&argc, &argv);
	MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
	require(argc >= 5, "too few arguments");
	char *name = argv[1], *draft;
	int side = atoi(argv[2]), writes = atoi(argv[3]), durable = atoi(argv[4]);
	require(asprintf(&draft, "%s.draft", name) > 0, "asprintf");
	MPI_Info hints;
	MPI_Info_create(&hints);
	for (int i = 5; i < argc; i++) {
		char *key = strsep(&argv[i], "=");
		MPI_Info_set(hints, key, argv[i]);
	}

	int rank, ranks, grid[3] = {0}, global[3] = {side, side, side}, dims[3], start[3];
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	MPI_Dims_create(ranks, 3, grid);
	for (int d = 2, rest = rank; d >= 0; rest /= grid[d--]) {
		start[d] = rest % grid[d] * side / grid[d];
		dims[d] = (rest % grid[d] + 1) * side / grid[d] - start[d];
	}
	int count = dims[0] * dims[1] * dims[2];
	double *block = malloc(count * sizeof *block), *next = block;
	require(block != NULL, "malloc");
	for (long i = start[0]; i < start[0] + dims[0]; i++)
		for (long j = start[1]; j < start[1] + dims[1]; j++)
			for (long k = start[2]; k < start[2] + dims[2]; k++)
				*next++ = (i * side + j) * side + k;
	MPI_Datatype box;
	MPI_Type_create_subarray(3, global, dims, start, MPI_ORDER_C, MPI_DOUBLE, &box);
	MPI_Type_commit(&box);

	for (int i = 0; i < writes; i++) {
		if (rank == 0)
			unlink(name);
		MPI_Barrier(MPI_COMM_WORLD);
		double begun = MPI_Wtime();
		MPI_File file;
		MPI_File_open(MPI_COMM_WORLD, durable ? draft : name, MPI_MODE_WRONLY | MPI_MODE_CREATE, hints, &file);
		MPI_File_set_view(file, 0, MPI_DOUBLE, box, "native", hints);
		MPI_File_write_all(file, block, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
		if (durable)
			MPI_File_sync(file);
		MPI_File_close(&file);
		MPI_Barrier(MPI_COMM_WORLD);
		if (rank == 0) {
			if (durable)
				publish(draft, name);
			printf("%.6f\n", MPI_Wtime() - begun);
		}
	}
	MPI_Finalize();
}

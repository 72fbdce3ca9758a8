/* The test of mpibench's file.go. */
#include "twin.h"

#include <limits.h>
#include <unistd.h>

static MPI_File file;
static unsigned char *out;
static struct block next;

/* Errors of files, unlike the others, do not end the job by themselves. */
static void must(int code) {
	char why[MPI_MAX_ERROR_STRING];
	int length;
	if (code == MPI_SUCCESS) return;
	MPI_Error_string(code, why, &length);
	fail(1, "file_write in %s: %s", options.dir, why);
}

static void read_back(void) {
	MPI_Barrier(WORLD); /* between two syncs, as MPI requires before a rank reads what another has written */
	must(MPI_File_sync(file));
	must(MPI_File_read_at(file, (MPI_Offset)next.sender * work.size, next.data, work.size, MPI_BYTE, MPI_STATUS_IGNORE));
	check(next, fillings);
}

static void close_file(void) { must(MPI_File_close(&file)); }

void file_write_set_up(void) {
	char name[PATH_MAX];
	int id = getpid();
	MPI_Bcast(&id, 1, MPI_INT, ROOT, WORLD);
	if (snprintf(name, sizeof name, "%s/.twin.%d", options.dir, id) >= PATH_MAX) fail(1, "-dir is too long");
	must(MPI_File_open(WORLD, name, MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file));
	out = add(&work.sends, message(job.rank, 0));
	next = message((job.rank + 1) % job.ranks, 0);
	next.data = take(work.size);
	work.operations = job.ranks;
	work.verify = read_back;
	work.free = close_file;
}

void file_write(void) {
	must(MPI_File_write_at_all(file, (MPI_Offset)job.rank * work.size, out, work.size, MPI_BYTE, MPI_STATUS_IGNORE));
	must(MPI_File_sync(file));
}

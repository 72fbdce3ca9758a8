/* Usage: twin WORKLOAD BYTES ROUNDS
 *
 * The workloads of ../workloads.go, for SimGrid's SMPI. All ranks start at time 0,
 * and each prints the second at which it has finished. An MPI error ends the job.
 * There are no global variables, so SMPI need not load a copy for each rank.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct task {
	int rank, size, bytes, rounds;
};

static void require(int condition, const char *complaint)
{
	if (!condition) {
		fprintf(stderr, "twin: %s\n", complaint);
		MPI_Abort(MPI_COMM_WORLD, 1);
	}
}

static void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);
	require(memory != NULL, "out of memory");
	return memory;
}

static void ping_pong(struct task t)
{
	char *buf = allocate(t.bytes, 1);
	for (int turn = 0; turn < 2 * t.rounds; turn++) {
		if (turn % 2 == t.rank)
			MPI_Send(buf, t.bytes, MPI_BYTE, 1 - t.rank, 0, MPI_COMM_WORLD);
		else
			MPI_Recv(buf, t.bytes, MPI_BYTE, 1 - t.rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	}
	free(buf);
}

static void incast(struct task t)
{
	int senders = t.size - 1;
	char *buf = allocate(t.rank == senders ? senders : 1, t.bytes);
	MPI_Request *requests = allocate(senders, sizeof *requests);
	for (int round = 0; round < t.rounds; round++) {
		if (t.rank < senders) {
			MPI_Send(buf, t.bytes, MPI_BYTE, senders, 0, MPI_COMM_WORLD);
			continue;
		}
		for (int source = 0; source < senders; source++)
			MPI_Irecv(buf + (size_t)source * t.bytes, t.bytes, MPI_BYTE, source, 0, MPI_COMM_WORLD, &requests[source]);
		MPI_Waitall(senders, requests, MPI_STATUSES_IGNORE);
	}
	free(requests);
	free(buf);
}

static void ring(struct task t)
{
	char *send = allocate(t.bytes, 1), *recv = allocate(t.bytes, 1);
	int right = (t.rank + 1) % t.size, left = (t.rank + t.size - 1) % t.size;
	for (int round = 0; round < t.rounds; round++)
		MPI_Sendrecv(send, t.bytes, MPI_BYTE, right, 0, recv, t.bytes, MPI_BYTE, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	free(recv);
	free(send);
}

static void allreduce(struct task t)
{
	int count = t.bytes / sizeof(double);
	double *send = allocate(count, sizeof *send), *recv = allocate(count, sizeof *recv);
	for (int round = 0; round < t.rounds; round++) {
		send[count - 1] = round + 1;
		MPI_Allreduce(send, recv, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
		require(recv[count - 1] == send[count - 1] * t.size, "the sum is wrong");
	}
	free(recv);
	free(send);
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	require(argc == 4, "usage: twin WORKLOAD BYTES ROUNDS");
	struct task t = {.bytes = atoi(argv[2]), .rounds = atoi(argv[3])};
	MPI_Comm_rank(MPI_COMM_WORLD, &t.rank);
	MPI_Comm_size(MPI_COMM_WORLD, &t.size);
	if (strcmp(argv[1], "ping-pong") == 0)
		ping_pong(t);
	else if (strcmp(argv[1], "incast") == 0)
		incast(t);
	else if (strcmp(argv[1], "ring") == 0)
		ring(t);
	else if (strcmp(argv[1], "allreduce") == 0)
		allreduce(t);
	else
		require(0, "there is no such workload");
	printf("%.9f\n", MPI_Wtime());
	MPI_Finalize();
	return 0;
}

/* The tests of mpibench's pairs.go and streams.go. */
#include "twin.h"

static unsigned char *out[WINDOW], *in[WINDOW];
static MPI_Request sending[WINDOW], receiving[WINDOW];
static int persistent_sends, persistent_receives;

/* What a message is to MPI: so many bytes, or one vector of them. */
static int count;
static MPI_Datatype type;

void wait_all(int n, MPI_Request *requests) {
	MPI_Status *volatile ignored = MPI_STATUSES_IGNORE; /* gcc takes MPICH's constant for an empty array */
	MPI_Waitall(n, requests, ignored);
}

struct block message(int sender, int slot) {
	return (struct block){.bytes = work.size, .sender = sender, .position = (size_t)slot * work.size, .spacing = options.spacing};
}

static void free_messages(void) {
	while (persistent_sends > 0) MPI_Request_free(&sending[--persistent_sends]);
	while (persistent_receives > 0) MPI_Request_free(&receiving[--persistent_receives]);
	if (type != MPI_BYTE) MPI_Type_free(&type);
}

static void describe_messages(void) {
	count = work.size;
	type = MPI_BYTE;
	if (options.spacing.run) {
		MPI_Type_vector(work.size / options.spacing.run, options.spacing.run, options.spacing.stride, MPI_BYTE, &type);
		MPI_Type_commit(&type);
		count = 1;
	}
	work.free = free_messages;
}

static void make_persistent(int sends, int receives) {
	for (int i = 0; i < sends; i++) MPI_Send_init(out[i], count, type, job.peer, DATA_TAG, WORLD, &sending[persistent_sends++]);
	for (int i = 0; i < receives; i++) MPI_Recv_init(in[i], count, type, job.peer, DATA_TAG, WORLD, &receiving[persistent_receives++]);
}

void exchange_set_up(void) {
	describe_messages();
	out[0] = add(&work.sends, message(job.rank, 0));
	in[0] = add(&work.receives, message(job.peer, 0));
}

void exchange(void) {
	MPI_Request requests[2];
	MPI_Irecv(in[0], count, type, job.peer, DATA_TAG, WORLD, &requests[0]);
	MPI_Isend(out[0], count, type, job.peer, DATA_TAG, WORLD, &requests[1]);
	wait_all(2, requests);
}

void ping_pong_set_up(void) {
	exchange_set_up();
	work.operations = 2;
}

void ping_pong(void) {
	if (job.rank < job.peer) MPI_Send(out[0], count, type, job.peer, DATA_TAG, WORLD);
	MPI_Recv(in[0], count, type, job.peer, DATA_TAG, WORLD, MPI_STATUS_IGNORE);
	if (job.rank > job.peer) MPI_Send(out[0], count, type, job.peer, DATA_TAG, WORLD);
}

void persistent_ping_pong_set_up(void) {
	ping_pong_set_up();
	make_persistent(1, 1);
}

static void start_and_wait(MPI_Request *request) {
	MPI_Start(request);
	MPI_Wait(request, MPI_STATUS_IGNORE);
}

void persistent_ping_pong(void) {
	if (job.rank < job.peer) start_and_wait(sending);
	start_and_wait(receiving);
	if (job.rank > job.peer) start_and_wait(sending);
}

static void window_of(unsigned char **buffers, struct blocks *list, int sender) {
	for (int i = 0; i < WINDOW; i++) buffers[i] = i < slots() ? add(list, message(sender, i)) : buffers[0];
}

static void send_window(void) {
	if (persistent_sends) MPI_Startall(WINDOW, sending);
	else
		for (int i = 0; i < WINDOW; i++) MPI_Isend(out[i], count, type, job.peer, DATA_TAG, WORLD, &sending[i]);
}

static void receive_window(void) {
	if (persistent_receives) MPI_Startall(WINDOW, receiving);
	else
		for (int i = 0; i < WINDOW; i++) MPI_Irecv(in[i], count, type, job.peer, DATA_TAG, WORLD, &receiving[i]);
}

void stream_set_up(void) {
	describe_messages();
	if (job.rank < job.peer) window_of(out, &work.sends, job.rank);
	else window_of(in, &work.receives, job.peer);
	work.operations = WINDOW * job.ranks / 2;
}

void persistent_stream_set_up(void) {
	stream_set_up();
	if (job.rank < job.peer) make_persistent(WINDOW, 0);
	else make_persistent(0, WINDOW);
}

void stream(void) {
	static unsigned char reply;
	if (job.rank < job.peer) {
		send_window();
		wait_all(WINDOW, sending);
		MPI_Recv(&reply, 1, MPI_BYTE, job.peer, REPLY_TAG, WORLD, MPI_STATUS_IGNORE);
	} else {
		receive_window();
		wait_all(WINDOW, receiving);
		MPI_Send(&reply, 1, MPI_BYTE, job.peer, REPLY_TAG, WORLD);
	}
}

void blocking_stream(void) {
	static unsigned char reply;
	if (job.rank < job.peer) {
		for (int i = 0; i < WINDOW; i++) MPI_Send(out[i], count, type, job.peer, DATA_TAG, WORLD);
		MPI_Recv(&reply, 1, MPI_BYTE, job.peer, REPLY_TAG, WORLD, MPI_STATUS_IGNORE);
	} else {
		for (int i = 0; i < WINDOW; i++) MPI_Recv(in[i], count, type, job.peer, DATA_TAG, WORLD, MPI_STATUS_IGNORE);
		MPI_Send(&reply, 1, MPI_BYTE, job.peer, REPLY_TAG, WORLD);
	}
}

void two_streams_set_up(void) {
	describe_messages();
	window_of(out, &work.sends, job.rank);
	window_of(in, &work.receives, job.peer);
	work.operations = 2 * WINDOW;
}

void persistent_two_streams_set_up(void) {
	two_streams_set_up();
	make_persistent(WINDOW, WINDOW);
}

void two_streams(void) {
	receive_window();
	send_window();
	wait_all(WINDOW, sending);
	wait_all(WINDOW, receiving);
}

/* The tests of mpibench's views.go, with derived datatypes. */
#include "twin.h"

enum { AXES = 3, FACES = 2 * AXES };

/* What the present workload has made. Entry i of each array is for the i'th neighbour. */
static MPI_Datatype send_types[FACES], receive_types[FACES];
static int type_count;
static MPI_Comm grid = MPI_COMM_NULL;
static unsigned char *out, *in;

int edge(enum shape shape, size_t size) {
	size_t elements = size / sizeof(double), n = 0;
	if (shape != SQUARE) return elements;
	while ((n + 1) * (n + 1) <= elements) n++;
	return n;
}

bool fits(enum shape shape, size_t size) {
	size_t n = edge(shape, size);
	return shape == CONTIGUOUS || shape == VECTOR || (n >= 2 && (shape == LINE || n * n * sizeof(double) == size));
}

size_t face_array(size_t size) { return edge(SQUARE, size) * size; }
size_t column_array(size_t size) { return edge(LINE, size) * size; }

size_t halo_array(size_t size) {
	size_t n = edge(SQUARE, size) + 2;
	return n * n * n * sizeof(double);
}

static void free_views(void) {
	while (type_count > 0) {
		MPI_Type_free(&send_types[--type_count]);
		MPI_Type_free(&receive_types[type_count]);
	}
	if (grid != MPI_COMM_NULL) MPI_Comm_free(&grid);
}

static void add_types(MPI_Datatype send, MPI_Datatype receive) {
	MPI_Type_commit(&send);
	MPI_Type_commit(&receive);
	work.free = free_views;
	send_types[type_count] = send;
	receive_types[type_count++] = receive;
}

static void add_send(unsigned char *array, struct plane p) {
	add(&work.sends, (struct block){.data = array, .sender = job.rank, .plane = p, .origin = p});
}

static void add_receive(unsigned char *array, struct plane p, int sender, struct plane origin) {
	add(&work.receives, (struct block){.data = array, .sender = sender, .plane = p, .origin = origin});
}

/* The layer of an n³ array at an index along an axis, less a margin on each side. */
struct layer {
	int n, axis, index, margin;
};

static MPI_Datatype layer_type(struct layer l) {
	int inner = l.n - 2 * l.margin;
	int whole[] = {l.n, l.n, l.n}, dims[] = {inner, inner, inner}, start[] = {l.margin, l.margin, l.margin};
	dims[l.axis] = 1;
	start[l.axis] = l.index;
	MPI_Datatype type;
	MPI_Type_create_subarray(AXES, whole, dims, start, MPI_ORDER_C, MPI_DOUBLE, &type);
	return type;
}

static struct plane layer_plane(struct layer l) {
	size_t n = l.n, inner = n - 2 * l.margin, strides[] = {n * n, n, 1};
	size_t row = strides[l.axis == 0 ? 1 : 0], column = strides[l.axis == 2 ? 1 : 2];
	return (struct plane){l.index * strides[l.axis] + l.margin * (row + column), inner, inner, row, column};
}

static void face_set_up(int axis) {
	int n = edge(SQUARE, work.size);
	struct layer first = {n, axis, 0, 0}, last = {n, axis, n - 1, 0};
	out = in = take(face_array(work.size));
	add_types(layer_type(first), layer_type(last));
	add_send(out, layer_plane(first));
	add_receive(in, layer_plane(last), job.peer, layer_plane(first));
	work.operations = 2;
}

void face_x_set_up(void) { face_set_up(0); }
void face_y_set_up(void) { face_set_up(1); }
void face_z_set_up(void) { face_set_up(2); }

static MPI_Datatype vector_type(int count, int block, int stride) {
	MPI_Datatype type;
	MPI_Type_vector(count, block, stride, MPI_DOUBLE, &type);
	return type;
}

void column_set_up(void) {
	int n = edge(LINE, work.size);
	struct plane first = {0, 1, n, 0, n}, last = {n - 1, 1, n, 0, n};
	out = take(column_array(work.size));
	in = out + last.start * sizeof(double);
	add_types(vector_type(n, 1, n), vector_type(n, 1, n));
	add_send(out, first);
	add_receive(out, last, job.peer, first);
	work.operations = 2;
}

void part_ping_pong(void) {
	if (job.rank < job.peer) MPI_Send(out, 1, send_types[0], job.peer, DATA_TAG, WORLD);
	MPI_Recv(in, 1, receive_types[0], job.peer, DATA_TAG, WORLD, MPI_STATUS_IGNORE);
	if (job.rank > job.peer) MPI_Send(out, 1, send_types[0], job.peer, DATA_TAG, WORLD);
}

/* The arguments of MPI_Alltoallw, with an entry for each rank. Both matrices have a rank's tile at the same offset. */
static struct {
	int *counts, *offsets;
	MPI_Datatype *send_types, *receive_types;
} tiles;

void transpose_set_up(void) {
	int n = edge(SQUARE, work.size), width = n * job.ranks;
	out = take((size_t)job.ranks * work.size);
	in = take((size_t)job.ranks * work.size);
	MPI_Datatype column = vector_type(n, 1, width), by_columns;
	MPI_Type_create_hvector(n, 1, sizeof(double), column, &by_columns);
	MPI_Type_free(&column);
	add_types(vector_type(n, n, width), by_columns);
	tiles.counts = reallocate(tiles.counts, job.ranks * sizeof *tiles.counts);
	tiles.offsets = reallocate(tiles.offsets, job.ranks * sizeof *tiles.offsets);
	tiles.send_types = reallocate(tiles.send_types, job.ranks * sizeof *tiles.send_types);
	tiles.receive_types = reallocate(tiles.receive_types, job.ranks * sizeof *tiles.receive_types);
	for (int rank = 0; rank < job.ranks; rank++) {
		tiles.counts[rank] = 1;
		tiles.offsets[rank] = rank * n * sizeof(double);
		tiles.send_types[rank] = send_types[0];
		tiles.receive_types[rank] = receive_types[0];
		add_send(out, (struct plane){rank * n, n, n, width, 1});
		add_receive(in, (struct plane){rank * n, n, n, 1, width}, rank, (struct plane){job.rank * n, n, n, width, 1});
	}
}

void transpose(void) {
	MPI_Alltoallw(out, tiles.counts, tiles.offsets, tiles.send_types, in, tiles.counts, tiles.offsets, tiles.receive_types, WORLD);
}

void halo_3d_set_up(void) {
	int n = edge(SQUARE, work.size), dims[AXES] = {0}, periodic[] = {true, true, true};
	int faces[] = {1, n}, halos[] = {0, n + 1}; /* behind and ahead */
	MPI_Dims_create(job.ranks, AXES, dims);
	MPI_Cart_create(WORLD, AXES, dims, periodic, false, &grid);
	out = in = take(halo_array(work.size));
	for (int axis = 0; axis < AXES; axis++) {
		int neighbours[2];
		MPI_Cart_shift(grid, axis, 1, &neighbours[0], &neighbours[1]);
		for (int side = 0; side < 2; side++) {
			struct layer face = {n + 2, axis, faces[side], 1}, halo = {n + 2, axis, halos[side], 1};
			add_types(layer_type(face), layer_type(halo));
			add_send(out, layer_plane(face));
			add_receive(in, layer_plane(halo), neighbours[side], layer_plane((struct layer){n + 2, axis, faces[1 - side], 1}));
		}
	}
}

void halo_3d(void) {
	static const int ones[FACES] = {1, 1, 1, 1, 1, 1};
	static const MPI_Aint zeros[FACES];
	MPI_Neighbor_alltoallw(out, ones, zeros, send_types, in, ones, zeros, receive_types, grid);
}

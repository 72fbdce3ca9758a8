package main

import (
	"math"

	"github.com/mpigo/mpigo/mpi"
)

// A shape is how a message lies in its buffer.
type shape int

const (
	contiguous shape = iota
	vector           // bytes, with a spacing
	line             // n float64 of an array
	square           // n × n of them
)

func (s shape) inArray() bool { return s == line || s == square }

// edge returns n for a message of size bytes, rounded down.
func (s shape) edge(size int) int {
	if s == square {
		return int(math.Sqrt(float64(size / floatSize)))
	}
	return size / floatSize
}

// fits reports whether a message of size bytes has the shape. An array needs an
// edge of 2, or what it sends and what it receives would be the same elements.
func (s shape) fits(size int) bool {
	n := s.edge(size)
	return !s.inArray() || n >= 2 && (s == line || n*n*floatSize == size)
}

// The arrays of each test, and the buffers of -packed.
func faceBuffers(s scale) int   { return wholePages(square.edge(s.size)*s.size) + 2*wholePages(s.size) }
func columnBuffers(s scale) int { return wholePages(line.edge(s.size)*s.size) + 2*wholePages(s.size) }
func haloBuffers(s scale) int {
	n := square.edge(s.size) + 2
	return wholePages(n*n*n*floatSize) + 2*wholePages(6*s.size)
}

// A part is some elements of an array, described in both ways.
type part struct {
	view  mpi.View[float64]
	plane plane
}

// cubeFace returns the layer of an n³ array at an index along an axis, less a margin on each side.
func cubeFace(array []byte, n, axis, index, margin int) part {
	edge := n - 2*margin
	start, dims := []int{margin, margin, margin}, []int{edge, edge, edge}
	start[axis], dims[axis] = index, 1
	strides := [3][2]int{{n, 1}, {n * n, 1}, {n * n, n}}[axis]
	return part{
		mpi.ViewOf(floats(array), n, n, n).Sub(start, dims),
		plane{(start[0]*n+start[1])*n + start[2], edge, edge, strides[0], strides[1]},
	}
}

// facePingPong sends a cube's first face along an axis, and receives into the last.
func facePingPong(axis int) func(*job, int) *workload {
	return func(j *job, size int) *workload {
		n := square.edge(size)
		array := j.arena.take(n * size)
		return j.partPingPong(array, cubeFace(array, n, axis, 0, 0), cubeFace(array, n, axis, n-1, 0))
	}
}

// columnPingPong sends a square matrix's first column, and receives into the last.
func columnPingPong(j *job, size int) *workload {
	n := line.edge(size)
	array := j.arena.take(n * size)
	column := func(index int) part {
		return part{mpi.Strided(floats(array)[index:], n, 1, n), plane{index, 1, n, 0, n}}
	}
	return j.partPingPong(array, column(0), column(n-1))
}

func (j *job) partPingPong(array []byte, out, in part) *workload {
	world, peer := j.world, j.peer()
	w := &workload{
		sends:    []block{{data: array, sender: j.rank, plane: out.plane, origin: out.plane}},
		receives: []block{{data: array, sender: peer, plane: in.plane, origin: out.plane}},
	}
	if !j.packed {
		return viewPingPong(j, w, out.view, in.view)
	}
	values, size := floats(array), out.plane.len()*floatSize
	outBuffer, inBuffer := floats(j.arena.take(size)), floats(j.arena.take(size))
	return j.alternating(w, func() error {
		out.plane.pack(outBuffer, values)
		return mpi.Send(world, outBuffer, peer, dataTag)
	}, func() error {
		_, err := mpi.Recv(world, inBuffer, peer, dataTag)
		in.plane.unpack(values, inBuffer)
		return err
	})
}

// transpose writes the transpose of one square matrix to another. Each rank has n
// rows of both, and sends every rank a tile of n × n, which that stores by columns.
func transpose(j *job, size int) *workload {
	n := square.edge(size)
	width := n * j.ranks
	from, to := j.arena.take(j.ranks*size), j.arena.take(j.ranks*size)
	tile := func(rank int) plane { return plane{rank * n, n, n, width, 1} }
	w := &workload{operations: 1}
	var send, recv []mpi.View[float64]
	indices := make([]int, n*n)
	for rank := range j.ranks {
		byColumns := plane{rank * n, n, n, 1, width}
		for k := range indices {
			indices[k] = byColumns.at(k)
		}
		send = append(send, mpi.ViewOf(floats(from), n, width).Sub([]int{0, rank * n}, []int{n, n}))
		recv = append(recv, mpi.Indexed(floats(to), indices))
		w.sends = append(w.sends, block{data: from, sender: j.rank, plane: tile(rank), origin: tile(rank)})
		w.receives = append(w.receives, block{data: to, sender: rank, plane: byColumns, origin: tile(j.rank)})
	}
	w.iterate = func() error { return mpi.AlltoallView(j.world, send, recv) }
	if j.packed {
		w.iterate = j.packedAround(w, size, func(out, in []float64) error { return mpi.Alltoall(j.world, out, in) })
	}
	return w
}

// halo3D exchanges the six faces of an n³ block on a periodic grid. The halo is one element deep.
func halo3D(j *job, size int) *workload {
	grid, err := j.world.Cart(mpi.Dims(j.ranks, 3), []bool{true, true, true})
	if err != nil {
		return failing(err)
	}
	n := square.edge(size)
	array := j.arena.take((n + 2) * (n + 2) * (n + 2) * floatSize)
	faces, halos := [2]int{1, n}, [2]int{0, n + 1} // behind and ahead
	w := &workload{operations: 1, free: grid.Free}
	var send, recv []mpi.View[float64]
	sources, _ := grid.Neighbors()
	for i, source := range sources {
		axis, side := i/2, i%2
		layer := func(index int) part { return cubeFace(array, n+2, axis, index, 1) }
		out, in := layer(faces[side]), layer(halos[side])
		send, recv = append(send, out.view), append(recv, in.view)
		w.sends = append(w.sends, block{data: array, sender: j.rank, plane: out.plane, origin: out.plane})
		w.receives = append(w.receives, block{data: array, sender: source, plane: in.plane, origin: layer(faces[1-side]).plane})
	}
	w.iterate = func() error { return mpi.NeighborAlltoallView(grid, send, recv) }
	if j.packed {
		w.iterate = j.packedAround(w, size, func(out, in []float64) error { return mpi.NeighborAlltoall(grid, out, in) })
	}
	return w
}

// packedAround returns an iteration that packs the sends of w, calls a collective and unpacks the receives.
func (j *job) packedAround(w *workload, size int, collective func(out, in []float64) error) func() error {
	out, in := floats(j.arena.take(len(w.sends)*size)), floats(j.arena.take(len(w.receives)*size))
	return func() error {
		for i, b := range w.sends {
			b.plane.pack(out[i*b.plane.len():], floats(b.data))
		}
		err := collective(out, in)
		for i, b := range w.receives {
			b.plane.unpack(floats(b.data), in[i*b.plane.len():])
		}
		return err
	}
}

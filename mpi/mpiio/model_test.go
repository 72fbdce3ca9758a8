package mpiio_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

var seeds = flag.Int("seeds", 12, "how many random programs run on each layout")

type box struct{ start, dims []int }

// indices returns those of the box's elements in a row-major array.
func (b box) indices(global []int) []int {
	indices := []int{0}
	for d, extent := range global {
		var next []int
		for _, outer := range indices {
			for i := range b.dims[d] {
				next = append(next, outer*extent+b.start[d]+i)
			}
		}
		indices = next
	}
	return indices
}

func whole(global []int) box { return box{make([]int, len(global)), slices.Clone(global)} }

func drawGlobal(r *rand.Rand) []int {
	global := make([]int, 1+r.IntN(4))
	for d := range global {
		global[d] = 1 + r.IntN([]int{300, 24, 9, 6}[len(global)-1])
	}
	return global
}

// drawPartition cuts an array into a box for each rank, some of which may be empty.
func drawPartition(r *rand.Rand, global []int, ranks int) []box {
	boxes := []box{whole(global)}
	for len(boxes) < ranks {
		b, d := boxes[r.IntN(len(boxes))], r.IntN(len(global))
		other, kept := box{slices.Clone(b.start), slices.Clone(b.dims)}, r.IntN(b.dims[d]+1)
		other.start[d], other.dims[d], b.dims[d] = b.start[d]+kept, b.dims[d]-kept, kept
		boxes = append(boxes, other)
	}
	r.Shuffle(ranks, func(i, j int) { boxes[i], boxes[j] = boxes[j], boxes[i] })
	return boxes
}

func drawWithin(r *rand.Rand, outer box) box {
	b := box{slices.Clone(outer.start), slices.Clone(outer.dims)}
	for d, extent := range outer.dims {
		if extent > 0 && r.IntN(2) == 0 {
			skip := r.IntN(extent)
			b.start[d], b.dims[d] = b.start[d]+skip, 1+r.IntN(extent-skip)
		}
	}
	return b
}

// ghost fills the memory around a block.
const ghost = 0xfeedface

// A block is a view, in memory that has other elements too.
type block struct {
	mpi.View[uint32]
	memory  []uint32
	indices []int // of the view's elements
}

func drawBlock(r *rand.Rand, dims []int) block {
	inner, outer := box{make([]int, len(dims)), dims}, slices.Clone(dims)
	for d := range dims {
		inner.start[d] = r.IntN(2)
		outer[d] += inner.start[d] + r.IntN(2)
	}
	b := block{memory: slices.Repeat([]uint32{ghost}, len(whole(outer).indices(outer))), indices: inner.indices(outer)}
	b.View = mpi.ViewOf(b.memory, outer...).Sub(inner.start, dims)
	if len(dims) == 1 && r.IntN(2) == 0 {
		r.Shuffle(len(b.indices), func(i, j int) { b.indices[i], b.indices[j] = b.indices[j], b.indices[i] })
		b.View = mpi.Indexed(b.memory, b.indices)
	}
	return b
}

func (b block) fill(values []uint32) block {
	for i, index := range b.indices {
		b.memory[index] = values[i]
	}
	return b
}

// require wants the values in the view, and nothing else changed.
func (b block) require(t testing.TB, values []uint32) {
	want := block{memory: slices.Repeat([]uint32{ghost}, len(b.memory)), indices: b.indices}.fill(values)
	require.Equal(t, want.memory, b.memory)
}

// A model is a rank's copy of what the file should hold. Every rank applies the calls of all.
type model struct {
	testing.TB
	comm        *mpi.Comm
	file        *mpiio.File
	bytes       []byte
	common, own *rand.Rand
}

func (m *model) values(n int) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = m.common.Uint32()
	}
	return values
}

func (m *model) store(offset int, value uint32) {
	m.bytes = append(m.bytes, make([]byte, max(offset+4-len(m.bytes), 0))...)
	binary.NativeEndian.PutUint32(m.bytes[offset:], value)
}

// fetch reports false if an element lies past the end.
func (m *model) fetch(offset int, indices []int) (values []uint32, within bool) {
	for _, index := range indices {
		if offset+4*index+4 > len(m.bytes) {
			return nil, false
		}
		values = append(values, binary.NativeEndian.Uint32(m.bytes[offset+4*index:]))
	}
	return values, true
}

func (m *model) writeArray() {
	global, offset, gaps := drawGlobal(m.common), m.common.IntN(300), m.common.IntN(2) == 0
	for rank, b := range drawPartition(m.common, global, m.comm.Size()) {
		if gaps {
			b = drawWithin(m.common, b)
		}
		indices := b.indices(global)
		values := m.values(len(indices))
		for i, index := range indices {
			m.store(offset+4*index, values[i])
		}
		if rank == m.comm.Rank() {
			require.NoError(m, mpiio.WriteArray(m.file, drawBlock(m.own, b.dims).fill(values).View, int64(offset), global, b.start))
		}
	}
}

func (m *model) readArray() {
	global, offset := drawGlobal(m.common), m.common.IntN(300)
	var own box
	var want []uint32
	allWithin := true
	for rank := range m.comm.Size() {
		b := drawWithin(m.common, whole(global))
		values, within := m.fetch(offset, b.indices(global))
		if allWithin = allWithin && within; rank == m.comm.Rank() {
			own, want = b, values
		}
	}
	b := drawBlock(m.own, own.dims)
	err := mpiio.ReadArray(m.file, b.View, int64(offset), global, own.start)
	if !allWithin {
		require.ErrorIs(m, err, io.ErrUnexpectedEOF)
		return
	}
	require.NoError(m, err)
	b.require(m, want)
}

// consecutive stores a few values for each rank, and returns the caller's with their offset, and the end.
func (m *model) consecutive(offset int) (own []uint32, at, end int) {
	for rank := range m.comm.Size() {
		values := m.values(m.common.IntN(3) * m.common.IntN(40))
		if rank == m.comm.Rank() {
			own, at = values, offset
		}
		for _, value := range values {
			m.store(offset, value)
			offset += 4
		}
	}
	return own, at, offset
}

func (m *model) writeOrdered() {
	offset := m.common.IntN(2000)
	own, _, want := m.consecutive(offset)
	end, err := mpiio.WriteOrdered(m.file, own, int64(offset))
	require.NoError(m, err)
	require.EqualValues(m, want, end)
}

func (m *model) writeAt() {
	own, at, _ := m.consecutive(m.common.IntN(2000))
	require.NoError(m, mpiio.WriteAt(m.file, own, int64(at)))
	require.NoError(m, m.file.Sync())
}

func (m *model) readAt() {
	size, err := m.file.Size()
	require.NoError(m, err)
	require.EqualValues(m, len(m.bytes), size)
	got, offset := make([]uint32, 1+m.own.IntN(100)), m.own.IntN(len(m.bytes)+8)
	err = mpiio.ReadAt(m.file, got, int64(offset))
	if want, within := m.fetch(offset, whole([]int{len(got)}).indices([]int{len(got)})); within {
		require.NoError(m, err)
		require.Equal(m, want, got)
	} else {
		require.ErrorIs(m, err, io.ErrUnexpectedEOF)
	}
	require.NoError(m, m.comm.Barrier())
}

// saveAndLoad loads other boxes than it has saved.
func (m *model) saveAndLoad(name string) {
	global := drawGlobal(m.common)
	all := m.values(len(whole(global).indices(global)))
	valuesOf := func(b box) (values []uint32) {
		for _, index := range b.indices(global) {
			values = append(values, all[index])
		}
		return values
	}
	saved := drawPartition(m.common, global, m.comm.Size())[m.comm.Rank()]
	require.NoError(m, mpiio.Save(m.comm, name, drawBlock(m.own, saved.dims).fill(valuesOf(saved)).View, global, saved.start))
	loaded := drawWithin(m.own, whole(global))
	b := drawBlock(m.own, loaded.dims)
	require.NoError(m, mpiio.Load(m.comm, name, b.View, global, loaded.start))
	b.require(m, valuesOf(loaded))
}

func TestRandomCallsFollowASerialModel(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout, name string) {
		for seed := range uint64(*seeds) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				mpiio.SetChunkSize(t, []int{1, 24, 100, 700, 1 << 20}[seed%5])
				mpitest.Run(t, []int{4, 7, 1, 13, 2, 9}[seed%6], func(t testing.TB, world *mpi.Comm) {
					m := &model{TB: t, common: rand.New(rand.NewPCG(seed, 0)), own: rand.New(rand.NewPCG(seed, 1+uint64(world.Rank())))}
					var err error
					m.comm, err = world.Split(0, int(seed/2%2)*m.own.IntN(100)) // then a process's ranks are not consecutive
					require.NoError(t, err)
					if seed%2 == 0 {
						m.file, err = mpiio.Create(m.comm, name)
					} else {
						m.file, err = mpiio.OpenFile(m.comm, name, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
					}
					require.NoError(t, err)
					steps := []func(){m.writeArray, m.writeArray, m.readArray, m.readArray, m.writeOrdered, m.writeAt, m.readAt, func() { m.saveAndLoad(name + ".npy") }}
					for range 25 {
						steps[m.common.IntN(len(steps))]()
					}
					require.NoError(t, m.file.Close())
					requireContents(t, name, string(m.bytes))
				}, l.option())
			})
		}
	})
}

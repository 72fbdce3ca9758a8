package typemap

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// A model is a buffer beside the offset of each byte of its data.
type model struct {
	Buffer
	offsets []int
}

// boxIndices lists the elements of a box.
func boxIndices(start int, dims, strides []int) []int {
	if len(dims) == 0 {
		return []int{start}
	}
	var all []int
	for i := range dims[0] {
		all = append(all, boxIndices(start+i*strides[0], dims[1:], strides[1:])...)
	}
	return all
}

const elements = 4096

func drawBox(t *rapid.T) (start int, dims, strides []int) {
	stride := 1
	for range rapid.IntRange(1, 4).Draw(t, "dimensions") {
		extent := rapid.IntRange(1, min(20, elements/stride)).Draw(t, "extent")
		count := rapid.IntRange(1, extent).Draw(t, "count")
		start += stride * rapid.IntRange(0, extent-count).Draw(t, "start")
		dims, strides = slices.Insert(dims, 0, count), slices.Insert(strides, 0, stride)
		stride *= extent
	}
	return start, dims, strides
}

func drawModel(t *rapid.T, memory []byte, size int) model {
	var b Buffer
	var indices []int
	switch kind := rapid.SampledFrom([]string{"box", "vector", "loops", "runs", "scattered"}).Draw(t, "kind"); kind {
	case "box":
		start, dims, strides := drawBox(t)
		b, indices = Box(memory, size, start, dims, strides), boxIndices(start, dims, strides)
	case "vector":
		dims := []int{rapid.IntRange(0, 100).Draw(t, "count"), rapid.IntRange(0, 9).Draw(t, "block")}
		start, strides := rapid.IntRange(0, 30).Draw(t, "start"), []int{rapid.IntRange(0, 40).Draw(t, "stride"), 1}
		b, indices = Box(memory, size, start, dims, strides), boxIndices(start, dims, strides)
	case "loops":
		dims := rapid.SliceOfN(rapid.IntRange(1, 12), 1, 3).Draw(t, "dims")
		strides := rapid.SliceOfN(rapid.OneOf(rapid.IntRange(-2, 2), rapid.IntRange(-60, 60)), len(dims), len(dims)).Draw(t, "strides")
		indices = boxIndices(elements/2, dims, strides)
		b = List(memory, size, indices)
	default:
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		least := rapid.IntRange(1, 6).Draw(t, "least")
		for _, slot := range random.Perm(elements / 16)[:rapid.IntRange(0, 100).Draw(t, "runs")] {
			length := least
			if kind == "runs" {
				length += random.IntN(2 * least)
			}
			indices = append(indices, boxIndices(slot*15, []int{length}, []int{1})...)
		}
		b = List(memory, size, indices)
	}
	m := model{Buffer: b}
	for _, index := range indices {
		m.offsets = append(m.offsets, boxIndices(index*size, []int{size}, []int{1})...)
	}
	return m
}

func drawSize(t *rapid.T) int {
	return rapid.SampledFrom([]int{1, 2, 3, 4, 8, 12, 16, 24, 32, 40}).Draw(t, "size")
}

func noise(n int, seed byte) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return b
}

func TestCopyMovesJustTheBytesOfTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := drawSize(t)
		from, to := noise(elements*size, 1), noise(elements*size, 2)
		for range 5 {
			src, dst := drawModel(t, from, size), drawModel(t, to, size)
			require.Equal(t, len(src.offsets), src.Size())
			require.Equal(t, hasDuplicate(dst.offsets), dst.Repeats())
			if dst.Repeats() {
				continue
			}
			most := min(src.Size(), dst.Size())
			start := rapid.OneOf(rapid.Just(0), rapid.IntRange(0, most)).Draw(t, "from")
			length := most - start - rapid.IntRange(0, most-start).Draw(t, "spare")

			want, packed := bytes.Clone(to), make([]byte, length)
			src.Pack(packed, start)
			for i := start; i < start+length; i++ {
				want[dst.offsets[i]] = from[src.offsets[i]]
				if packed[i-start] != from[src.offsets[i]] {
					t.Fatalf("Pack is wrong at position %d", i)
				}
			}
			before := bytes.Clone(to)
			Copy(dst.Buffer, src.Buffer, start, length)
			require.True(t, bytes.Equal(want, to), "Copy")
			copy(to, before)
			dst.Unpack(packed, start)
			require.True(t, bytes.Equal(want, to), "Unpack")
		}
	})
}

func TestRunsAreThoseOfTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := drawSize(t)
		memory := make([]byte, elements*size)
		m := drawModel(t, memory, size)
		var offsets []int
		for offset, length := range m.Runs {
			offsets = append(offsets, boxIndices(m.low()-Contiguous(memory).low()+offset, []int{length}, []int{1})...)
		}
		require.True(t, slices.Equal(m.offsets, offsets))
	})
}

func TestConflictFindsJustSharedBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		memory := make([]byte, elements)
		var uses []Use
		var models []model
		share := func(i, j int) bool {
			return slices.ContainsFunc(models[i].offsets, func(offset int) bool { return slices.Contains(models[j].offsets, offset) })
		}
		// Each buffer is tried against a set without conflicts, which it joins if it has none.
		for range 30 {
			m, last := drawModel(t, memory, 1), len(uses)
			if m.Size() == 0 {
				continue
			}
			uses, models = append(uses, Use{m.Buffer, !m.Repeats() && rapid.Bool().Draw(t, "written"), last}), append(models, m)
			want := false
			for i, u := range uses[:last] {
				shared := share(i, last)
				require.Equal(t, shared, Overlap(u.Buffer, m.Buffer))
				want = want || shared && (u.Written || uses[last].Written)
			}
			for range 2 { // the second answer may be remembered
				a, b, found := Conflict(slices.Clone(uses))
				require.Equal(t, want, found)
				require.True(t, !found || share(a.Index, b.Index) && (a.Written || b.Written))
			}
			if want {
				uses, models = uses[:last], models[:last]
			}
		}
	})
}

func TestRunsAreMergedWhenTheMapIsMade(t *testing.T) {
	memory := make([]byte, 8*1000)
	strides := []int{100, 10, 1}
	require.Nil(t, Box(memory, 8, 100, []int{2, 10, 10}, strides).Map)
	require.Nil(t, List(memory, 8, []int{3, 4, 5}).Map)
	require.Equal(t, []loop{{100, 80}}, Box(memory, 8, 0, []int{10, 10, 1}, strides).Map.loops)
	require.Equal(t, 160, Box(memory, 8, 0, []int{10, 2, 10}, strides).Map.run)
	require.Equal(t, []loop{{10, 80}, {5, 8}}, List(memory, 8, boxIndices(0, []int{5, 10}, []int{1, 10})).Map.loops)
	require.Equal(t, []int{40, 88}, List(memory, 8, []int{0, 1, 2, 3, 4, 10, 11, 12, 13, 14, 15}).Map.ends)
}

func TestACopyPastTheDataPanics(t *testing.T) {
	b := Box(make([]byte, 100), 1, 0, []int{10, 1}, []int{10, 1})
	require.Panics(t, func() { b.Pack(make([]byte, 6), 5) })
	require.Panics(t, func() { b.Unpack(make([]byte, 11), 0) })
}

func TestStridesWhoseLinesConflict(t *testing.T) {
	const size, rows, count = 8, 3, 2*maxStores + 5
	for _, stride := range []int{conflictStride / size, page / size, -page / size} {
		extent := count * max(stride, -stride)
		indices := boxIndices(extent, []int{rows, count}, []int{40, stride})
		got, packed := noise(2*extent*size, 1), noise(len(indices)*size, 2)
		want := bytes.Clone(got)
		for i, index := range indices {
			copy(want[index*size:][:size], packed[i*size:])
		}
		List(got, size, indices).Unpack(packed, 0)
		require.True(t, bytes.Equal(want, got), "stride %d", stride)
	}
}

func TestHasDuplicateAgreesWithASet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spread := rapid.SampledFrom([]int{1, 64, 1 << 20}).Draw(t, "spread")
		indices, set := rapid.SliceOfN(rapid.IntRange(0, 100), 1, 20).Draw(t, "indices"), make(map[int]bool)
		for i := range indices {
			indices[i] = 5 + spread*indices[i]
			set[indices[i]] = true
		}
		require.Equal(t, len(set) < len(indices), hasDuplicate(indices))
	})
}

package twophase

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func meet(a, b *Block) bool {
	for d := range a.Dims {
		if a.Start[d] >= b.Start[d]+b.Dims[d] || b.Start[d] >= a.Start[d]+a.Dims[d] {
			return false
		}
	}
	return true
}

// Each random block is added to those that are apart so far, and kept if it meets none.
func TestOverlapAgreesWithComparingAllPairs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		dims := slices.Repeat([]int{12}, 1+r.IntN(4))
		var blocks []Block
		for range 60 {
			var next Block
			for _, extent := range dims {
				start := r.IntN(extent)
				next.Start, next.Dims = append(next.Start, start), append(next.Dims, 1+r.IntN(1+r.IntN(extent-start)))
			}
			want := slices.ContainsFunc(blocks, func(b Block) bool { return meet(&b, &next) })
			a, b := Overlap(dims, append(blocks, next))
			require.Equal(t, want, a != nil)
			if want {
				require.True(t, a != b && meet(a, b))
			} else {
				blocks = append(blocks, next)
			}
		}
	}
}

func TestOverlapTakesFewStepsForEachBlock(t *testing.T) {
	const n, far = 1 << 12, 1 << 20
	r := rand.New(rand.NewPCG(1, 2))
	for name, boxOf := range map[string]func(i int) Box{
		"cubes":       func(i int) Box { return Box{[]int{i / 256 * 5, i / 16 % 16 * 7, i % 16 * 3}, []int{5, 7, 3}} },
		"columns":     func(i int) Box { return Box{[]int{0, 0, i}, []int{far, far, 1}} },
		"ragged rows": func(i int) Box { return Box{[]int{r.IntN(n), i, r.IntN(n)}, []int{n + r.IntN(n), 1, n + r.IntN(n)}} },
		"nested Ls":   func(i int) Box { return Box{[]int{0, (i + 1) / 2, i / 2}, []int{1, 1 + i%2*n, 1 + (1-i%2)*n}} },
		"all alike":   func(int) Box { return Box{[]int{1, 2, 3}, []int{4, 5, 6}} },
	} {
		blocks := make([]Block, n)
		for i := range blocks {
			blocks[i].Box = boxOf(i)
		}
		s := newSearch([]int{far, far, far})
		a, _ := s.among(blocks)
		require.Equal(t, name == "all alike", a != nil, name)
		require.Less(t, s.steps, 6*n*bits.Len(n), name)
	}
}

package simulation

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAHeapGivesItsFirstEntry(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var h heap
	var sorted []entry
	for i := range 5000 {
		if len(sorted) > 0 && random.IntN(5000) < i {
			require.Same(t, sorted[0].step, h.pop())
			sorted = sorted[1:]
			continue
		}
		e := entry{random.Int64N(20), random.Uint64(), new(event), 0}
		h.push(e)
		at, _ := slices.BinarySearchFunc(sorted, e, func(a, b entry) int {
			return cmp.Or(cmp.Compare(a.major, b.major), cmp.Compare(a.minor, b.minor))
		})
		sorted = slices.Insert(sorted, at, e)
	}
	require.Len(t, h, len(sorted))
}

package bootstrap

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRankSet(t *testing.T) {
	for text, ranks := range map[string][]int{
		"4": {4}, "4-7": {4, 5, 6, 7}, "1,3,5": {1, 3, 5}, "1-7:2": {1, 3, 5, 7}, "0-9:3,10-11": {0, 3, 6, 9, 10, 11},
	} {
		var s RankSet
		for _, rank := range ranks {
			s.Add(rank, 1)
		}
		require.Equal(t, text, s.String())
		require.Equal(t, ranks, slices.Collect(s.All()))
		require.Len(t, ranks, s.Len())
		for rank := -1; rank < 13; rank++ {
			require.Equal(t, slices.Contains(ranks, rank), s.Contains(rank), "%d in %v", rank, s)
			require.Equal(t, rank > slices.Max(ranks), s.Within(rank), "%v within %d", s, rank)
		}
	}
	for _, s := range []RankSet{{}, {{-1, 1, 1}}, {{0, 0, 1}}, {{0, 2, 0}}, {{0, 3, math.MaxInt}}, {{0, 2, 2}, {2, 1, 1}}} {
		require.False(t, s.Within(10), "%#v", s)
	}
}

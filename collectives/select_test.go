package collectives

import (
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// chosen returns the name of the row that t chooses.
func chosen[F any](t *table[F], c *Call, bytes int, facts traits) string {
	run := reflect.ValueOf(t.choose(c, bytes, facts)).Pointer()
	return algorithms[t.collective][slices.IndexFunc(t.runs, func(f F) bool { return reflect.ValueOf(f).Pointer() == run })]
}

func chosenFor(collective Name, c *Call, bytes int) string {
	switch collective {
	case Barrier:
		return chosen(&barriers, c, bytes, 0)
	case Bcast:
		return chosen(&bcasts, c, bytes, 0)
	case Reduce:
		return chosen(&reduces, c, bytes, c.reductionTraits(bytes))
	case Allreduce:
		return chosen(&allreduces, c, bytes, c.reductionTraits(bytes))
	case ReduceScatter:
		return chosen(&reduceScatters, c, bytes, 0)
	case Gather:
		return chosen(&gathers, c, bytes, 0)
	case Scatter:
		return chosen(&scatters, c, bytes, 0)
	case Allgather:
		return chosen(&allgathers, c, bytes, evenBlocks)
	case Allgatherv:
		return chosen(&allgathers, c, bytes, 0)
	default:
		return chosen(&alltoalls, c, bytes, 0)
	}
}

func (l layout) call(size int, settings Settings, freedom Freedom) *Call {
	e := l.network(size, settings).ranks[0]
	e.Reset(&e.comm)
	e.op.Freedom = freedom
	return &e.Call
}

// The cases lie on both sides of the thresholds in docs/collectives.md.
func TestTheTableChooses(t *testing.T) {
	for _, c := range []struct {
		collective   Name
		layout       layout
		size, bytes  int
		freedom      Freedom
		want, beyond string // for bytes, and for one more
	}{
		{Barrier, oneProcess, 2, 0, 0, "dissemination", "dissemination"},
		{Barrier, oneProcess, 3, 0, 0, "combining", "combining"},
		{Barrier, paired, 4, 0, 0, "hierarchical", "hierarchical"},
		{Bcast, oneProcess, 8, 16 * kib, 0, "tree", "binomial"},
		{Bcast, flat, 8, 512*kib - 1, 0, "binomial", "scatter_allgather"},
		{Bcast, flat, 7, 512*kib - 1, 0, "binomial", "binomial"},
		{Bcast, flat, 8, 32*kib - 1, 0, "binomial", "binomial"},
		{Bcast, flat, 9, 32*kib - 1, 0, "binomial", "scatter_doubling"},
		{Bcast, flat, 9, 512*kib - 1, 0, "scatter_doubling", "scatter_allgather"},
		{Bcast, flat, 100, 100*32*kib - 1, 0, "scatter_doubling", "scatter_allgather"},
		{Bcast, oneProcess, 100, mib, 0, "binomial", "binomial"},
		{Reduce, flat, 8, mib, Ordered, "tree", "tree"},
		{Reduce, flat, 9, 128*kib - 1, Ordered, "tree", "rabenseifner"},
		{Reduce, oneProcess, 100, mib, Ordered, "tree", "tree"},
		{Reduce, dealt, 8, 8 * kib, Ordered, "hierarchical", "tree"},
		{Reduce, dealt, 8, 8 * kib, Unordered, "hierarchical", "hierarchical"},
		{Allreduce, oneProcess, 3, 8 * kib, Ordered, "combining", "tree"},
		{Allreduce, oneProcess, 3, 64 * kib, Ordered, "tree", "rabenseifner"},
		{Allreduce, flat, 2, 512 * kib, Ordered, "recursive_doubling", "rabenseifner"},
		{Allreduce, flat, 4, 16 * kib, Ordered, "recursive_doubling", "rabenseifner"},
		{Allreduce, flat, 16, 8 * kib, Ordered, "recursive_doubling", "rabenseifner"},
		{Allreduce, flat, 3, mib - 1, Unordered, "rabenseifner", "ring"},
		{Allreduce, flat, 3, mib - 1, Commutative, "rabenseifner", "rabenseifner"},
		{Allreduce, flat, 4, mib - 1, Unordered, "rabenseifner", "rabenseifner"},
		{Allreduce, flat, 100, 100*32*kib - 1, Unordered, "rabenseifner", "ring"},
		{Allreduce, byTwelves, 500, 4*kib - 1, Ordered, "recursive_doubling", "rabenseifner"},
		{Allreduce, byTwelves, 500, 4 * kib, Unordered, "hierarchical", "hierarchical"},
		{Allreduce, bySevens, 500, 8 * kib, Ordered, "recursive_doubling", "rabenseifner"},
		{ReduceScatter, byEights, 56, kib, 0, "tree", "pairwise"},
		{ReduceScatter, byEights, 64, mib, 0, "tree", "tree"},
		{ReduceScatter, dealtTo8, 64, kib, 0, "tree", "pairwise"},
		{ReduceScatter, flat, 3, kib, 0, "tree", "pairwise"},
		{Gather, flat, 8, kib, 0, "tree", "linear"},
		{Gather, oneProcess, 8, kib, 0, "linear", "linear"},
		{Scatter, flat, 8, kib, 0, "tree", "linear"},
		{Allgather, oneProcess, 4, 4 * kib, 0, "combining", "tree"},
		{Allgather, flat, 4, 128 * kib, 0, "recursive_doubling", "ring"},
		{Allgather, flat, 5, 16 * kib, 0, "bruck", "ring"},
		{Allgather, flat, 64, 16 * kib, 0, "recursive_doubling", "ring"},
		{Allgather, flat, 100, 8 * kib, 0, "bruck", "ring"},
		{Allgatherv, byEights, 1000, 128, 0, "bruck", "ring"},
		{Alltoall, oneProcess, 3, 512, 0, "combining", "scattered"},
		{Alltoall, flat, 8, 256, 0, "bruck", "scattered"},
		{Alltoall, flat, 8, 32*kib - 1, 0, "scattered", "pairwise"},
	} {
		call := c.layout.call(c.size, Settings{}, c.freedom)
		got := []string{chosenFor(c.collective, call, c.bytes), chosenFor(c.collective, call, c.bytes+1)}
		require.Equal(t, []string{c.want, c.beyond}, got, "%v of %d bytes on %d ranks, %s", c.collective, c.bytes, c.size, c.layout.name)
	}
}

// Otherwise the tests that force every row would pass over some.
func TestEveryRowCanBeForcedOnSomeLayout(t *testing.T) {
	for _, collective := range Tunable {
		for _, name := range Algorithms(collective) {
			require.True(t, slices.ContainsFunc(layouts, func(l layout) bool {
				return chosenFor(collective, l.call(6, force(t, collective, name), Unordered), word) == name
			}), "%v %s", collective, name)
		}
	}
}

func TestAForcedRowIsPassedOverWithoutItsNeeds(t *testing.T) {
	for name, want := range map[string]string{
		"hierarchical": "recursive_doubling", "combining": "recursive_doubling", "ring": "recursive_doubling", "tree": "tree",
	} {
		require.Equal(t, want, chosenFor(Allreduce, flat.call(4, force(t, Allreduce, name), Ordered), word), name)
	}
	require.Equal(t, "ring", chosenFor(Allreduce, flat.call(4, force(t, Allreduce, "ring"), Commutative), word))
}

// The communicator's own size rules out the row that a subgroup needs.
func TestASubgroupChoosesForItself(t *testing.T) {
	c := flat.call(5, Settings{}, Ordered)
	c.Among([]int{0, 1, 2, 4}, func() { require.Equal(t, "recursive_doubling", chosenFor(Allgather, c, word)) })
	require.Equal(t, "bruck", chosenFor(Allgather, c, word))
}

func TestForcingByName(t *testing.T) {
	var f Forced
	require.ErrorContains(t, f.Set(Allreduce, "rign"), `did you mean "ring"?`)
	require.ErrorContains(t, f.Set(ReduceScatter, ""), "not one of auto, tree, pairwise;", "tree has two rows")
	require.NoError(t, f.Set(Allreduce, "ring"))
	require.NoError(t, f.Set(Allreduce, "auto"))
	require.Zero(t, f)
	require.Equal(t, "coll_allreduce", Parameter(Allreduce))
	require.Equal(t, "coll_reduce_scatter", Parameter(ReduceScatter))
}

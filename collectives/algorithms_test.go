package collectives

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var sizes = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 33, 67}

func TestEveryAlgorithmGivesTheSerialAnswer(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, pattern Name, settings Settings) {
		for _, size := range sizes {
			for _, l := range layouts {
				if size > 16 && l.levels > 0 && pattern.isOneOf(Alltoall, Alltoallv, ReduceScatter, ReduceScatterv) {
					continue // they are slow, and ignore the hierarchy
				}
				if size > wide && !l.oversubscribed {
					continue // only wide trees gain a level
				}
				settings.Check = size%5 == 0
				n := l.network(size, settings) // its calls are reused
				for _, op := range operatorsFor(pattern) {
					for _, d := range bothForms {
						for _, inPlace := range []bool{false, true} {
							n.eager = n.random.IntN(4) == 0
							solve(t, n, d, problem{pattern, (1 + n.random.IntN(15)) * word, n.random.IntN(size), op, inPlace})
						}
					}
					if size <= 13 {
						solve(t, n, byFinish, problem{pattern, 3 * word, 0, op, size%2 == 0})
						solve(t, n, drivers[size%2], problem{pattern, 0, size - 1, op, false})
					}
				}
			}
		}
	})
}

// In these the root decides who sends to whom, also where it is one of a pair.
func TestHalvingFromEveryRoot(t *testing.T) {
	for pattern, algorithm := range map[Name]string{Bcast: "scatter_doubling", Reduce: "rabenseifner"} {
		for _, size := range []int{6, 8, 13} {
			n := flat.network(size, force(t, pattern, algorithm))
			for root := range size {
				for _, d := range bothForms {
					solve(t, n, d, problem{pattern, 11 * word, root, operatorsFor(pattern)[0], root%2 == size%2})
				}
			}
		}
	}
}

// A barrier has no result, so this is the test of its algorithms.
func TestNoRankLeavesBeforeTheLastHasEntered(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, pattern Name, settings Settings) {
		if !pattern.Synchronizes() {
			return
		}
		for _, size := range []int{2, 3, 6, 9, wide + 3} {
			if size > 6 && pattern != Barrier {
				break // their results need every rank's data anyway
			}
			for _, l := range layouts {
				n := l.network(size, settings)
				n.eager = true
				for rank := max(size-9, 0); rank < size; rank++ {
					for _, d := range bothForms {
						n.late = n.ranks[rank]
						solve(t, n, d, problem{pattern: pattern, n: word, op: sum})
						require.Zero(t, n.early, "%s on %d ranks, %s, without rank %d", d.name, size, l.name, rank)
					}
				}
			}
		}
	})
}

// Long operands are borrowed, and long parts are not packed.
func TestLongBlocks(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, pattern Name, settings Settings) {
		for i, l := range layouts {
			n := l.network(4+i, settings)
			for _, d := range bothForms {
				for _, inPlace := range []bool{false, true} {
					solve(t, n, d, problem{pattern, 2*maxPacked + word, 1, operatorsFor(pattern)[0], inPlace})
				}
			}
			n.eager = true
			solve(t, n, byRun, problem{pattern, 2*maxPacked + word, 1, operatorsFor(pattern)[0], false})
		}
	})
}

func TestHierarchicalReductionsInSegments(t *testing.T) {
	for _, pattern := range []Name{Reduce, Allreduce} {
		n := dealt.network(7, force(t, pattern, "hierarchical"))
		for _, d := range bothForms {
			solve(t, n, d, problem{pattern, maxScratch/n.ranks[0].comm.hierarchy.partials/word*word + 5*word, 5, hash, true})
		}
	}
}

// Allgatherv has no table of its own, and gives Allgather's rows uneven blocks.
func TestAllgathervRunsOnEveryAllgather(t *testing.T) {
	for _, name := range Algorithms(Allgather) {
		for _, size := range []int{1, 2, 5, 8, 11} {
			for _, l := range layouts {
				n := l.network(size, force(t, Allgather, name))
				for _, d := range bothForms {
					solve(t, n, d, problem{pattern: Allgatherv, n: word, inPlace: size%2 == 0})
				}
			}
		}
	}
}

func TestMoreRanksThanABatchOrANode(t *testing.T) {
	for _, cores := range []int{1, 2, 4} {
		n := oneProcess.network(batch+7, Settings{Cores: cores})
		for _, pattern := range []Name{Barrier, Allreduce, Allgather, Gather, Scatter, Reduce} {
			solve(t, n, byRun, problem{pattern, word, 3, hash, cores == 2})
			solve(t, n, byAdvance, problem{pattern, word, 3, hash, cores == 2})
		}
	}
	solve(t, flat.network(batch+7, Settings{}), byAdvance, problem{pattern: Alltoallv, n: word})
}

func TestTrafficIsAsTheCostsSay(t *testing.T) {
	const p, lg, n = 8, 3, 64 * word
	for _, c := range []struct {
		pattern         Name
		algorithm       string
		messages, bytes int // of all ranks
	}{
		{Barrier, "dissemination", p * lg, 0},
		{Barrier, "tree", 2 * (p - 1), 0},
		{Bcast, "binomial", p - 1, (p - 1) * n},
		{Bcast, "scatter_doubling", p * lg, (p - 1) * n},
		{Reduce, "rabenseifner", p*lg + p - 1, (p-1)*n + lg*n/2},
		{Reduce, "tree", p - 1, (p - 1) * n},
		{Allreduce, "recursive_doubling", p * lg, p * lg * n},
		{Allreduce, "rabenseifner", p * 2 * lg, 2 * n * (p - 1)},
		{Allreduce, "ring", p * 2 * (p - 1), 2 * n * (p - 1)},
		{Allgather, "bruck", p * lg, p * (p - 1) * n},
		{Allgather, "ring", p * (p - 1), p * (p - 1) * n},
		{Alltoall, "bruck", p * lg, p * lg * n * p / 2},
		{Alltoall, "pairwise", p * (p - 1), p * (p - 1) * n},
	} {
		for _, d := range drivers {
			net := flat.network(p, force(t, c.pattern, c.algorithm))
			solve(t, net, d, problem{pattern: c.pattern, n: n, op: sum})
			require.Equal(t, [2]int{c.messages, c.bytes}, [2]int{net.messages, net.bytes}, "%v %s by %s", c.pattern, c.algorithm, d.name)
		}
	}
}

func TestOnlyBlockingCallsCombine(t *testing.T) {
	for _, pattern := range []Name{Barrier, Allreduce, Allgather, Alltoall} {
		n, p := oneProcess.network(5, force(t, pattern, "combining")), problem{pattern: pattern, n: word, op: sum}
		solve(t, n, byRun, p)
		require.Equal(t, [2]int{5, 0}, [2]int{n.contributions, n.messages}, pattern)
		solve(t, n, byAdvance, p)
		require.Zero(t, n.contributions, pattern)
	}
}

func TestTheCheckAddsABarrier(t *testing.T) {
	for _, d := range drivers {
		n := flat.network(4, Settings{Check: true})
		solve(t, n, d, problem{pattern: Bcast, n: word})
		require.Equal(t, 2*3+3, n.messages, d.name)
	}
}

func TestAmongRunsOnSomeRanksAndThenOnAll(t *testing.T) {
	some := []int{1, 2, 5}
	for _, l := range layouts {
		got := make([][]byte, 6)
		l.network(6, Settings{}).run(func(e *endpoint) {
			got[e.self] = make([]byte, len(some))
			if slices.Contains(some, e.self) {
				e.Among(some, func() {
					e.Barrier()
					e.Gather([]byte{byte(e.self)}, got[e.self], 2)
				})
			}
			e.Among(nil, func() { e.Bcast(got[e.self], 5) })
		})
		require.Equal(t, slices.Repeat([][]byte{{1, 2, 5}}, 6), got, l.name)
	}
}

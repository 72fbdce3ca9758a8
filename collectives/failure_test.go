package collectives

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// failEachCall fails the first of the victim's calls to its Messenger, then on a new
// network the second, and so on to the last. The network panics if a call uses its
// Messenger after an error.
func failEachCall(t *testing.T, victim int, newNetwork func() *network, run, after func(*network)) {
	t.Helper()
	for failAt := 1; ; failAt++ {
		n := newNetwork()
		n.ranks[victim].failAt = failAt
		run(n)
		if n.err == nil {
			require.Greater(t, failAt, 1, "rank %d never calls its Messenger", victim)
			return
		}
		require.Equal(t, errInjected, n.ranks[victim].Err())
		for _, e := range n.ranks {
			require.Equal(t, e.broken, e.Err() != nil, "the error of rank %d", e.self)
			require.False(t, holdsABuffer(&e.Call), "rank %d", e.self)
		}
		after(n)
	}
}

func TestAnyErrorOfTheMessengerEndsTheCall(t *testing.T) {
	const size = 6
	forEachAlgorithm(t, func(t *testing.T, pattern Name, settings Settings) {
		p := problem{pattern, 2 * word, 1, operatorsFor(pattern)[0], false}
		for i, l := range layouts {
			newNetwork := func() *network { return l.network(size, settings) }
			for j, d := range drivers {
				victim := (i + j) % 4 // the first, the root, and an inner and an outer rank of a tree
				run := func(n *network) {
					args, _ := p.pose(size, n.random)
					d.run(n, args)
				}
				failEachCall(t, victim, newNetwork, run, func(n *network) {
					n.ranks[victim].Fail(errRevoked)
					require.Equal(t, errInjected, n.ranks[victim].Err(), "the first error sticks")
					require.True(t, advance(n.ranks[victim]))

					// The calls are fit for another collective.
					fresh := newNetwork()
					for rank, e := range fresh.ranks {
						e.Call = n.ranks[rank].Call
						e.Init(e)
					}
					solve(t, fresh, d, p)
				})
			}
		}
	})
}

func TestAFailedCallTouchesNoBuffer(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, pattern Name, settings Settings) {
		for _, l := range layouts {
			n := l.network(5, settings)
			args, _ := problem{pattern, word, 1, sum, false}.pose(5, n.random)
			for rank, e := range n.ranks {
				before := slices.Concat(args[rank].Send, args[rank].Recv)
				e.Reset(&e.comm)
				e.Fail(errInjected)
				e.Run(&args[rank])
				require.True(t, start(e, args[rank]))
				require.Equal(t, before, slices.Concat(args[rank].Send, args[rank].Recv))
				require.Zero(t, e.calls)
			}
		}
	})
}

func TestACallIsReusableAfterItsOperatorPanics(t *testing.T) {
	panics := operator(Ordered, func(_, _ uint64) uint64 { panic("in the operator") })
	for _, pattern := range []Name{Reduce, Allreduce, ReduceScatter} {
		for _, l := range layouts {
			for _, blocks := range []bool{true, false} {
				n := l.network(6, Settings{})
				args, _ := problem{pattern, 5 * kib, 0, hash, false}.pose(6, n.random)
				args[0].Op = panics
				e := n.ranks[0]
				e.Init(idle{})
				e.Reset(&e.comm)
				require.PanicsWithValue(t, "in the operator", func() {
					if blocks {
						e.Run(&args[0])
					} else {
						e.Start(&args[0])
						e.Finish()
					}
				})
				e.Fail(errInjected)
				require.False(t, holdsABuffer(&e.Call), "%v on %s", pattern, l.name)
				e.Init(e)
				for _, d := range bothForms {
					solve(t, n, d, problem{pattern, 5 * kib, 0, hash, false})
				}
			}
		}
	}
}

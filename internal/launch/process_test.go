package launch

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/queue"
)

func TestEachExchangeWaitsForACardOfEveryProcess(t *testing.T) {
	n := &node{tasks: queue.New[func()]()}
	a, b := new(process), new(process)
	s := &supervisor{cluster: &cluster{node: n}, layout: &layout{processes: []*process{a, b}}}
	for range 2 {
		s.received(a, oob.Card("a"))
		s.received(a, oob.Card("too early"))
		require.Equal(t, oob.Card("a"), a.card)
		require.Empty(t, n.tasks.Ready())
		s.received(b, oob.Card("b"))
		require.Len(t, n.tasks.Ready(), 1, "the node has its order to publish")
		<-n.tasks.Ready()
		n.tasks.Take()
	}
}

package routed

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestShapes(t *testing.T) {
	for tree, want := range map[Tree]map[int][]int{
		{Binomial, 0, 8}: {0: {1, 2, 4}, 1: {3, 5}, 2: {6}, 3: {7}},
		{Radix, 2, 8}:    {0: {1, 2}, 1: {3, 5}, 2: {4, 6}, 3: {7}},
		{Radix, 3, 9}:    {0: {1, 2, 3}, 1: {4, 7}, 2: {5, 8}, 3: {6}},
		{Radix, 1, 3}:    {0: {1}, 1: {2}},
		{Linear, 32, 4}:  {0: {1}, 1: {2}, 2: {3}},
	} {
		got := make(map[int][]int)
		for member := range tree.Members {
			for _, b := range tree.Branches(member) {
				got[member] = append(got[member], b.Child)
			}
		}
		require.Equal(t, want, got, tree)
	}
	require.Equal(t, "{1,3,5,7}", Tree{Binomial, 0, 8}.Branches(Root)[0].Members.String())
}

const timeout = 30 * time.Second

// A wire is one end of a connection, which can lose what is written to it.
type wire struct {
	io.ReadWriteCloser
	cut atomic.Bool
}

func (w *wire) Write(p []byte) (int, error) {
	if w.cut.Load() {
		return len(p), nil
	}
	return w.ReadWriteCloser.Write(p)
}

// Close leaves it to the test's end, since no hang-up crosses a cut wire.
func (*wire) Close() error { return nil }

type member struct {
	*Router
	inbox chan Message
	wires map[int]*wire // by neighbour
}

// simulate connects a whole tree, in a synctest bubble.
func simulate(t *testing.T, tree Tree) []member {
	members := make([]member, tree.Members)
	for i := range members {
		inbox := make(chan Message, tree.Members)
		members[i] = member{NewRouter(tree, i, timeout, func(m Message) { inbox <- m }), inbox, make(map[int]*wire)}
		t.Cleanup(members[i].Close)
	}
	attach := func(from, to int, conn net.Conn) {
		members[from].wires[to] = &wire{ReadWriteCloser: conn}
		t.Cleanup(func() { _ = conn.Close() })
		members[from].Attach(to, members[from].wires[to])
	}
	for parent, m := range members {
		for _, b := range m.Branches() {
			down, up := net.Pipe()
			attach(parent, b.Child, down)
			attach(b.Child, parent, up)
		}
	}
	return members
}

func TestAThousandDaemons(t *testing.T) {
	const size = 1001
	for tree, fanOut := range map[Tree]int{{Radix, 32, size}: 32, {Radix, 2, size}: 2, {Binomial, 0, size}: 10, {Linear, 0, size}: 1} {
		t.Run(fmt.Sprint(tree), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				members := simulate(t, tree)
				members[Root].Broadcast("all")
				for i, m := range members {
					require.LessOrEqual(t, len(m.wires), fanOut+1)
					require.Len(t, m.links, len(m.wires))
					if i != Root {
						require.Equal(t, Message{Root, "all"}, <-m.inbox)
					}
					// Along a chain, a message costs as many hops as there are members.
					if tree.Shape == Linear && i%50 != 0 {
						continue
					}
					for _, to := range []int{Root, rand.IntN(size)} {
						if to <= i {
							m.Send(to, "there")
							require.Equal(t, Message{i, "there"}, <-members[to].inbox)
							members[to].Send(i, "back")
							require.Equal(t, Message{to, "back"}, <-m.inbox)
						}
					}
				}
				synctest.Wait()
				for _, m := range members {
					require.Empty(t, m.inbox)
				}
			})
		})
	}
}

func TestASilentNeighbourIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		members := simulate(t, Tree{Linear, 0, 3})
		time.Sleep(10 * timeout)
		require.Empty(t, members[Root].inbox, "an idle member is not silent")

		members[2].wires[1].cut.Store(true)
		cut := time.Now()
		require.Equal(t, Message{1, Lost{2, "it has been silent for 30s (peer_timeout)"}}, <-members[Root].inbox)
		require.InDelta(t, timeout, time.Since(cut), float64(timeout/beats))
		require.Equal(t, 1, (<-members[2].inbox).Body.(Lost).Member)
		require.Empty(t, members[1].inbox)
	})
}

func TestRootHearsOfASilentMemberFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		members := simulate(t, Tree{Linear, 0, 3})
		for _, w := range []*wire{members[0].wires[1], members[1].wires[0], members[1].wires[2], members[2].wires[1]} {
			w.cut.Store(true)
		}
		require.Equal(t, 1, (<-members[Root].inbox).Body.(Lost).Member)
		time.Sleep(timeout / beats)
		require.Empty(t, members[2].inbox)
		require.Equal(t, 1, (<-members[2].inbox).Body.(Lost).Member)
	})
}

func TestAPausedMemberIsExcused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		members := simulate(t, Tree{Linear, 0, 2})
		pause := func(paused bool) {
			members[Root].wires[1].cut.Store(false)
			members[Root].Pause(paused)
			synctest.Wait()
			members[Root].wires[1].cut.Store(true)
			time.Sleep(2 * timeout)
		}
		pause(true)
		require.Empty(t, members[1].inbox)
		pause(false)
		require.Len(t, members[1].inbox, 1)
	})
}

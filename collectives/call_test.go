package collectives

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
)

// idle is a Messenger that moves nothing. Every wait of a non-blocking call has to
// be recorded, and its rank is the combiner of every node.
type idle struct{}

func (idle) Send(int, typemap.Buffer, bool) error    { return nil }
func (idle) Recv(int, typemap.Buffer, Mode) error    { return nil }
func (idle) SendRecv(int, []byte, int, []byte) error { return nil }
func (idle) RecvAny(int, []Part) ([]Part, error)     { return nil, nil }
func (idle) CountCopy(int, []byte)                   {}
func (idle) Payloads([][]byte) error                 { return nil }
func (idle) Wait() error                             { return nil }
func (idle) Test() bool                              { return false }
func (idle) Synchronizes() bool                      { return true }
func (idle) Dismiss()                                {}

func (idle) Contribute(own *Contribution, held []*Contribution) ([]*Contribution, error) {
	for range own.Count {
		held = append(held, own)
	}
	return held, nil
}

func TestAWarmCallAllocatesNothing(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, pattern Name, settings Settings) {
		for _, l := range layouts {
			for _, p := range []problem{{pattern, word, 0, sum, true}, {pattern, 5 * kib, 3, hash, false}} {
				n := l.network(6, settings)
				args, _ := p.pose(6, n.random)
				for rank, e := range n.ranks {
					if pattern.isOneOf(Allgather, Allgatherv) && rank != 0 && l.local {
						continue // idle's node holds only this rank's block, which fits only from the start
					}
					e.Init(idle{})
					allocations := testing.AllocsPerRun(5, func() {
						e.Reset(&e.comm)
						e.Run(&args[rank])
						e.Reset(&e.comm)
						e.Start(&args[rank])
						e.Finish()
					})
					require.Zero(t, allocations, "rank %d on %s: %+v", rank, l.name, p)
				}
			}
		}
	})
}

// started returns a call that has started p as the first of size ranks, and has had no message.
func started(t *testing.T, l layout, size int, settings Settings, p problem) *Call {
	t.Helper()
	n := l.network(size, settings)
	args, _ := p.pose(size, n.random)
	c := &n.ranks[0].Call
	c.Init(idle{})
	c.Reset(&n.ranks[0].comm)
	c.Start(&args[0])
	require.False(t, c.Done())
	return c
}

func TestStartSendsAtOnceAndRecordsNothingItCanDo(t *testing.T) {
	n := flat.network(2, Settings{})
	args, expected := problem{pattern: Allreduce, n: word, op: sum}.pose(2, n.random)
	first, second := n.ranks[0], n.ranks[1]
	first.Reset(&first.comm)
	second.Reset(&second.comm)

	require.False(t, start(first, args[0]))
	require.Equal(t, 1, n.messages)
	require.False(t, advance(first))
	require.True(t, start(second, args[1]))
	require.Zero(t, cap(second.schedule.steps))
	require.True(t, advance(first))
	for _, e := range expected {
		require.Equal(t, e.want, e.got)
	}
}

func TestBrucksScheduleHasFewStepsForEachRound(t *testing.T) {
	const rounds = 7
	c := started(t, flat, 1<<rounds, force(t, Alltoall, "bruck"), problem{pattern: Alltoall, n: word})
	require.LessOrEqual(t, len(c.schedule.steps), 5*rounds)
}

func TestManyPiecesOfScratchCostTheirSum(t *testing.T) {
	const pieces, n = 64, 16 * kib
	var before, after runtime.MemStats
	var c Call
	runtime.ReadMemStats(&before)
	for range pieces {
		c.takeScratch(n)
	}
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2*pieces*n))
}

func TestScratchIsAlignedAndDisjoint(t *testing.T) {
	var c Call
	for range 2 { // cold, and warm
		c.used = 0
		var taken [][]byte
		for i, n := range []int{3, 40, 1, 1000, 17} {
			b := c.takeScratch(n)
			require.Zero(t, memory.Address(b)%16)
			copy(b, bytes.Repeat([]byte{byte(i)}, n))
			taken = append(taken, b)
		}
		for i, b := range taken {
			require.Equal(t, cap(b), bytes.Count(b, []byte{byte(i)}))
		}
	}
}

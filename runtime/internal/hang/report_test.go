package hang

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/stacks"
)

func parked(rank, line int, w actors.Wait) actors.Parked {
	return actors.Parked{Rank: rank, Call: w.Call, Site: stacks.Site{File: "main.go", Line: line}, Waits: []actors.Wait{w}}
}

func receive(source, tag int) actors.Wait {
	return actors.Wait{Call: "Recv", Mode: pml.Receive, Peer: source, Tag: tag}
}

func verdictOn(size int, parts ...*dump) string {
	var r report
	for _, s := range parts {
		s.Members = map[pml.Context]members{pml.World: {Size: size}}
		r.add(s)
	}
	r.normalize()
	return r.verdict(true).Error()
}

func TestCombiningNodeMissesOnlyRanksOfItsProcess(t *testing.T) {
	combining := actors.Wait{Call: "Reduce", Collective: pml.Collective{Sequence: 1}, Mode: pml.Task, Peer: actors.SameProcess}
	require.Contains(t, verdictOn(4,
		&dump{Parked: []actors.Parked{parked(0, 1, combining), parked(1, 2, receive(0, 0))}},
		&dump{Returned: []int{2, 3}},
	), "deadlock: rank 0 waits for rank 1, which waits for rank 0: a cycle\n")
}

func TestFailedRankIsNotCalledReturned(t *testing.T) {
	text := verdictOn(3, &dump{Parked: []actors.Parked{parked(0, 1, receive(2, 0))}, Returned: []int{1, 2}, Failed: []int{2}})
	require.Contains(t, text, "for rank 2, which has failed")
	require.Contains(t, text, "\n  rank 1: returned\n  rank 2: failed\n")
}

func TestReportFitsOnAScreenWhenNoTwoRanksAreAlike(t *testing.T) {
	const size = 3000
	for lines, last := range map[int]string{1: "ranks 3-2999: the same with other arguments", 100: "and 385 other calls"} {
		s := new(dump)
		for rank := range size {
			source := (7*rank + 1) % size
			s.Parked = append(s.Parked, parked(rank, rank%lines, receive(source, rank)))
			s.Unreceived = append(s.Unreceived, pml.Unreceived{Source: source, Dest: rank, Tag: size})
		}
		text := verdictOn(size, s)
		require.Contains(t, text, last)
		require.Contains(t, text, "and 2997 other near matches")
		require.Less(t, strings.Count(text, "\n"), 24)
		for line := range strings.Lines(text) {
			require.Less(t, len(line), 200, line)
		}
	}
}

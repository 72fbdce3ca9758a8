package agree

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/ranks"
)

func TestMachinesKeepOnlyABatchOfDecisions(t *testing.T) {
	const batch = 4
	var queue []func()
	machines := make([]*Machine, 3)
	for i := range machines {
		machines[i] = New(World{
			Process: i, Owners: []int32{0, 1, 2}, FaultTolerant: true, Batch: batch,
			Live:      func() []int { return []int{0, 1, 2} },
			Knowledge: func(ranks.Set) (_, _ []int) { return nil, nil },
			Send: func(msg Message, to ...int) {
				for _, p := range to {
					queue = append(queue, func() { machines[p].Read(i, msg) })
				}
			},
		})
	}
	decided := 0
	for comm := range pml.Context(50) {
		for i, m := range machines {
			m.Vote(&Instance{Key: Key{comm, 1}, Size: 3}, &Tally{Voters: []int32{int32(i)}}, func(*Tally) { decided++ })
		}
		for ; len(queue) > 0; queue = queue[1:] {
			queue[0]()
		}
		for _, m := range machines {
			require.Less(t, len(m.decisions), batch)
		}
	}
	require.Equal(t, 150, decided)
}

package launch

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCoresAreSharedByRanks(t *testing.T) {
	for name, c := range map[string]struct {
		job         Job
		ranks       int
		enoughCores bool
		cores       []int
		cpus        [][]int
	}{
		"one process":           {Job{}, 2, true, []int{4}, [][]int{nil}},
		"uneven":                {Job{RanksPerProcess: 3}, 4, true, []int{3, 1}, [][]int{nil, nil}},
		"oversubscribed":        {Job{RanksPerProcess: 1}, 5, false, []int{1, 1, 1, 1, 1}, make([][]int, 5)},
		"bound":                 {Job{RanksPerProcess: 2, BindToCores: true}, 3, true, []int{2, 1}, [][]int{{2, 3}, {6}}},
		"bound, oversubscribed": {Job{RanksPerProcess: 4, BindToCores: true}, 8, false, []int{2, 2}, [][]int{{2, 3}, {6, 7}}},
	} {
		t.Run(name, func(t *testing.T) {
			h := &host{inventory: inventory{Cores: 4, CPUs: []int{2, 3, 6, 7}, Programs: []finding{{UsesLibrary: true}}}}
			c.job.Programs = []Program{{Command: []string{"solver"}, Ranks: c.ranks}}
			l, err := c.job.place([]*host{h})
			require.NoError(t, err)
			var cores []int
			var cpus [][]int
			for _, p := range l.processes {
				cores, cpus = append(cores, p.Cores), append(cpus, p.CPUs)
			}
			require.Equal(t, c.enoughCores, h.enoughCores)
			require.Equal(t, c.cores, cores)
			require.Equal(t, c.cpus, cpus)
		})
	}
}

package launch

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCoresAreSharedByRanks(t *testing.T) {
	h := host{name: "here", cores: 4, cpus: []int{2, 3, 6, 7}}
	for name, c := range map[string]struct {
		job   Job
		ranks int
		roomy bool
		cores []int
		cpus  [][]int
	}{
		"one process":    {Job{}, 2, true, []int{4}, [][]int{nil}},
		"uneven":         {Job{RanksPerProcess: 3}, 4, true, []int{3, 1}, [][]int{nil, nil}},
		"crowded":        {Job{RanksPerProcess: 1}, 5, false, []int{1, 1, 1, 1, 1}, make([][]int, 5)},
		"bound":          {Job{RanksPerProcess: 2, BindToCores: true}, 3, true, []int{2, 1}, [][]int{{2, 3}, {6}}},
		"bound, crowded": {Job{RanksPerProcess: 4, BindToCores: true}, 8, false, []int{2, 2}, [][]int{{2, 3}, {6, 7}}},
	} {
		t.Run(name, func(t *testing.T) {
			l, err := c.job.place([]*executable{{Program: Program{Ranks: c.ranks}, usesLibrary: true}}, h)
			require.NoError(t, err)
			var cores []int
			var cpus [][]int
			for _, p := range l.placements {
				cores, cpus = append(cores, p.cores), append(cpus, p.cpus)
			}
			require.Equal(t, c.roomy, l.roomy)
			require.Equal(t, c.cores, cores)
			require.Equal(t, c.cpus, cpus)
		})
	}
}

package mpitest_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// Under some seeds no call returns an error for these, and the ranks wait for each other or leave a message behind.
func TestEverySeedFindsCollectivesThatDisagree(t *testing.T) {
	for name, call := range map[string]func(*mpi.Comm) error{
		"all send": func(c *mpi.Comm) error { return mpi.Bcast(c, []int{1}, c.Rank()) },
		"all wait": func(c *mpi.Comm) error { return mpi.Bcast(c, []int{1}, (c.Rank()+1)%c.Size()) },
		"two calls": func(c *mpi.Comm) error {
			if c.Rank() == 0 {
				return mpi.Bcast(c, []int{1}, 0)
			}
			return mpi.Reduce(c, []int{1}, []int{0}, mpi.Sum, 0)
		},
	} {
		for seed := 1; seed <= 40; seed++ {
			useSeeds(t, "", strconv.Itoa(seed))
			r := explore(t, 3, func(t testing.TB, c *mpi.Comm) { require.NoError(t, call(c)) })
			require.True(t, r.failed, "%s, seed %d", name, seed)
			require.Regexp(t, "ranks disagree about a collective|deadlock: .* called ", r.log.String(), "%s, seed %d", name, seed)
		}
	}
}

package main

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/examples/exampletest"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

func TestEveryRankReadsTheWholeTable(t *testing.T) {
	exampletest.OnEveryLayout(t, func(t *testing.T, ranks int, layout mpi.Option) {
		for _, entries := range []int{1, 5, 10_007} {
			mpitest.Run(t, ranks, func(t testing.TB, world *mpi.Comm) {
				require.NoError(t, run(world, config{entries}))
			}, layout, mpi.WithStdout(io.Discard))
		}
	})
}

func TestEachHostHoldsOneCopy(t *testing.T) {
	for hosts := 1; hosts <= 3; hosts++ {
		var out strings.Builder
		mpitest.Run(t, 12, func(t testing.TB, world *mpi.Comm) {
			require.NoError(t, run(world, config{entries: 1 << 18}))
		}, mpi.WithLayout(hosts, 2), mpi.WithStdout(&out))
		require.Contains(t, out.String(), fmt.Sprintf("262144 entries, 1.0 MiB\ncopies  %d for 12 ranks\n", hosts))
	}
}

func TestProcessesThatShareNoMemory(t *testing.T) {
	err := mpi.Run(t.Context(), 2, func(world *mpi.Comm) error { return run(world, config{entries: 10}) },
		mpi.WithLayout(1, 2), mpi.WithParam("transports", "self,tcp"))
	require.ErrorContains(t, err, "share no memory")
}

func TestCheckRejectsAWrongEntry(t *testing.T) {
	table := make([]uint32, 10)
	fill(table, 0, 5)
	require.Equal(t, []uint32{0, 1, 2, 3, 2, 0, 0, 0, 0, 0}, table)
	fill(table, 5, 10)
	require.NoError(t, check(table, 0))
	table[9] = 9
	require.ErrorContains(t, check(table, 0), "the entry of 9 is 9 instead of 3")
}

func TestBadCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"-entries 0":          "must be from 1 to 2000000000",
		"-entries 2000000001": "must be from 1 to 2000000000",
		"-entries many":       `invalid value "many"`,
		"7":                   `unexpected argument "7"`,
	} {
		_, err := parseFlags(strings.Fields(args))
		require.ErrorContains(t, err, want, args)
	}
}

func TestInEveryOrder(t *testing.T) {
	exampletest.Explore(t, 3, func(world *mpi.Comm) error { return run(world, config{entries: 50}) })
}

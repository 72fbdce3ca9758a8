package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/examples/exampletest"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

func TestEachTaskIsDoneOnce(t *testing.T) {
	exampletest.OnEveryLayout(t, func(t *testing.T, ranks int, layout mpi.Option) {
		for _, tasks := range []int{0, 2, 500} {
			var out strings.Builder
			mpitest.Run(t, ranks, func(t testing.TB, world *mpi.Comm) {
				require.NoError(t, run(world, config{tasks: tasks, steps: 5000}))
			}, layout, mpi.WithStdout(&out))
			require.Regexp(t, fmt.Sprintf(`^done +%d tasks on %d ranks.*\nby rank  \[(\d+ ){%d}\d+\]\ncheck +each done once`, tasks, ranks, ranks-1), out.String())
		}
	})
}

func TestCheckRejectsWrongAnswers(t *testing.T) {
	cfg := config{tasks: 3, steps: 10}
	require.NoError(t, check(cfg, []result{{2, 1024}, {0, 0}, {1, 1}}))
	require.ErrorContains(t, check(cfg, []result{{2, 1000}, {0, 0}, {1, 1}}), "task 2 has given 1000 instead of 1024")
	require.ErrorContains(t, check(cfg, []result{{2, 1024}, {0, 0}}), "task 1 was done 0 times")
	require.ErrorContains(t, check(cfg, []result{{0, 0}, {0, 0}, {1, 1}}), "task 0 was done 2 times")
}

func TestBadCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"-tasks -1":       "must be from 0 to 10000000",
		"-tasks 10000001": "must be from 0 to 10000000",
		"-steps -1":       "must be from 0 to 1000000000",
		"-steps many":     `invalid value "many"`,
		"7":               `unexpected argument "7"`,
	} {
		_, err := parseFlags(strings.Fields(args))
		require.ErrorContains(t, err, want, args)
	}
}

func TestInEveryOrder(t *testing.T) {
	exampletest.Explore(t, 4, func(world *mpi.Comm) error { return run(world, config{tasks: 12, steps: 10}) })
}

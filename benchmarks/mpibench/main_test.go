package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestEveryTestPassesItsOwnCheck(t *testing.T) {
	for test := range tests {
		for _, size := range []int{0, 8, 40_000} {
			var out strings.Builder
			require.NoError(t, mpi.Run(t.Context(), 2, arguments{test, size, 3}.run, mpi.WithStdout(&out)))
			require.Regexp(t, fmt.Sprintf(`^%s 2 ranks %d bytes \d+\.\d+ us\n$`, test, size), out.String())
		}
	}
}

func TestChecksFailUntilDataHasArrived(t *testing.T) {
	for _, test := range []string{"latency", "stream", "allreduce", "allgather"} {
		require.NoError(t, mpi.Run(t.Context(), 2, func(world *mpi.Comm) error {
			w, err := tests[test](world, 8)
			if err == nil && world.Rank() == 1 && w.correct() {
				return fmt.Errorf("%s is correct before it has run", test)
			}
			return err
		}))
	}
}

func TestBadArguments(t *testing.T) {
	for line, want := range map[string]string{
		"latency 8": "three arguments", "lag 8 1": "no test", "latency -1 1": "the size",
		"allreduce 7 1": "float64", "latency 8 0": "the iterations",
	} {
		_, err := parse(strings.Fields(line))
		require.ErrorContains(t, err, want)
	}
}

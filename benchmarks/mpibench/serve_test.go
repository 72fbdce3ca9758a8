package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// answers gives the same lines to 3 ranks, and returns what each wrote.
func answers(t *testing.T, lines string) (*[3]strings.Builder, error) {
	var out [3]strings.Builder
	return &out, mpi.Run(t.Context(), len(out), func(world *mpi.Comm) error {
		return runLines(world, strings.NewReader(lines), &out[world.Rank()])
	}, checked)
}

func TestEveryRankAnswersEachLine(t *testing.T) {
	const flags = " -c -i 2 -x 0 -format csv\n"
	out, err := answers(t, "latency -idle -sizes 8"+flags+"allgather -sizes 9000"+flags+"bcast -sizes 1"+flags)
	require.NoError(t, err)
	require.Regexp(t, `^test,.*\nlatency,3,8,2,.*\n\ntest,.*\nallgather,3,9000,2,.*\n\ntest,.*\nbcast,3,1,2,.*\n\n$`, out[0].String())
	require.Equal(t, []string{"\n\n\n", "\n\n\n"}, []string{out[1].String(), out[2].String()})
}

func TestABadLineEndsTheJob(t *testing.T) {
	for line, want := range map[string]string{"lag": "no test", "init": "launch of its own", "bw": "takes 2 ranks"} {
		_, err := answers(t, line)
		require.ErrorContains(t, err, want, line)
	}
}

package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/examples/exampletest"
	"github.com/mpigo/mpigo/mpi"
)

func TestEveryRankGreetsOnce(t *testing.T) {
	host, err := os.Hostname()
	require.NoError(t, err)

	var out strings.Builder
	require.NoError(t, mpi.Run(t.Context(), 3, hello, mpi.WithStdout(&out)))
	require.Equal(t, []string{
		"Hello from rank 0 of 3 on " + host + "\n",
		"Hello from rank 1 of 3 on " + host + "\n",
		"Hello from rank 2 of 3 on " + host + "\n",
	}, slices.Sorted(strings.Lines(out.String())))
}

func TestInEveryOrder(t *testing.T) { exampletest.Explore(t, 3, hello) }

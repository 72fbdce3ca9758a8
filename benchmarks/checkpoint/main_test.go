package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestEveryWayWritesTheArrayAndAWrongOneIsFound(t *testing.T) {
	for _, durable := range []bool{false, true} {
		task := task{filepath.Join(t.TempDir(), "array"), 9, 2, durable}
		for ranks, write := range map[int]func(*mpi.Comm, block) error{1: task.writeSequentially, 12: task.writeBlocks} {
			require.NoError(t, mpi.Run(t.Context(), ranks, func(world *mpi.Comm) error { return task.work(world, write) }, mpi.WithStdout(io.Discard)))
			require.NoError(t, task.check())
		}
		data, err := os.ReadFile(task.name)
		require.NoError(t, err)
		data[len(data)-1]++
		require.NoError(t, os.WriteFile(task.name, data, 0o600))
		require.ErrorContains(t, task.check(), "element 728")
	}
}

func TestReportDividesMediansAndMarksMisses(t *testing.T) {
	rows := []row{
		{system: system{name: "sequential", ranks: 1}, seconds: []float64{0.1, 0.2, 9}},
		{system: system{name: "ours", ranks: 8}, seconds: []float64{0.2, 0.28}},
		{system: system{name: "slow", ranks: 8, isPeer: true}, seconds: []float64{1}},
		{system: system{name: "fast", ranks: 8, isPeer: true}, seconds: []float64{0.3}},
	}
	var out strings.Builder
	require.NoError(t, report(&out, slices.Chunk(rows, len(rows))))
	require.Contains(t, out.String(), "| written | ours | 8 | 240.0 | 200-280 | 1.20 | 0.80, above 0.7 |\n")
}

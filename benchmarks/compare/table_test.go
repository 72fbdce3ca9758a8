package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRowDividesByTheFasterPeer(t *testing.T) {
	c := cell{label: "work", way: shm, ranks: 2}
	require.Equal(t, "| work | shm | 2 | 2.00 (1.00–9.00) | 400 (300–500) | 8.00 (8.00–8.00) | 0.25 |\n",
		row(c, [][]float64{{9, 1, 2}, {300, 500}, {8}}))
	require.Equal(t, "| work | shm | 2 | 1.00 (1.00–1.00) |  |  |\n", row(c, [][]float64{{1}, nil}))
}

package mpi_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestDims(t *testing.T) {
	for _, want := range [][]int{
		{1}, {7}, {3, 2}, {7, 1}, {9, 8}, {1, 1, 1}, {4, 4, 4}, {3, 2, 2}, {9, 8, 5}, {2, 2, 1, 1},
		{1000, 1000}, {100, 100, 100}, {math.MaxInt32, 1}, slices.Repeat([]int{2}, 30),
	} {
		ranks := 1
		for _, extent := range want {
			ranks *= extent
		}
		require.Equal(t, want, mpi.Dims(ranks, len(want)))
	}
	for _, bad := range [][2]int{{0, 2}, {-4, 2}, {4, 0}, {4, -1}, {4, math.MaxInt}} {
		require.Nil(t, mpi.Dims(bad[0], bad[1]))
	}
	// No number in range has more divisors.
	for _, dimensions := range []int{2, 3, 5, 8, 12, 1024} {
		require.Len(t, mpi.Dims(2_095_133_040, dimensions), dimensions)
	}
}

func TestDimsIsAsEvenAsCanBe(t *testing.T) {
	for ranks := 1; ranks <= 2000; ranks++ {
		least := ranks
		for c := 1; c*c*c <= ranks; c++ {
			for b := c; b*b*c <= ranks; b++ {
				if ranks%(b*c) == 0 {
					least = min(least, ranks/(b*c)-c)
				}
			}
		}
		d := mpi.Dims(ranks, 3)
		require.Equal(t, [2]int{ranks, least}, [2]int{d[0] * d[1] * d[2], d[0] - d[2]}, d)
		require.True(t, d[0] >= d[1] && d[1] >= d[2], d)
	}
}

func cart(t testing.TB, c *mpi.Comm, dims []int, periodic ...bool) *mpi.Comm {
	t.Helper()
	grid, err := c.Cart(dims, periodic)
	require.NoError(t, err)
	return grid
}

func requireNoGrid(t testing.TB, c *mpi.Comm) {
	dims, periodic := c.Grid()
	source, dest := c.Shift(0, 1)
	require.True(t, dims == nil && periodic == nil && c.Coords(0) == nil)
	require.Equal(t, [3]int{mpi.Undefined, mpi.Undefined, mpi.Undefined}, [3]int{source, dest, c.RankAt(nil)})
}

func TestCartIsRowMajorAndWrapsWhereAsked(t *testing.T) {
	everywhere(t, []int{7}, func(t testing.TB, world *mpi.Comm) {
		dims := []int{2, 3}
		grid := cart(t, world, dims, false, true)
		clear(dims)
		if world.Rank() == 6 {
			require.Nil(t, grid)
			return
		}
		me := world.Rank()
		row, column := me/3, me%3
		for _, c := range []*mpi.Comm{grid, dup(t, grid), grid.WithContext(t.Context())} {
			require.Equal(t, [2]int{me, 6}, [2]int{c.Rank(), c.Size()})
			dims, periodic := c.Grid()
			require.Equal(t, []int{2, 3}, dims)
			require.Equal(t, []bool{false, true}, periodic)
			require.Equal(t, []int{row, column}, c.Coords(me))
			require.Equal(t, me, c.RankAt([]int{row, column - 9}))
			require.Equal(t, mpi.ProcNull, c.RankAt([]int{-1, 0}))
			require.Equal(t, mpi.ProcNull, c.RankAt([]int{2, 0}))
			require.Equal(t, mpi.Undefined, c.RankAt([]int{0}))
			require.Nil(t, c.Coords(6))
			require.Nil(t, c.Coords(mpi.ProcNull))
		}
		for move, want := range map[[2]int][2]int{
			{0, 1}:           either(row == 0, [2]int{column, mpi.ProcNull}, [2]int{mpi.ProcNull, 3 + column}),
			{0, -1}:          either(row == 0, [2]int{mpi.ProcNull, column}, [2]int{3 + column, mpi.ProcNull}),
			{0, 0}:           {me, me},
			{0, math.MinInt}: {mpi.ProcNull, mpi.ProcNull},
			{0, math.MaxInt}: {mpi.ProcNull, mpi.ProcNull},
			{1, 7}:           {3*row + (column+2)%3, 3*row + (column+1)%3},
			{1, math.MinInt}: {3*row + (column+2)%3, 3*row + (column+1)%3},
			{2, 1}:           {mpi.Undefined, mpi.Undefined},
		} {
			source, dest := grid.Shift(move[0], move[1])
			require.Equal(t, want, [2]int{source, dest}, move)
		}
		requireNoGrid(t, split(t, grid, 0, 0))
		exercise(t, grid)
	})
}

func TestSubKeepsTheChosenDimensions(t *testing.T) {
	everywhere(t, []int{12}, func(t testing.TB, world *mpi.Comm) {
		extents, wraps := []int{2, 3, 2}, []bool{true, false, true}
		grid := cart(t, world, extents, wraps...)
		mine := grid.Coords(grid.Rank())
		for mask := range 8 {
			keep := []bool{mask&1 != 0, mask&2 != 0, mask&4 != 0}
			wantDims, wantPeriodic, wantCoords := []int{}, []bool{}, []int{}
			wantRanks := slices.DeleteFunc(members(grid.Group(), world.Group()), func(rank int) bool {
				at := grid.Coords(rank)
				return !keep[0] && at[0] != mine[0] || !keep[1] && at[1] != mine[1] || !keep[2] && at[2] != mine[2]
			})
			for dim, kept := range keep {
				if kept {
					wantDims, wantPeriodic = append(wantDims, extents[dim]), append(wantPeriodic, wraps[dim])
					wantCoords = append(wantCoords, mine[dim])
				}
			}
			sub, err := grid.Sub(keep)
			require.NoError(t, err)
			dims, periodic := sub.Grid()
			ranks, err := mpi.AllgatherValue(sub, world.Rank())
			require.NoError(t, err)
			require.Equal(t, []any{wantDims, wantPeriodic, wantCoords, wantRanks}, []any{dims, periodic, sub.Coords(sub.Rank()), ranks})
		}
	})
}

func TestBadGridsAreNamedAndHarmless(t *testing.T) {
	alone(4).pass(t, func(t testing.TB, c *mpi.Comm) {
		requireError(t, errorOf(c.Cart([]int{2, 0}, nil)), mpi.ErrArg, "Cart", "dims[1] is 0")
		requireError(t, errorOf(c.Cart([]int{-2, -2}, nil)), mpi.ErrArg, "dims[0] is -2")
		requireError(t, errorOf(c.Cart([]int{2, 3}, nil)), mpi.ErrArg, "[2 3]", "4 ranks")
		requireError(t, errorOf(c.Cart([]int{4, math.MaxInt/2 + 1}, nil)), mpi.ErrArg, "4 ranks")
		requireError(t, errorOf(c.Cart([]int{2, 2}, []bool{true})), mpi.ErrArg, "periodic has 1")
		requireError(t, errorOf(c.Sub(nil)), mpi.ErrArg, "Sub", "no grid")
		requireNoGrid(t, c)
		requireError(t, errorOf(cart(t, c, []int{2, 2}).Sub([]bool{true})), mpi.ErrArg, "keep has 1", "2 dimensions")
	})
}

package mpi_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// checkValues runs every value collective on the values that of makes.
func checkValues[T any](t testing.TB, c *mpi.Comm, of func(i int) T, combine func(a, b T) T) {
	me, last := c.Rank(), c.Size()-1
	var all, out, in []T
	for rank := range c.Size() {
		all, out, in = append(all, of(rank)), append(out, of(me+3*rank)), append(in, of(rank+3*me))
	}
	total := of(0)
	for _, v := range all[1:] {
		total = combine(total, v)
	}

	one, err := mpi.BcastValue(c, of(me), last)
	require.NoError(t, err)
	require.Equal(t, of(last), one)

	one, err = mpi.AllreduceValue(c, of(me), mpi.NewOp(combine))
	require.NoError(t, err)
	require.Equal(t, total, one)

	many, err := mpi.GatherValue(c, of(me), last/2)
	require.NoError(t, err)
	if me == last/2 {
		require.Equal(t, all, many)
	} else {
		require.Nil(t, many)
	}

	one, err = mpi.ScatterValue(c, either(me == last/2, nil, all), last/2)
	require.NoError(t, err)
	require.Equal(t, of(me), one)

	many, err = mpi.AllgatherValue(c, of(me))
	require.NoError(t, err)
	require.Equal(t, all, many)

	many, err = mpi.AlltoallValue(c, out)
	require.NoError(t, err)
	require.Equal(t, in, many)
}

// checkValueForms tries a value without pointers, slices of several lengths, and an encoded value.
func checkValueForms(t testing.TB, c *mpi.Comm) {
	checkValues(t, c, func(i int) int32 { return operand(i, 0) }, affine)
	checkValues(t, c, func(i int) []byte {
		if i%4 == 1 {
			return nil
		}
		return bytes.Repeat([]byte{byte(i)}, 1+i%5+i%3/2*70_000/c.Size()/c.Size())
	}, func(a, b []byte) []byte { return slices.Concat(a, b) })
	checkValues(t, c, func(i int) string { return strings.Repeat(strconv.Itoa(i), i%3) },
		func(a, b string) string { return a + b })
}

func TestValueCollectivesGiveTheSerialAnswer(t *testing.T) {
	parallel(t)
	everywhere(t, awkwardSizes, checkValueForms)
}

func TestValueCollectivesWithEveryAlgorithm(t *testing.T) {
	parallel(t)
	eachSelection(t, func(t *testing.T, s selection) {
		everywhere(t, []int{5}, func(t testing.TB, world *mpi.Comm) {
			checkValueForms(t, dup(t, split(t, world, 0, -world.Rank())))
		}, s.options...)
	})
}

func TestValueCollectivesNeedNoEagerMessages(t *testing.T) {
	everywhere(t, fewAndMany(), checkValueForms, mpi.WithParam("eager_limit", "0"))
}

func TestValueCollectivesReturnCopies(t *testing.T) {
	everywhere(t, []int{1, 2, crowd()}, func(t testing.TB, world *mpi.Comm) {
		for _, n := range []int{short, 5000} {
			mine := pattern(0, n)
			var results [][]int32
			keep := func(values [][]int32, err error) {
				require.NoError(t, err)
				results = append(results, values...)
			}
			v, err := mpi.BcastValue(world, mine, 0)
			keep([][]int32{v}, err)
			v, err = mpi.AllreduceValue(world, mine, mpi.NewOp(func(a, _ []int32) []int32 { return a }))
			keep([][]int32{v}, err)
			v, err = mpi.ScatterValue(world, slices.Repeat([][]int32{mine}, world.Size()), 0)
			keep([][]int32{v}, err)
			keep(mpi.GatherValue(world, mine, 0))
			keep(mpi.AllgatherValue(world, mine))
			keep(mpi.AlltoallValue(world, slices.Repeat([][]int32{mine}, world.Size())))
			for _, result := range append(results, mine) {
				requirePattern(t, result, 0)
				clear(result[:cap(result)])
			}
		}
	})
}

func TestBcastValueIgnoresTheValuesOfOtherRanks(t *testing.T) {
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		var v *record
		if world.Rank() == 1 {
			v = &record{Name: "root"}
		}
		got, err := mpi.BcastValue(world, v, 1)
		require.NoError(t, err)
		require.Equal(t, &record{Name: "root"}, got)
		require.NotSame(t, v, got)
	})
}

func TestOneUnsendableValueFailsTheRanksThatNeedIt(t *testing.T) {
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		v := &record{Name: "fine"}
		if world.Rank() == 1 {
			v.Extra = unregistered{}
		}
		first := mpi.NewOp(func(a, _ *record) *record { return a })
		require.ErrorIs(t, errorOf(mpi.BcastValue(world, v, 1)), mpi.ErrType)
		require.ErrorIs(t, errorOf(mpi.AllreduceValue(world, v, first)), mpi.ErrType)
		require.ErrorIs(t, errorOf(mpi.AllgatherValue(world, v)), mpi.ErrType)
		require.ErrorIs(t, errorOf(mpi.AlltoallValue(world, slices.Repeat([]*record{v}, world.Size()))), mpi.ErrType)
		require.ErrorIs(t, errorOf(mpi.ScatterValue(world, slices.Repeat([]*record{v}, world.Size()), 1)), mpi.ErrType)
		if _, err := mpi.GatherValue(world, v, 0); world.Rank() <= 1 {
			require.ErrorIs(t, err, mpi.ErrType)
		}
		exercise(t, world)
	})
}

package mpi_test

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// copiesOf returns what this rank receives when all send v by every value form.
func copiesOf[T any](t testing.TB, c *mpi.Comm, v T) (all []T) {
	many := func(values []T, err error) {
		require.NoError(t, err)
		all = append(all, values...)
	}
	one := func(v T, err error) { many([]T{v}, err) }

	left, right := neighbours(c)
	var early T
	receive := mpi.IrecvValue(c, &early, left, 0)
	require.NoError(t, mpi.SendValue(c, v, right, 0))
	send := mpi.IsendValue(c, v, right, 1)
	late, _, err := mpi.RecvValue[T](c, left, 1)
	one(late, err)
	require.NoError(t, mpi.WaitAll(receive, send))
	all = append(all, early)

	each := slices.Repeat([]T{v}, c.Size())
	one(mpi.BcastValue(c, v, c.Size()-1))
	one(mpi.ScatterValue(c, each, 0))
	one(mpi.AllreduceValue(c, v, mpi.NewOp(func(_, b T) T { return b })))
	many(mpi.GatherValue(c, v, 0))
	many(mpi.AllgatherValue(c, v))
	many(mpi.AlltoallValue(c, each))
	return all
}

// eachCopy wants every copy of v to pass a check.
func eachCopy[T any](v T, check func(t testing.TB, got T)) body {
	return func(t testing.TB, c *mpi.Comm) {
		for _, got := range copiesOf(t, c, v) {
			check(t, got)
		}
	}
}

// deepEqual does without require.Equal, to which a nil []byte is special.
func deepEqual[T any](v T) body {
	return eachCopy(v, func(t testing.TB, got T) { require.True(t, reflect.DeepEqual(v, got), "%#v became %#v", v, got) })
}

func runCopyChecks(t *testing.T, checks ...body) {
	everywhere(t, []int{1, 3}, func(t testing.TB, world *mpi.Comm) {
		for _, check := range checks {
			check(t, world)
		}
	})
}

func TestValuesKeepPointersToZero(t *testing.T) {
	type options struct {
		Count   *int
		Enabled *bool
		Name    *string
	}
	runCopyChecks(t, deepEqual(options{new(0), new(false), new("")}), deepEqual(options{}), deepEqual(new(new(0))))
}

func TestValuesKeepNilAndEmptyApart(t *testing.T) {
	type containers struct {
		Slice []float64
		Map   map[string]int
	}
	runCopyChecks(t,
		deepEqual(containers{}), deepEqual(containers{[]float64{}, map[string]int{}}),
		deepEqual[map[string]int](nil), deepEqual(map[string]int{}),
		deepEqual[[]string](nil), deepEqual([]string{}), deepEqual([][]int{nil, {}}),
		deepEqual[[]float64](nil), deepEqual([]float64{}), deepEqual[[]byte](nil), deepEqual([]byte{}),
		deepEqual[*record](nil), deepEqual[any](nil), deepEqual([]*record{nil}),
	)
}

func TestValuesKeepDynamicTypes(t *testing.T) {
	one := 1
	runCopyChecks(t,
		deepEqual([]any{&one}),
		deepEqual(map[string]any{"list": []any{one, [2]uint8{}}, "nil": (*int)(nil)}),
		deepEqual([]any{registered{1}, &registered{2}, fickle{"a"}, &fickle{"b"}, (*fickle)(nil)}),
	)
}

func TestValuesKeepTheBitsOfFloats(t *testing.T) {
	type sample struct {
		Name string
		Zero float64
		NaN  float32
	}
	const negativeZero, signallingNaN = uint64(1 << 63), uint32(0x7f800001)
	runCopyChecks(t, eachCopy(sample{"", math.Float64frombits(negativeZero), math.Float32frombits(signallingNaN)}, func(t testing.TB, got sample) {
		require.Equal(t, negativeZero, math.Float64bits(got.Zero))
		require.Equal(t, signallingNaN, math.Float32bits(got.NaN))
	}))
}

func TestValuesKeepTimeZones(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	winter := time.Date(2020, 3, 7, 12, 0, 0, 0, newYork)
	runCopyChecks(t,
		deepEqual(winter),
		deepEqual(record{When: winter.Local(), Extra: winter.In(time.FixedZone("odd", 3723))}),
		eachCopy(winter, func(t testing.TB, got time.Time) {
			require.Equal(t, "2020-03-08 12:00:00 -0400 EDT", got.AddDate(0, 0, 1).String())
		}),
	)
	alone(2).pass(t, deepEqual(time.Now()))
}

func TestValuesKeepSharedPointers(t *testing.T) {
	type node struct{ Left, Right *node }
	var head *node
	for range 22 {
		head = &node{head, head}
	}
	ring := &record{Name: "ring"}
	ring.Next = ring
	type graph struct {
		Nodes []record
		Root  *record
	}
	nodes := make([]record, 3)
	runCopyChecks(t,
		eachCopy(head, func(t testing.TB, got *node) {
			count := 0
			for ; got != nil; got = got.Left {
				require.True(t, got.Left == got.Right, "node %d points to two nodes", count)
				count++
			}
			require.Equal(t, 22, count)
		}),
		eachCopy(ring, func(t testing.TB, got *record) { require.True(t, got != ring && got.Next == got) }),
		eachCopy(graph{nodes, &nodes[1]}, func(t testing.TB, got graph) { require.Same(t, &got.Nodes[1], got.Root) }),
	)
}

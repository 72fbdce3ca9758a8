package mpi_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/mpi"
)

// checkOp compares op with a serial fold, over a length that leaves a tail after the vectors.
func checkOp[T comparable](t testing.TB, c *mpi.Comm, name string, op mpi.Op[T], serial func(a, b T) T, of func(k int) T) {
	at := func(rank, i int) T { return of((rank*rank + 3*rank*i + i) % 11) }
	out, in := make([]T, 67), make([]T, 67)
	for i := range out {
		out[i] = at(c.Rank(), i)
	}
	require.NoError(t, mpi.Allreduce(c, out, in, op))
	requireEach(t, in, func(i int) T {
		total := at(0, i)
		for rank := 1; rank < c.Size(); rank++ {
			total = serial(total, at(rank, i))
		}
		return total
	}, name, reflect.TypeFor[T]())
}

func checkNumber[T mpi.Number](t testing.TB, c *mpi.Comm, of func(k int) T) {
	checkOp(t, c, "Sum", mpi.Sum, func(a, b T) T { return a + b }, of)
	checkOp(t, c, "Prod", mpi.Prod, func(a, b T) T { return a * b }, of)
}

func checkReal[T mpi.Real](t testing.TB, c *mpi.Comm, of func(k int) T) {
	checkNumber(t, c, of)
	checkOp(t, c, "Min", mpi.Min, func(a, b T) T { return min(a, b) }, of)
	checkOp(t, c, "Max", mpi.Max, func(a, b T) T { return max(a, b) }, of)

	loc := func(k int) mpi.Loc[T] { return mpi.Loc[T]{Value: of(k % 3 * 5), Index: 7 - k} }
	best := func(sign int) func(a, b mpi.Loc[T]) mpi.Loc[T] {
		return func(a, b mpi.Loc[T]) mpi.Loc[T] {
			if cmp.Or(sign*cmp.Compare(a.Value, b.Value), cmp.Compare(a.Index, b.Index)) < 0 {
				return a
			}
			return b
		}
	}
	checkOp(t, c, "MinLoc", mpi.MinLoc, best(1), loc)
	checkOp(t, c, "MaxLoc", mpi.MaxLoc, best(-1), loc)
}

// checkInteger uses all the bits of T, so sums and products wrap around.
func checkInteger[T mpi.Integer](t testing.TB, c *mpi.Comm) {
	of := func(k int) T { return T(uint64(k+1) * 0x9e3779b97f4a7c15) }
	checkReal(t, c, of)
	checkOp(t, c, "BitAnd", mpi.BitAnd, func(a, b T) T { return a & b }, of)
	checkOp(t, c, "BitOr", mpi.BitOr, func(a, b T) T { return a | b }, of)
	checkOp(t, c, "BitXor", mpi.BitXor, func(a, b T) T { return a ^ b }, of)
}

func TestEveryOperatorOnEveryType(t *testing.T) {
	parallel(t)
	type celsius float64
	everywhere(t, []int{2, 5}, func(t testing.TB, c *mpi.Comm) {
		for _, check := range []body{
			checkInteger[int], checkInteger[int8], checkInteger[int16], checkInteger[int32], checkInteger[int64],
			checkInteger[uint], checkInteger[uint8], checkInteger[uint16], checkInteger[uint32], checkInteger[uint64],
			checkInteger[uintptr], checkInteger[time.Duration],
		} {
			check(t, c)
		}
		// These are small enough for every order of operations to be exact.
		checkReal(t, c, func(k int) float32 { return float32(k) - 4.5 })
		checkReal(t, c, func(k int) float64 { return float64(k) - 4.5 })
		checkReal(t, c, func(k int) celsius { return celsius(k) - 4.5 })
		checkNumber(t, c, func(k int) complex64 { return complex(float32(k-4), float32(k%3)) })
		checkNumber(t, c, func(k int) complex128 { return complex(float64(k-4), float64(k%3)) })

		checkOp(t, c, "And", mpi.And, func(a, b bool) bool { return a && b }, func(k int) bool { return k > 1 })
		checkOp(t, c, "Or", mpi.Or, func(a, b bool) bool { return a || b }, func(k int) bool { return k < 2 })
		checkOp(t, c, "Xor", mpi.Xor, func(a, b bool) bool { return a != b }, func(k int) bool { return k < 5 })

		widen := func(a, b [3]int16) [3]int16 { return [3]int16{min(a[0], b[0]), max(a[1], b[1]), a[2] + b[2]} }
		checkOp(t, c, "own", mpi.NewCommutativeOp(widen), widen, func(k int) [3]int16 { return [3]int16{int16(k), int16(k), 1} })
	})
}

func TestMinAndMaxTreatNaNAndZeroAsGoDoes(t *testing.T) {
	minusZero := math.Copysign(0, -1)
	alone(3).pass(t, func(t testing.TB, c *mpi.Comm) {
		for odd := range c.Size() {
			out := []float64{1, 0, minusZero}
			if c.Rank() == odd {
				out = []float64{math.NaN(), minusZero, 0}
			}
			least, most := make([]float64, 3), make([]float64, 3)
			require.NoError(t, mpi.Allreduce(c, out, least, mpi.Min))
			require.NoError(t, mpi.Allreduce(c, out, most, mpi.Max))
			require.Equal(t, "[NaN -0 -0] [NaN 0 0]", fmt.Sprint(least, most))
			for _, op := range []mpi.Op[mpi.Loc[float64]]{mpi.MinLoc[float64], mpi.MaxLoc[float64]} {
				found, err := mpi.AllreduceValue(c, mpi.Loc[float64]{Value: out[0], Index: c.Rank()}, op)
				require.NoError(t, err)
				require.Equal(t, odd, found.Index)
			}
		}
	})
}

// fragileTerms returns a rank's terms of n sums. The first is of 1e16, 1, -1e16,
// 1, ..., and the others depend on their order as much.
func fragileTerms(rank, n int) []float64 {
	terms, random := make([]float64, n), rand.New(rand.NewPCG(1, uint64(rank)))
	for i := range terms {
		terms[i] = math.Ldexp(random.NormFloat64(), random.IntN(40))
	}
	terms[0] = []float64{1e16, 1, -1e16, 1}[rank%4]
	return terms
}

// A forced ring has an order of its own, as scans do.
func TestRingsAndScansHaveTheSameBitsOnEveryRun(t *testing.T) {
	const ranks, n = 7, 131
	var first sync.Map
	for range 2 {
		everywhere(t, []int{ranks}, func(t testing.TB, world *mpi.Comm) {
			sum, prefix := fragileTerms(world.Rank(), n), fragileTerms(world.Rank(), n)
			require.NoError(t, mpi.Allreduce(world, sum, sum, mpi.Sum))
			require.NoError(t, mpi.Scan(world, prefix, prefix, mpi.Sum))
			for key, got := range map[int][]float64{-1: sum, world.Rank(): prefix} {
				want, _ := first.LoadOrStore(key, got)
				require.Equal(t, want, got)
			}
		}, mpi.WithParam("coll_allreduce", "ring"))
	}
}

func TestFloatSumsHaveTheSameBitsOnEveryRankRunAndAlgorithm(t *testing.T) {
	parallel(t)
	const n = 131
	for _, ranks := range []int{3, 4, 13, 70} {
		var first []float64
		var once sync.Once
		sum := func(t testing.TB, world *mpi.Comm) {
			out, in := fragileTerms(world.Rank(), n), make([]float64, n)
			same := func(got []float64) {
				once.Do(func() { first = slices.Clone(got) })
				requireEach(t, got, func(i int) float64 { return first[i] })
				clear(got)
			}
			for _, length := range []int{n, 1, n} {
				require.NoError(t, mpi.Allreduce(world, out[:length], in[:length], mpi.Sum))
				same(in[:length])
			}
			require.NoError(t, mpi.Reduce(world, out, in, mpi.Sum, 2))
			if world.Rank() == 2 {
				same(in)
			}
			require.NoError(t, mpi.ReduceScatter(world, slices.Repeat(out, ranks), in, mpi.Sum))
			same(in)
		}
		for _, algorithm := range slices.DeleteFunc(algorithmsOf(collectives.Allreduce), func(a string) bool { return a == "ring" }) {
			t.Run(algorithm, func(t *testing.T) {
				everywhere(t, []int{ranks}, sum, mpi.WithParam("coll_allreduce", algorithm))
			})
		}
	}
}

package mpi_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// bigSum is the sum of values by math/big, which has no NaN.
func bigSum(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	if slices.ContainsFunc(values, math.IsNaN) || slices.Contains(values, math.Inf(1)) && slices.Contains(values, math.Inf(-1)) {
		return math.NaN()
	}
	sum := new(big.Float).SetPrec(2200).SetFloat64(values[0])
	for _, v := range values[1:] {
		sum.Add(sum, big.NewFloat(v))
	}
	rounded, _ := sum.Float64()
	return rounded
}

func requireExact(t require.TestingT, c *mpi.Comm, values []float64) {
	got, err := mpi.ExactSum(c, values[len(values)*c.Rank()/c.Size():len(values)*(c.Rank()+1)/c.Size()])
	require.NoError(t, err)
	if want := bigSum(values); math.Float64bits(got) != math.Float64bits(want) {
		require.Failf(t, "wrong sum", "%x is not %x: %x", got, want, values)
	}
}

func TestExactSumOfHardCases(t *testing.T) {
	const tiny, huge, ulp = math.SmallestNonzeroFloat64, math.MaxFloat64, 0x1p-52
	inf, minusZero := math.Inf(1), math.Copysign(0, -1)
	everywhere(t, []int{1, 2, 5}, func(t testing.TB, c *mpi.Comm) {
		for _, values := range [][]float64{
			nil, {1e16, 1, -1e16, 1}, {0.1, 0.2, 0.3}, {1, -1}, {minusZero}, {minusZero, minusZero}, {minusZero, 0},
			{1, ulp / 2}, {1 + ulp, ulp / 2}, {1, ulp / 2, tiny}, {1, ulp / 2, -tiny}, {-1, -ulp / 2, -tiny}, {1, -tiny}, {2 - ulp, ulp / 2},
			{tiny}, {tiny, tiny, -3 * tiny}, {0x1p-1022, -tiny}, {0x1p-1022 - tiny, tiny}, {huge, tiny, -huge},
			{huge, huge}, {-huge, -huge}, {huge, huge, -huge}, {huge, 0x1p970}, {huge, 0x1p970, -tiny},
			{inf, 1}, {-inf, huge, huge}, {inf, inf}, {inf, 1, -inf}, {1, math.NaN()}, {inf, -math.NaN()},
		} {
			requireExact(t, c, values)
		}
	})
}

// randomTerms have exponents within spread of a random one, and may cancel.
func randomTerms(seed uint64) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	spread, values := []int{1, 60, 2047}[random.IntN(3)], make([]float64, random.IntN(200))
	base := []int{0, random.IntN(2048 - spread), 2047 - spread}[random.IntN(3)]
	for i := range values {
		values[i] = math.Float64frombits(random.Uint64()&^(0x7ff<<52) | uint64(base+random.IntN(spread))<<52)
		if i > 0 && random.IntN(3) == 0 {
			values[i] = -values[random.IntN(i)]
		}
	}
	return values
}

func TestExactSumAgreesWithBigOnAnyNumberOfRanks(t *testing.T) {
	parallel(t)
	for _, j := range []job{alone(1), alone(7), placed(6, 2, 2)} {
		j.pass(t, func(t testing.TB, c *mpi.Comm) {
			for seed := range uint64(either(j.ranks == 1, 100, 3000)) {
				requireExact(t, c, randomTerms(seed))
			}
		})
	}
}

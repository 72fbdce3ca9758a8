package platform

import (
	"math"
	"math/bits"
)

// A uint128 holds the product of a rate and a time exactly.
type uint128 struct{ high, low uint64 }

func product(a, b uint64) uint128 {
	high, low := bits.Mul64(a, b)
	return uint128{high, low}
}

func (a uint128) less(b uint128) bool { return a.high < b.high || a.high == b.high && a.low < b.low }

func (a uint128) plus(b uint128) uint128 {
	low, carry := bits.Add64(a.low, b.low, 0)
	return uint128{a.high + b.high + carry, low}
}

// minus returns a-b, or 0 if b is greater.
func (a uint128) minus(b uint128) uint128 {
	if a.less(b) {
		return uint128{}
	}
	low, borrow := bits.Sub64(a.low, b.low, 0)
	return uint128{a.high - b.high - borrow, low}
}

// over returns the uint64 that is nearest to a/b.
func (a uint128) over(b uint64) uint64 {
	a = a.plus(uint128{low: b / 2})
	if a.high >= b {
		return math.MaxUint64
	}
	quotient, _ := bits.Div64(a.high, a.low, b)
	return quotient
}

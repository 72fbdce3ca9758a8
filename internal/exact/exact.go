// Package exact adds floating-point numbers without rounding, in a fixed-point
// accumulator that spans their whole range.
//
// Source: Kulisch's long accumulator, with room for carries as in Neal, "Fast
// Exact Summation Using Small and Large Superaccumulators" (2015).
package exact

import (
	"math"
	"math/bits"
)

const (
	digitBits = 32
	digitMask = 1<<digitBits - 1
	// The digits hold the 2098 bits of float64's range, and those of 2^63 terms more.
	digits = 68

	fractionBits = 52
	maxExponent  = 1<<11 - 1
)

// After the digits come counts of the terms that digits cannot express.
const (
	nans = digits + iota
	plusInfinities
	minusInfinities
	minusZeros
	terms
	words
)

// A Sum is an integer multiple of 2^-1074, lowest digit first. Up to 2^30 sums
// can be added word by word.
type Sum [words]int64

// Add adds values to s.
func (s *Sum) Add(values []float64) {
	// A term adds less than 2^32 to a digit, so this many leave room in its word.
	const batch = 1 << 30
	s[terms] += int64(len(values))
	for len(values) > 0 {
		n := min(len(values), batch)
		s.accumulate(values[:n])
		s.carry()
		values = values[n:]
	}
}

func (s *Sum) accumulate(values []float64) {
	for _, v := range values {
		raw := math.Float64bits(v)
		exponent, mantissa := raw>>fractionBits&maxExponent, raw&(1<<fractionBits-1)
		switch {
		case exponent == maxExponent && mantissa != 0:
			s[nans]++
			continue
		case exponent == maxExponent:
			s[plusInfinities+raw>>63]++
			continue
		case exponent > 0:
			exponent, mantissa = exponent-1, mantissa|1<<fractionBits
		case raw == 1<<63:
			s[minusZeros]++
		}
		digit, shift, sign := exponent/digitBits, exponent%digitBits, int64(raw)>>63|1
		upper := mantissa >> (digitBits - shift)
		s[digit] += sign * int64(mantissa<<shift&digitMask)
		s[digit+1] += sign * int64(upper&digitMask)
		s[digit+2] += sign * int64(upper>>digitBits)
	}
}

// carry brings every digit but the last, which has the sign, into 0 to 2^32-1.
func (s *Sum) carry() {
	for i := range digits - 1 {
		s[i+1] += s[i] >> digitBits
		s[i] &= digitMask
	}
}

// Round returns the float64 that is nearest to s, with ties to even.
func (s Sum) Round() float64 {
	switch {
	case s[nans] > 0 || s[plusInfinities] > 0 && s[minusInfinities] > 0:
		return math.NaN()
	case s[plusInfinities] > 0:
		return math.Inf(1)
	case s[minusInfinities] > 0:
		return math.Inf(-1)
	case s[terms] > 0 && s[minusZeros] == s[terms]:
		return math.Copysign(0, -1)
	}
	s.carry()
	if s[digits-1] >= 0 {
		return s.magnitude()
	}
	for i := range digits {
		s[i] = -s[i]
	}
	s.carry()
	return -s.magnitude()
}

// magnitude rounds a carried sum that is not negative.
func (s *Sum) magnitude() float64 {
	// The top 63 bits, with the lowest set if any below is, round as the whole
	// does. Scaling them is exact: a subnormal sum has no bits to lose.
	const kept = 63
	var top uint64
	exponent := digits*digitBits - 1074
	for i := digits - 1; i >= 0; i-- {
		take := min(digitBits, kept-bits.Len64(top))
		top, exponent = top<<take|uint64(s[i])>>(digitBits-take), exponent-take
		if s[i]&(1<<(digitBits-take)-1) != 0 {
			top |= 1
		}
	}
	return math.Ldexp(float64(top), exponent)
}

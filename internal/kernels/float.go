package kernels

import "math"

type float interface{ float32 | float64 }

// The canonical NaNs, which gen/main.go repeats for the assembly.
const (
	nan32 = 0x7FC00000
	nan64 = 0x7FF8000000000000
)

// canonical returns v, or the canonical NaN if v is any NaN.
func canonical[T float](v T) T {
	switch {
	case !isNaN(v):
		return v
	case sizeOf[T]() == 4:
		return T(math.Float32frombits(nan32))
	default:
		return T(math.Float64frombits(nan64))
	}
}

func isNaN[T integer | float](v T) bool {
	return v != v //nolint:gocritic // Only a NaN differs from itself, and math.IsNaN would cost a conversion.
}

//go:noinline
func sumFloat[T float]() Func {
	return func(dst, a, b []byte) {
		for i := range count[T](dst, a, b) {
			x, y := *at[T](a, i), *at[T](b, i)
			*at[T](dst, i) = canonical(x + y)
		}
	}
}

//go:noinline
func prodFloat[T float]() Func {
	return func(dst, a, b []byte) {
		for i := range count[T](dst, a, b) {
			x, y := *at[T](a, i), *at[T](b, i)
			*at[T](dst, i) = canonical(x * y)
		}
	}
}

//go:noinline
func minFloat[T float]() Func {
	return func(dst, a, b []byte) {
		for i := range count[T](dst, a, b) {
			x, y := *at[T](a, i), *at[T](b, i)
			*at[T](dst, i) = canonical(min(x, y))
		}
	}
}

//go:noinline
func maxFloat[T float]() Func {
	return func(dst, a, b []byte) {
		for i := range count[T](dst, a, b) {
			x, y := *at[T](a, i), *at[T](b, i)
			*at[T](dst, i) = canonical(max(x, y))
		}
	}
}

// parts has the layout of the complex type made of two Ts.
type parts[T float] struct{ re, im T }

// prodComplex multiplies in float64, as Go does for both complex types. The
// conversion of each product forbids a fused multiply-add, which would make the
// rounding depend on the build and on the operand order.
//
//go:noinline
func prodComplex[T float]() Func {
	return func(dst, a, b []byte) {
		for i := range count[parts[T]](dst, a, b) {
			x, y := at[parts[T]](a, i), at[parts[T]](b, i)
			xr, xi := float64(x.re), float64(x.im)
			yr, yi := float64(y.re), float64(y.im)
			re := float64(xr*yr) - float64(xi*yi)
			im := float64(xr*yi) + float64(xi*yr)
			*at[parts[T]](dst, i) = parts[T]{canonical(T(re)), canonical(T(im))}
		}
	}
}

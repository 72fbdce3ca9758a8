package kernels

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr
}

//go:noinline
func sumInt[T integer]() Func {
	return func(dst, a, b []byte) {
		for i := range count[T](dst, a, b) {
			x, y := *at[T](a, i), *at[T](b, i)
			*at[T](dst, i) = x + y
		}
	}
}

//go:noinline
func prodInt[T integer]() Func {
	return func(dst, a, b []byte) {
		for i := range count[T](dst, a, b) {
			x, y := *at[T](a, i), *at[T](b, i)
			*at[T](dst, i) = x * y
		}
	}
}

//go:noinline
func minInt[T integer]() Func {
	return func(dst, a, b []byte) {
		for i := range count[T](dst, a, b) {
			x, y := *at[T](a, i), *at[T](b, i)
			*at[T](dst, i) = min(x, y)
		}
	}
}

//go:noinline
func maxInt[T integer]() Func {
	return func(dst, a, b []byte) {
		for i := range count[T](dst, a, b) {
			x, y := *at[T](a, i), *at[T](b, i)
			*at[T](dst, i) = max(x, y)
		}
	}
}

package kernels

// loc is the element of MinLoc and MaxLoc.
type loc[T integer | float] struct {
	Value T
	Index int
}

//go:noinline
func minLoc[T integer | float]() Func {
	return func(dst, a, b []byte) {
		for i := range count[loc[T]](dst, a, b) {
			p, q := *at[loc[T]](a, i), *at[loc[T]](b, i)
			if q.Value < p.Value || winsUnordered(q, p) {
				p = q
			}
			*at[loc[T]](dst, i) = p
		}
	}
}

//go:noinline
func maxLoc[T integer | float]() Func {
	return func(dst, a, b []byte) {
		for i := range count[loc[T]](dst, a, b) {
			p, q := *at[loc[T]](a, i), *at[loc[T]](b, i)
			if q.Value > p.Value || winsUnordered(q, p) {
				p = q
			}
			*at[loc[T]](dst, i) = p
		}
	}
}

// winsUnordered reports whether q beats p where < and > decide nothing: the
// values are equal, or at least one is a NaN. Otherwise it reports false.
func winsUnordered[T integer | float](q, p loc[T]) bool {
	qNaN := isNaN(q.Value)
	if qNaN != isNaN(p.Value) {
		return qNaN
	}
	return (qNaN || q.Value == p.Value) && q.Index < p.Index
}

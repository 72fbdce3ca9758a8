//go:build !purego

package kernels

import (
	"reflect"

	"golang.org/x/sys/cpu"
)

const (
	vectorBytes = 32

	// pieceBytes bounds one assembly call. The runtime cannot preempt assembly,
	// so a longer call would hold up every stop-the-world pause.
	pieceBytes = 256 << 10
)

// A vectorLoop combines n bytes, where n is a multiple of vectorBytes.
type vectorLoop func(dst, a, b *byte, n int)

// avx2Loops lists the kinds that each loop serves. Wrapping sums and products
// have the same bits signed or unsigned; comparisons do not.
var avx2Loops = []struct {
	op    Op
	loop  vectorLoop
	kinds []reflect.Kind
}{
	{Sum, sumFloat32AVX2, []reflect.Kind{reflect.Float32, reflect.Complex64}},
	{Prod, prodFloat32AVX2, []reflect.Kind{reflect.Float32}},
	{Min, minFloat32AVX2, []reflect.Kind{reflect.Float32}},
	{Max, maxFloat32AVX2, []reflect.Kind{reflect.Float32}},

	{Sum, sumFloat64AVX2, []reflect.Kind{reflect.Float64, reflect.Complex128}},
	{Prod, prodFloat64AVX2, []reflect.Kind{reflect.Float64}},
	{Min, minFloat64AVX2, []reflect.Kind{reflect.Float64}},
	{Max, maxFloat64AVX2, []reflect.Kind{reflect.Float64}},

	{Sum, sumInt32AVX2, []reflect.Kind{reflect.Int32, reflect.Uint32}},
	{Prod, prodInt32AVX2, []reflect.Kind{reflect.Int32, reflect.Uint32}},
	{Min, minInt32AVX2, []reflect.Kind{reflect.Int32}},
	{Max, maxInt32AVX2, []reflect.Kind{reflect.Int32}},

	{Sum, sumInt64AVX2, []reflect.Kind{reflect.Int64, reflect.Int, reflect.Uint64, reflect.Uint, reflect.Uintptr}},
	{Prod, prodInt64AVX2, []reflect.Kind{reflect.Int64, reflect.Int, reflect.Uint64, reflect.Uint, reflect.Uintptr}},
	{Min, minInt64AVX2, []reflect.Kind{reflect.Int64, reflect.Int}},
	{Max, maxInt64AVX2, []reflect.Kind{reflect.Int64, reflect.Int}},
}

// accelerate replaces the portable kernels in t that this CPU can run faster.
func accelerate(t *table) {
	if !cpu.X86.HasAVX2 {
		return
	}
	for _, l := range avx2Loops {
		for _, kind := range l.kinds {
			t[kind][l.op] = vectorize(l.loop, t[kind][l.op])
		}
	}
}

// vectorize returns a kernel that gives whole vectors to loop and the rest to
// scalar.
func vectorize(loop vectorLoop, scalar Func) Func {
	long := func(dst, a, b []byte) {
		checkLengths(dst, a, b)
		for len(dst) >= vectorBytes {
			n := min(len(dst)&^(vectorBytes-1), pieceBytes)
			runPiece(loop, &dst[0], &a[0], &b[0], n)
			dst, a, b = dst[n:], a[n:], b[n:]
		}
		if len(dst) > 0 {
			scalar(dst, a, b)
		}
	}
	// Choosing in a function of its own spares short calls the spills of the loop.
	return func(dst, a, b []byte) {
		f := scalar
		if len(dst) >= vectorBytes {
			f = long
		}
		f(dst, a, b)
	}
}

// runPiece exists for the stack check in its prologue, where the goroutine sees
// a pending preemption request. The assembly has no such check, and a signal
// would rarely land in the few instructions between two pieces.
//
//go:noinline
func runPiece(loop vectorLoop, dst, a, b *byte, n int) {
	loop(dst, a, b, n)
}

package kernels

import (
	"bytes"
	"fmt"
	"reflect"
	"testing"
)

func BenchmarkFor(b *testing.B) {
	for b.Loop() {
		For(Sum, reflect.Float64)
	}
}

func BenchmarkKernel(b *testing.B) {
	for _, kind := range []reflect.Kind{reflect.Float32, reflect.Float64, reflect.Int32, reflect.Int64} {
		for _, op := range []Op{Sum, Prod, Min, Max} {
			for _, n := range []int{8, 8 << 10, 32 << 20} {
				name := fmt.Sprintf("%v/%v/%d/", op, kind, n)
				b.Run(name+"fastest", func(b *testing.B) { benchmark(b, For(op, kind), n) })
				b.Run(name+"portable", func(b *testing.B) { benchmark(b, portable()[kind][op], n) })
			}
		}
	}
}

func benchmark(b *testing.B, f Func, n int) {
	// Repeated, this byte is a normal float of either width; subnormals are slow.
	normal := []byte{0x3F}
	dst, x, y := bytes.Repeat(normal, n), bytes.Repeat(normal, n), bytes.Repeat(normal, n)
	b.SetBytes(int64(n))
	for b.Loop() {
		f(dst, x, y)
	}
}

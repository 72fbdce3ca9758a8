package kernels

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

// wholeElements is a multiple of every element size, padded pairs included.
const wholeElements = 48

func eachKernel(t *testing.T, test func(t *testing.T, op Op, kind reflect.Kind)) {
	for kind := range numKinds {
		for op := range numOps {
			if For(op, kind) != nil {
				t.Run(fmt.Sprintf("%v/%v", op, kind), func(t *testing.T) { test(t, op, kind) })
			}
		}
	}
}

func TestDefinedOps(t *testing.T) {
	for kind := range reflect.UnsafePointer + 2 {
		var want, got []Op
		switch {
		case kind == reflect.Bool:
			want = []Op{And, Or, Xor}
		case reflect.Int <= kind && kind <= reflect.Uintptr:
			want = []Op{Sum, Prod, Min, Max, BitAnd, BitOr, BitXor, MinLoc, MaxLoc}
		case kind == reflect.Float32 || kind == reflect.Float64:
			want = []Op{Sum, Prod, Min, Max, MinLoc, MaxLoc}
		case kind == reflect.Complex64 || kind == reflect.Complex128:
			want = []Op{Sum, Prod}
		}
		for op := range 256 {
			if For(Op(op), kind) != nil {
				got = append(got, Op(op))
			}
		}
		assert.Equal(t, want, got, "%v", kind)
	}
}

func TestOpString(t *testing.T) {
	assert.Equal(t,
		"[Op(0) Sum Prod Min Max And Or Xor BitAnd BitOr BitXor MinLoc MaxLoc Op(13)]",
		fmt.Sprintf("%v", []Op{0, Sum, Prod, Min, Max, And, Or, Xor, BitAnd, BitOr, BitXor, MinLoc, MaxLoc, 13}))
}

func TestLengths(t *testing.T) {
	long := make([]byte, 2*wholeElements)
	short := long[:wholeElements]
	eachKernel(t, func(t *testing.T, op Op, kind reflect.Kind) {
		f := For(op, kind)
		assert.NotPanics(t, func() { f(nil, nil, nil) })
		assert.NotPanics(t, func() { f([]byte{}, nil, make([]byte, 0, 1)) })
		assert.Panics(t, func() { f(short, long, long) })
		assert.Panics(t, func() { f(long, short, long) })
		assert.Panics(t, func() { f(long, long, short) })
	})
}

func TestNoAllocations(t *testing.T) {
	buf := make([]byte, 5*wholeElements)
	eachKernel(t, func(t *testing.T, op Op, kind reflect.Kind) {
		assert.Zero(t, testing.AllocsPerRun(10, func() { For(op, kind)(buf, buf, buf) }))
	})
}

package kernels

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
)

var (
	inf     = math.Inf(1)
	negZero = math.Copysign(0, -1)
)

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(sizeOf[T]()))
}

// expect checks the portable kernel on cases of the form {a, b, want}, in both
// operand orders and with each aliasing. It compares bits, but not padding.
func expect[T any](t *testing.T, op Op, cases [][3]T) {
	t.Helper()
	typ := reflect.TypeFor[T]()
	if typ.Kind() == reflect.Struct {
		typ = typ.Field(0).Type
	}
	f := portable()[typ.Kind()][op]

	var a, b, want []T
	for _, c := range cases {
		a, b, want = append(a, c[0], c[1]), append(b, c[1], c[0]), append(want, c[2], c[2])
	}
	fresh, overA, overB := make([]T, len(a)), slices.Clone(a), slices.Clone(b)
	f(bytesOf(fresh), bytesOf(a), bytesOf(b))
	f(bytesOf(overA), bytesOf(overA), bytesOf(b))
	f(bytesOf(overB), bytesOf(a), bytesOf(overB))

	bits := func(s []T, i int) []byte {
		raw := bytesOf(s[i : i+1])
		if elem := reflect.TypeFor[T](); elem.Kind() == reflect.Struct {
			return slices.Concat(raw[:typ.Size()], raw[elem.Field(1).Offset:])
		}
		return raw
	}
	for _, got := range [][]T{fresh, overA, overB} {
		for i := range want {
			assert.Equal(t, bits(want, i), bits(got, i), "%v(%v, %v) on %v gave %v", op, a[i], b[i], typ, got[i])
		}
	}
}

func testInteger[T integer](t *testing.T, lowest, highest T) {
	expect(t, Sum, [][3]T{{2, 3, 5}, {0, 7, 7}, {highest, 1, lowest}})
	expect(t, Prod, [][3]T{{2, 3, 6}, {0, 7, 0}, {highest, highest, 1}})
	expect(t, Min, [][3]T{{2, 3, 2}, {7, 7, 7}, {lowest, highest, lowest}})
	expect(t, Max, [][3]T{{2, 3, 3}, {7, 7, 7}, {lowest, highest, highest}})
	expect(t, BitAnd, [][3]T{{12, 10, 8}, {highest, 5, 5}, {lowest, highest, 0}})
	expect(t, BitOr, [][3]T{{12, 10, 14}, {highest, 5, highest}, {lowest, 0, lowest}})
	expect(t, BitXor, [][3]T{{12, 10, 6}, {highest, highest, 0}, {lowest, 0, lowest}})
	testLoc(t, lowest, highest)
}

func testLoc[T integer | float](t *testing.T, lowest, highest T) {
	type pair struct {
		Value T
		Index int
	}
	expect(t, MinLoc, [][3]pair{
		{{2, 9}, {3, 1}, {2, 9}},
		{{5, 4}, {5, -1}, {5, -1}},
		{{lowest, math.MaxInt}, {highest, 0}, {lowest, math.MaxInt}},
	})
	expect(t, MaxLoc, [][3]pair{
		{{2, 1}, {3, 9}, {3, 9}},
		{{5, 4}, {5, -1}, {5, -1}},
		{{lowest, 0}, {highest, math.MaxInt}, {highest, math.MaxInt}},
	})
}

func TestIntegers(t *testing.T) {
	testInteger[int](t, math.MinInt, math.MaxInt)
	testInteger[int8](t, math.MinInt8, math.MaxInt8)
	testInteger[int16](t, math.MinInt16, math.MaxInt16)
	testInteger[int32](t, math.MinInt32, math.MaxInt32)
	testInteger[int64](t, math.MinInt64, math.MaxInt64)
	testInteger[uint](t, 0, math.MaxUint)
	testInteger[uint8](t, 0, math.MaxUint8)
	testInteger[uint16](t, 0, math.MaxUint16)
	testInteger[uint32](t, 0, math.MaxUint32)
	testInteger[uint64](t, 0, math.MaxUint64)
	testInteger(t, 0, ^uintptr(0))
}

// testFloat takes the canonical NaN, two with payloads, and the least subnormal.
func testFloat[T float](t *testing.T, nan, quiet, signalling, tiny T) {
	inf, negZero := T(inf), T(negZero)
	expect(t, Sum, [][3]T{{1.5, 2.25, 3.75}, {negZero, 0, 0}, {negZero, negZero, negZero}, {tiny, 0, tiny}, {inf, -inf, nan}})
	expect(t, Prod, [][3]T{{1.5, -4, -6}, {-1, 0, negZero}, {tiny, 1, tiny}, {inf, -2, -inf}, {inf, 0, nan}})
	expect(t, Min, [][3]T{{1.5, -4, -4}, {negZero, 0, negZero}, {tiny, 0, 0}, {inf, -inf, -inf}})
	expect(t, Max, [][3]T{{1.5, -4, 1.5}, {negZero, 0, 0}, {tiny, 0, tiny}, {inf, -inf, inf}})
	for _, op := range []Op{Sum, Prod, Min, Max} {
		expect(t, op, [][3]T{{quiet, 1, nan}, {signalling, inf, nan}, {quiet, -inf, nan}, {quiet, signalling, nan}})
	}

	testLoc(t, -inf, inf)
	for _, op := range []Op{MinLoc, MaxLoc} {
		expect(t, op, [][3]loc[T]{
			{{quiet, 9}, {-inf, 1}, {quiet, 9}},
			{{signalling, 9}, {inf, 1}, {signalling, 9}},
			{{quiet, 4}, {signalling, 2}, {signalling, 2}},
			{{negZero, 4}, {0, 2}, {0, 2}},
			{{negZero, 2}, {0, 4}, {negZero, 2}},
		})
	}
}

func TestFloats(t *testing.T) {
	f32, f64 := math.Float32frombits, math.Float64frombits
	testFloat(t, f32(0x7FC00000), f32(0xFFC00123), f32(0x7F800456), f32(1))
	testFloat(t, f64(0x7FF8000000000000), f64(0xFFF8000000000123), f64(0x7FF0000000000456), f64(1))
}

func TestComplex(t *testing.T) {
	nan := math.Float64frombits(0x7FF8000000000000)
	expect(t, Sum, [][3]complex128{{1 + 2i, 3 - 5i, 4 - 3i}, {complex(inf, 1), complex(-inf, 1), complex(nan, 2)}})
	expect(t, Prod, [][3]complex128{
		{1 + 2i, 3 + 4i, -5 + 10i},
		{complex(inf, 0), 2, complex(inf, nan)},
		// A fused multiply-add would leave 0x1p-60 in the real part.
		{complex(1+0x1p-30, 1+0x1p-30), complex(1+0x1p-30, 1+0x1p-30), complex(0, 2+0x1p-28)},
	})

	inf, nan32 := float32(inf), math.Float32frombits(0x7FC00000)
	expect(t, Sum, [][3]complex64{{1 + 2i, 3 - 5i, 4 - 3i}, {complex(inf, 1), complex(-inf, 1), complex(nan32, 2)}})
	expect(t, Prod, [][3]complex64{{1 + 2i, 3 + 4i, -5 + 10i}, {complex(inf, 0), 2, complex(inf, nan32)}})
}

func TestBools(t *testing.T) {
	expect(t, And, [][3]bool{{false, false, false}, {false, true, false}, {true, true, true}})
	expect(t, Or, [][3]bool{{false, false, false}, {false, true, true}, {true, true, true}})
	expect(t, Xor, [][3]bool{{false, false, false}, {false, true, true}, {true, true, false}})
}

func TestBitsCoverWordsAndTail(t *testing.T) {
	for op, want := range map[Op]byte{BitAnd: 0x88, BitOr: 0xEE, BitXor: 0x66} {
		for n := range 3 * wordBytes {
			dst := make([]byte, n+1)
			For(op, reflect.Uint8)(dst[:n], bytes.Repeat([]byte{0xCC}, n), bytes.Repeat([]byte{0xAA}, n))
			assert.Equal(t, append(bytes.Repeat([]byte{want}, n), 0), dst, "%v on %d bytes", op, n)
		}
	}
}

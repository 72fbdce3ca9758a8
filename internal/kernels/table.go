package kernels

import (
	"reflect"
	"unsafe"
)

// Func sets dst[i] = a[i] op b[i] over the elements held in the bytes.
//
// All three slices have one length, a multiple of the element size, possibly
// zero; a Func panics if the lengths differ. dst may be exactly a or exactly b,
// and must not overlap them otherwise. The slices need no alignment, except on
// CPUs that trap unaligned loads, where they need that of the element type.
type Func func(dst, a, b []byte)

// Call is f(dst, a, b) for operands that may be on the caller's stack. The compiler cannot know that no kernel keeps them.
func (f Func) Call(dst, a, b []byte) { f(unescaped(dst), unescaped(a), unescaped(b)) }

// unescaped returns b by way of a number, which escape analysis does not follow. Nothing in between can move the stack.
//
//go:nosplit
//go:norace
//go:nocheckptr
func unescaped(b []byte) []byte {
	address := uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), len(b))
}

func checkLengths(dst, a, b []byte) {
	if len(a) != len(dst) || len(b) != len(dst) {
		panic("kernels: operands differ in length")
	}
}

// For returns the fastest kernel for this CPU, or nil if op is not defined on
// kind. For MinLoc and MaxLoc, kind is that of the Value field.
func For(op Op, kind reflect.Kind) Func {
	if op >= numOps || kind >= numKinds {
		return nil
	}
	return fastest[kind][op]
}

// Complex128 is the last of the scalar kinds.
const numKinds = reflect.Complex128 + 1

type (
	row   [numOps]Func
	table [numKinds]row
)

// fastest is read-only once initialized.
var fastest = func() table {
	t := portable()
	accelerate(&t)
	return t
}()

// portable returns the kernels that run anywhere. The generic ones are closures
// because an instantiated function, used as a value, costs a second call. Their
// constructors are go:noinline because the compiler does not inline the calls
// inside a closure that it has copied into a caller.
func portable() table {
	return table{
		reflect.Bool:    {And: bitAnd, Or: bitOr, Xor: bitXor}, // a bool is a byte holding 0 or 1
		reflect.Int:     integerRow[int](),
		reflect.Int8:    integerRow[int8](),
		reflect.Int16:   integerRow[int16](),
		reflect.Int32:   integerRow[int32](),
		reflect.Int64:   integerRow[int64](),
		reflect.Uint:    integerRow[uint](),
		reflect.Uint8:   integerRow[uint8](),
		reflect.Uint16:  integerRow[uint16](),
		reflect.Uint32:  integerRow[uint32](),
		reflect.Uint64:  integerRow[uint64](),
		reflect.Uintptr: integerRow[uintptr](),
		reflect.Float32: floatRow[float32](),
		reflect.Float64: floatRow[float64](),

		// Complex numbers add part by part.
		reflect.Complex64:  {Sum: sumFloat[float32](), Prod: prodComplex[float32]()},
		reflect.Complex128: {Sum: sumFloat[float64](), Prod: prodComplex[float64]()},
	}
}

func integerRow[T integer]() row {
	return row{
		Sum: sumInt[T](), Prod: prodInt[T](), Min: minInt[T](), Max: maxInt[T](),
		BitAnd: bitAnd, BitOr: bitOr, BitXor: bitXor,
		MinLoc: minLoc[T](), MaxLoc: maxLoc[T](),
	}
}

func floatRow[T float]() row {
	return row{
		Sum: sumFloat[T](), Prod: prodFloat[T](), Min: minFloat[T](), Max: maxFloat[T](),
		MinLoc: minLoc[T](), MaxLoc: maxLoc[T](),
	}
}

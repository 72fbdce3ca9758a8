package mpi

import (
	"fmt"
	"reflect"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/kernels"
	"github.com/mpigo/mpigo/internal/memory"
)

// Integer is the constraint of the bitwise operators.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Real is the constraint of the operators that compare.
type Real interface {
	Integer | ~float32 | ~float64
}

// Number is the constraint of [Sum] and [Prod].
type Number interface {
	Real | ~complex64 | ~complex128
}

// An Op is the operator of a reduction. Pass a built-in one without calling it, as in Allreduce(c,
// send, recv, mpi.Sum); the compiler checks that it suits T.
//
// Floating-point [Sum] and [Prod], and operators from [NewOp], always combine their operands as one
// balanced tree in rank order. Scans also have one fixed order. So the result has the same bits on
// every rank and run. It depends on the number of ranks, but not on the algorithm, the layout or the
// machine. A NaN result is always the same quiet NaN. The one exception is a forced ring algorithm,
// which sums in another order, though still the same on every rank and run. The result of [ExactSum]
// does not even depend on the number of ranks.
//
// The operands of all other built-in operators, and of [NewCommutativeOp], are reordered freely. A
// floating-point result of NewCommutativeOp therefore repeats only with the same layout.
type Op[T any] func() Reduction[T]

// A Reduction is what an [Op] stands for.
type Reduction[T any] struct {
	code   kernels.Op
	custom *custom[T]
}

type custom[T any] struct {
	combine func(a, b T) T
	apply   kernels.Func
}

// The codes that tell users' operators from the built-in ones.
const (
	orderedCode kernels.Op = 255 - iota
	commutativeCode
)

// Sum adds. Integers wrap around.
func Sum[T Number]() Reduction[T] { return Reduction[T]{code: kernels.Sum} }

// Prod multiplies. Integers wrap around.
func Prod[T Number]() Reduction[T] { return Reduction[T]{code: kernels.Prod} }

// Min takes the least, as Go's min does: a NaN wins, and -0 is less than +0.
func Min[T Real]() Reduction[T] { return Reduction[T]{code: kernels.Min} }

// Max takes the greatest, as Go's max does: a NaN wins, and +0 is greater than -0.
func Max[T Real]() Reduction[T] { return Reduction[T]{code: kernels.Max} }

// And is true if all are.
func And[T ~bool]() Reduction[T] { return Reduction[T]{code: kernels.And} }

// Or is true if any is.
func Or[T ~bool]() Reduction[T] { return Reduction[T]{code: kernels.Or} }

// Xor is true if an odd number are.
func Xor[T ~bool]() Reduction[T] { return Reduction[T]{code: kernels.Xor} }

// BitAnd is Go's &.
func BitAnd[T Integer]() Reduction[T] { return Reduction[T]{code: kernels.BitAnd} }

// BitOr is Go's |.
func BitOr[T Integer]() Reduction[T] { return Reduction[T]{code: kernels.BitOr} }

// BitXor is Go's ^.
func BitXor[T Integer]() Reduction[T] { return Reduction[T]{code: kernels.BitXor} }

// A Loc is a value and where it was found, for [MinLoc] and [MaxLoc].
type Loc[T Real] struct {
	Value T
	Index int
}

// MinLoc takes the least Value, and of equals the lowest Index. A NaN wins.
func MinLoc[T Real]() Reduction[Loc[T]] { return Reduction[Loc[T]]{code: kernels.MinLoc} }

// MaxLoc takes the greatest Value, and of equals the lowest Index. A NaN wins.
func MaxLoc[T Real]() Reduction[Loc[T]] { return Reduction[Loc[T]]{code: kernels.MaxLoc} }

// NewOp returns an operator that applies combine, which must be associative, in
// rank order: a always comes from lower ranks than b. It runs inside some rank's
// collective, Wait or Test, or in the background. A panic in it ends the job.
// It should return a new value, and not change what a or b refers to.
func NewOp[T any](combine func(a, b T) T) Op[T] { return newOp(orderedCode, combine) }

// NewCommutativeOp is [NewOp] for a function whose operands may be reordered.
func NewCommutativeOp[T any](combine func(a, b T) T) Op[T] { return newOp(commutativeCode, combine) }

func newOp[T any](code kernels.Op, combine func(a, b T) T) Op[T] {
	if combine == nil {
		return nil
	}
	c := &custom[T]{combine, func(dstBytes, aBytes, bBytes []byte) {
		dst, a, b := memory.Elements[T](dstBytes), memory.Elements[T](aBytes), memory.Elements[T](bBytes)
		for i := range dst {
			dst[i] = combine(a[i], b[i])
		}
	}}
	return func() Reduction[T] { return Reduction[T]{code: code, custom: c} }
}

var errOp = fmt.Errorf("%w: op is neither a built-in operator nor made by NewOp from a function", ErrArg)

// bind gives a the operator for elements of type t. If op is invalid, a.Op.Apply stays nil.
func (op Op[T]) bind(t *datatype.Type, a *collectives.Arguments) {
	if op == nil {
		return
	}
	r := op()
	a.OpCode, a.Op.Size, a.Op.Freedom = uint8(r.code), t.Size, collectives.Unordered
	if r.custom != nil {
		a.Op.Apply = r.custom.apply
	} else {
		a.Op.Apply = kernels.For(r.code, t.Number)
	}
	if r.code == orderedCode {
		a.Op.Freedom = collectives.Ordered
	} else if (r.code == kernels.Sum || r.code == kernels.Prod) && t.Number >= reflect.Float32 {
		a.Op.Freedom = collectives.Commutative
	}
}

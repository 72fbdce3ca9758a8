// Gen writes the AVX2 loops of package kernels. Run it with go generate in the
// parent directory. It is a module of its own so that mpigo does not depend on
// avo.
package main

import (
	"github.com/mmcloughlin/avo/attr"
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorBytes = 32
	unroll      = 4
)

// The canonical NaNs, equal to those of the portable form.
const (
	nan32 = 0x7FC00000
	nan64 = 0x7FF8000000000000
)

func main() {
	asm.ConstraintExpr("!purego")

	for _, f := range []floatType{float32Type(), float64Type()} {
		loop("sum"+f.name, f.arithmetic(f.add))
		loop("prod"+f.name, f.arithmetic(f.mul))
		loop("min"+f.name, f.extremum(f.min, asm.VORPS))
		loop("max"+f.name, f.extremum(f.max, asm.VANDPS))
	}

	loop("sumInt32", single(asm.VPADDD))
	loop("prodInt32", single(asm.VPMULLD))
	loop("minInt32", single(asm.VPMINSD))
	loop("maxInt32", single(asm.VPMAXSD))

	loop("sumInt64", single(asm.VPADDQ))
	loop("prodInt64", stateless(prodInt64))
	loop("minInt64", stateless(minInt64))
	loop("maxInt64", stateless(maxInt64))

	asm.Generate()
}

// A step emits x = x op y.
type step func(x, y reg.VecVirtual)

// A kernel emits whatever must precede the loop and returns the loop's step.
type kernel func() step

func stateless(s step) kernel { return func() step { return s } }

// loop emits one function: an unrolled loop, then one vector at a time. Each
// vector is read before it is written, so dst may be a or b.
func loop(name string, k kernel) {
	name += "AVX2"
	asm.TEXT(name, attr.NOSPLIT, "func(dst, a, b *byte, n int)")
	asm.Doc(name + " is a vectorLoop.")
	asm.Pragma("noescape")

	dst := asm.Load(asm.Param("dst"), asm.GP64())
	a := asm.Load(asm.Param("a"), asm.GP64())
	b := asm.Load(asm.Param("b"), asm.GP64())
	n := asm.Load(asm.Param("n"), asm.GP64())
	combine := k()

	pass := func(label string, vectors int) {
		stride := operand.U32(vectors * vectorBytes)
		asm.JMP(operand.LabelRef(label + "_test"))
		asm.Label(label)
		for i := range vectors {
			x, y := asm.YMM(), asm.YMM()
			asm.VMOVDQU(operand.Mem{Base: a, Disp: i * vectorBytes}, x)
			asm.VMOVDQU(operand.Mem{Base: b, Disp: i * vectorBytes}, y)
			combine(x, y)
			asm.VMOVDQU(x, operand.Mem{Base: dst, Disp: i * vectorBytes})
		}
		asm.ADDQ(stride, dst)
		asm.ADDQ(stride, a)
		asm.ADDQ(stride, b)
		asm.SUBQ(stride, n)
		asm.Label(label + "_test")
		asm.CMPQ(n, stride)
		asm.JGE(operand.LabelRef(label))
	}
	pass("unrolled", unroll)
	pass("single", 1)

	// Dirty upper halves would slow the SSE code that the compiler emits.
	asm.VZEROUPPER()
	asm.RET()
}

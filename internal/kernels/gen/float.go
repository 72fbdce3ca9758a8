package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unordered is the comparison predicate that holds if either operand is a NaN.
const unordered = operand.U8(3)

// floatType holds the instructions for one float width.
type floatType struct {
	name                                   string
	nan                                    operand.Mem
	add, mul, min, max, compare, broadcast instruction
	blend                                  func(mask, ifSet, ifClear, dst operand.Op)
}

func float32Type() floatType {
	return floatType{
		name: "Float32", nan: asm.ConstData("nan32", operand.U32(nan32)),
		add: asm.VADDPS, mul: asm.VMULPS, min: asm.VMINPS, max: asm.VMAXPS,
		compare: asm.VCMPPS, broadcast: asm.VBROADCASTSS, blend: asm.VBLENDVPS,
	}
}

func float64Type() floatType {
	return floatType{
		name: "Float64", nan: asm.ConstData("nan64", operand.U64(nan64)),
		add: asm.VADDPD, mul: asm.VMULPD, min: asm.VMINPD, max: asm.VMAXPD,
		compare: asm.VCMPPD, broadcast: asm.VBROADCASTSD, blend: asm.VBLENDVPD,
	}
}

// arithmetic looks for NaNs in the result, since Inf-Inf and 0*Inf make one
// from operands that are not.
func (f *floatType) arithmetic(op instruction) kernel {
	return func() step {
		nan := asm.YMM()
		f.broadcast(f.nan, nan)
		return func(x, y reg.VecVirtual) {
			isNaN := asm.YMM()
			op(y, x, x)
			f.compare(unordered, x, x, isNaN)
			f.blend(isNaN, nan, x, x)
		}
	}
}

// extremum runs op in both operand orders, because given two zeros the hardware
// picks by position. The two results then differ at most in the sign of a zero,
// which merge settles: OR prefers -0 and AND prefers +0. The hardware may drop
// a NaN, so those are looked for in the operands.
func (f *floatType) extremum(op, merge instruction) kernel {
	return func() step {
		nan := asm.YMM()
		f.broadcast(f.nan, nan)
		return func(x, y reg.VecVirtual) {
			isNaN, swapped := asm.YMM(), asm.YMM()
			f.compare(unordered, y, x, isNaN)
			op(x, y, swapped)
			op(y, x, x)
			merge(swapped, x, x)
			f.blend(isNaN, nan, x, x)
		}
	}
}

package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An instruction takes its operands in Go's order, with the destination last.
type instruction func(...operand.Op)

// single is the kernel of an operation that AVX2 has an instruction for.
func single(op instruction) kernel {
	return stateless(func(x, y reg.VecVirtual) { op(y, x, x) })
}

// prodInt64 builds the multiplication that AVX2 lacks from 32-bit halves:
// modulo 2^64, x*y = xlo*ylo + (xhi*ylo + xlo*yhi)<<32.
func prodInt64(x, y reg.VecVirtual) {
	cross, other := asm.YMM(), asm.YMM()
	asm.VPSRLQ(operand.U8(32), x, cross)
	asm.VPSRLQ(operand.U8(32), y, other)
	asm.VPMULUDQ(y, cross, cross)
	asm.VPMULUDQ(x, other, other)
	asm.VPADDQ(other, cross, cross)
	asm.VPSLLQ(operand.U8(32), cross, cross)
	asm.VPMULUDQ(y, x, x)
	asm.VPADDQ(cross, x, x)
}

func minInt64(x, y reg.VecVirtual) {
	xGreater := asm.YMM()
	asm.VPCMPGTQ(y, x, xGreater)
	asm.VBLENDVPD(xGreater, y, x, x)
}

func maxInt64(x, y reg.VecVirtual) {
	yGreater := asm.YMM()
	asm.VPCMPGTQ(x, y, yGreater)
	asm.VBLENDVPD(yGreater, y, x, x)
}

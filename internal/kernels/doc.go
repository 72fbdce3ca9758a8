// Package kernels holds the element-wise loops behind the predefined reduction
// operations.
//
// # Kinds
//
//	Sum, Prod               integers, floats, complex numbers
//	Min, Max                integers, floats
//	And, Or, Xor            Bool
//	BitAnd, BitOr, BitXor   integers
//	MinLoc, MaxLoc          struct{Value T; Index int}, T an integer or a float
//
// The integers are the signed and unsigned kinds and Uintptr; they wrap on
// overflow. Float Min and Max follow the built-in min and max: a NaN operand
// gives NaN, and -0 is less than +0.
//
// # NaNs
//
// Whenever Sum, Prod, Min or Max yields a NaN, in a float or in either part of
// a complex number, it is the canonical one: quiet, positive and without
// payload (0x7FC00000 or 0x7FF8000000000000). Hardware picks a payload by
// operand position, which the compiler is free to swap, and the NaN it makes
// for Inf-Inf varies by architecture. With a single NaN these operations are
// commutative bit for bit, so ranks that combine the same two buffers agree
// whatever their operand order, CPU or build flags.
//
// MinLoc and MaxLoc select one operand and leave its Value as it is. A NaN
// beats any number. Between equal values (-0 equals +0 here) or two NaNs, the
// lower Index wins, and a wins if the indices are equal too. The padding bytes
// of the result are unspecified.
//
// # Forms
//
// Every kernel has a portable form. On amd64 with AVX2, unless built with the
// purego tag, the common ones run as assembly that gives the same bits.
package kernels

//go:generate go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernels

package kernels

import "strconv"

// Op names a predefined reduction operation. The zero Op is not valid.
type Op uint8

// The operations. The package comment lists the kinds that each is defined on.
const (
	Sum    Op = iota + 1 // a + b
	Prod                 // a * b
	Min                  // min(a, b)
	Max                  // max(a, b)
	And                  // a && b
	Or                   // a || b
	Xor                  // a != b
	BitAnd               // a & b
	BitOr                // a | b
	BitXor               // a ^ b
	MinLoc               // the pair with the least Value
	MaxLoc               // the pair with the greatest Value
)

const numOps = MaxLoc + 1

var opNames = [numOps]string{
	Sum: "Sum", Prod: "Prod", Min: "Min", Max: "Max",
	And: "And", Or: "Or", Xor: "Xor",
	BitAnd: "BitAnd", BitOr: "BitOr", BitXor: "BitXor",
	MinLoc: "MinLoc", MaxLoc: "MaxLoc",
}

// String returns the name of the constant, or "Op(n)" for any other value.
func (op Op) String() string {
	if op == 0 || op >= numOps {
		return "Op(" + strconv.Itoa(int(op)) + ")"
	}
	return opNames[op]
}

package osc

import (
	"bytes"
	"reflect"

	"github.com/mpigo/mpigo/internal/kernels"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/race"
	"github.com/mpigo/mpigo/transports"
)

// All updates of an element are made by processors that address it, whatever has brought them there.
// If it is an aligned word of 4 or 8 bytes they are atomic instructions, and otherwise they take its
// part's guard. Every process comes to the same choice, as mappings keep the alignment.

// MaxAtomic is the size of the largest element that can be updated. Two fit a frame.
const MaxAtomic = transports.MinEagerLimit / 2

// An Op is an atomic update: a built-in operator on a kind of number, or else Replace or CompareAndSwap.
type Op struct {
	code kernels.Op
	kind uint8
}

// The updates that take any element. The operand of CompareAndSwap is two: the one that it wants, and the new one.
var (
	Replace        = Op{code: replaceCode}
	CompareAndSwap = Op{code: compareCode}
)

const (
	replaceCode kernels.Op = 128 + iota
	compareCode
)

// Combine returns the update by an operator, or the zero Op unless that is defined on the kind.
func Combine(code kernels.Op, kind reflect.Kind) Op {
	if kernels.For(code, kind) == nil {
		return Op{}
	}
	return Op{code, uint8(kind)}
}

func (op Op) isOperator() bool { return op.kernel() != nil }

func (op Op) kernel() kernels.Func { return kernels.For(op.code, reflect.Kind(op.kind)) }

func (op Op) addsIntegers() bool { return op.code == kernels.Sum && op.kind <= uint8(reflect.Uintptr) }

// operands returns how many elements the operand of one update has, or 0 if op is not valid.
func (op Op) operands() int {
	switch {
	case op.code == compareCode:
		return 2
	case op.code == replaceCode || op.isOperator():
		return 1
	}
	return 0
}

// wordSize returns the size of the elements from the start of b on if they are aligned words, and otherwise 0.
func (w *Window) wordSize(b []byte) int {
	if size := w.ElementSize; (size == 8 || size == 4) && memory.Address(b)&uintptr(size-1) == 0 {
		return size
	}
	return 0
}

// Fetch updates the element at a byte offset of a direct part, and copies to old what that was. It reports
// whether the element has changed. It keeps neither slice, so both may be on the caller's stack.
func (w *Window) Fetch(p *Part, offset int, op Op, operand, old []byte) (changed bool, err error) {
	element := p.Bytes[offset:][:w.ElementSize]
	if w.shared {
		race.Release()
	}
	switch w.wordSize(element) {
	case 8:
		changed = fetchWord[uint64](element, op, w.mask, operand, old)
	case 4:
		changed = fetchWord[uint32](element, op, w.mask, operand, old)
	default:
		changed, err = w.fetchGuarded(p.guard, element, op, operand, old)
	}
	if w.shared {
		race.Acquire()
	}
	return changed, err
}

func (w *Window) fetchGuarded(g *guard, element []byte, op Op, operand, old []byte) (changed bool, err error) {
	if err := g.take(w.engine); err != nil {
		return false, err
	}
	copy(old, element)
	switch op.code {
	case replaceCode:
		copy(element, operand)
	case compareCode:
		if equalUnder(w.mask, element, operand) {
			copy(element, operand[len(element):])
		}
	default:
		op.kernel().Call(element, element, operand)
	}
	changed = !bytes.Equal(old, element)
	g.release()
	return changed, nil
}

func equalUnder(mask, a, b []byte) bool {
	for i, bits := range mask {
		if (a[i]^b[i])&bits != 0 {
			return false
		}
	}
	return true
}

// maxGuarded bounds the bytes that are updated at a time under a guard. It is a multiple of the size of every number and Loc.
const maxGuarded = 3 << 12

// Accumulate updates the elements from a byte offset of a direct part on, each with its own operand.
func (w *Window) Accumulate(p *Part, offset int, op Op, operands []byte) error {
	elements := p.Bytes[offset:][:len(operands)]
	if w.shared {
		race.Release()
	}
	switch w.wordSize(elements) {
	case 8:
		accumulateWords[uint64](elements, op, operands)
	case 4:
		accumulateWords[uint32](elements, op, operands)
	default:
		for from := 0; from < len(elements); from += maxGuarded {
			if err := p.guard.take(w.engine); err != nil {
				return err
			}
			to := min(from+maxGuarded, len(elements))
			op.kernel().Call(elements[from:to], elements[from:to], operands[from:to])
			p.guard.release()
		}
	}
	return nil
}

package osc

import (
	"bytes"
	"reflect"
	"slices"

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

// An Op is an atomic update of an element.
type Op struct {
	code kernels.Op
	kind uint8 // of number, for an operator
}

// The codes of the updates that take any element. All others are those of built-in operators.
const (
	Replace kernels.Op = 128 + iota
	CompareAndSwap
)

// NewOp returns the update that has a code, for elements of a kind.
func NewOp(code kernels.Op, kind reflect.Kind) Op { return Op{code, uint8(kind)} }

// IsValid reports whether op is defined on its elements.
func (op Op) IsValid() bool {
	return op.code == Replace || op.code == CompareAndSwap || op.isOperator()
}

func (op Op) isOperator() bool { return op.kernel() != nil }

func (op Op) kernel() kernels.Func { return kernels.For(op.code, reflect.Kind(op.kind)) }

// AddsIntegers reports whether op is the sum of integers.
func (op Op) AddsIntegers() bool {
	return op.code == kernels.Sum && op.kind-uint8(reflect.Int) <= uint8(reflect.Uintptr-reflect.Int)
}

// HasWords reports whether the elements of a direct part, which have a size, are aligned words.
func (p *Part) HasWords(size int) bool {
	return (size == 8 || size == 4) && memory.Address(p.Bytes)&uintptr(size-1) == 0
}

// Fetch updates the element at a byte offset of a direct part, and copies to old what that was. It reports
// whether the element has changed. Only CompareAndSwap uses want. It keeps no slice, so all may be on the caller's stack.
func (w *Window) Fetch(p *Part, offset int, op Op, want, v, old []byte) (changed bool, err error) {
	size := w.ElementSize
	if !p.HasWords(size) {
		return w.fetchGuarded(p, offset, op, want, v, old)
	}
	var words [2]uint64
	copy(memory.Of(&words[0]), want)
	copy(memory.Of(&words[1]), v)
	before, changed := w.FetchWord(p.At(offset), op, words[0], words[1])
	copy(old, memory.Of(&before))
	return changed, nil
}

func (w *Window) fetchGuarded(p *Part, offset int, op Op, want, v, old []byte) (changed bool, err error) {
	element, err := w.beginUpdate(p, offset, w.ElementSize)
	if err != nil {
		return false, err
	}
	copy(old, element)
	switch op.code {
	case Replace:
		copy(element, v)
	case CompareAndSwap:
		if equalUnder(w.mask, element, want) {
			copy(element, v)
		}
	default:
		op.kernel().Call(element, element, v)
	}
	changed = !bytes.Equal(old, element)
	w.endUpdate(p)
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

// Accumulate updates the elements from a byte offset of a direct part on, each with its own operand.
func (w *Window) Accumulate(p *Part, offset int, op Op, operands []byte) error {
	elements := p.Bytes[offset:][:len(operands)]
	w.order()
	switch words := p.HasWords(w.ElementSize); {
	case words && w.ElementSize == 8:
		accumulateWords[uint64](elements, op, operands)
	case words:
		accumulateWords[uint32](elements, op, operands)
	default:
		return w.accumulateGuarded(p, offset, op, operands)
	}
	return nil
}

func (w *Window) accumulateGuarded(p *Part, offset int, op Op, operands []byte) error {
	for some := range slices.Chunk(operands, w.maxGuarded()) {
		elements, err := w.beginUpdate(p, offset, len(some))
		if err != nil {
			return err
		}
		op.kernel().Call(elements, elements, some)
		w.endUpdate(p)
		offset += len(some)
	}
	return nil
}

// order comes before and after an update. It shows the race detector the order that may pass through another process.
func (w *Window) order() {
	if race.Enabled && w.shared {
		race.Release()
		race.Acquire()
	}
}

package osc

import (
	"sync/atomic"
	"unsafe"

	"github.com/mpigo/mpigo/internal/memory"
)

// A word is what the processor updates atomically. The compiler decides every test of its size.
type word interface{ uint32 | uint64 }

// FetchWord is Fetch for an element that is an aligned word. Each uint64 has an element at the start of its
// memory, and zeros after that. Only CompareAndSwap uses want.
func (w *Window) FetchWord(element unsafe.Pointer, op Op, want, v uint64) (old uint64, changed bool) {
	w.order()
	if w.ElementSize == 4 {
		*half(&old), changed = fetchWord((*uint32)(element), op, *half(&want), *half(&v), w.mask)
	} else {
		old, changed = fetchWord((*uint64)(element), op, want, v, w.mask)
	}
	w.order()
	return old, changed
}

// AddWord is FetchWord for the sum of integers of 8 bytes, as a counter is. It is short enough to be inlined.
func (w *Window) AddWord(element unsafe.Pointer, v uint64) (old uint64) {
	w.order()
	old = atomic.AddUint64((*uint64)(element), v) - v
	w.order()
	return old
}

func half(word *uint64) *uint32 { return (*uint32)(unsafe.Pointer(word)) }

func fetchWord[W word](at *W, op Op, want, v W, mask []byte) (before W, changed bool) {
	var after W
	switch {
	case op.AddsIntegers():
		after = add(at, v)
		before = after - v
	case op.code == Replace:
		before, after = swap(at, v), v
	case op.code == CompareAndSwap:
		before, after = replaceIf(at, want, read[W](mask), v)
	default:
		before, after = combine(at, op, v)
	}
	return before, before != after
}

// replaceIf stores v if the word has the bits of want where mask has ones.
func replaceIf[W word](at *W, want, mask, v W) (before, after W) {
	for {
		before = load(at)
		if (before^want)&mask != 0 {
			return before, before
		}
		if compareAndSwap(at, before, v) {
			return before, v
		}
	}
}

func combine[W word](at *W, op Op, v W) (before, after W) {
	for {
		before = load(at)
		op.kernel().Call(memory.Of(&after), memory.Of(&before), memory.Of(&v))
		if compareAndSwap(at, before, after) {
			return before, after
		}
	}
}

// accumulateWords is Window.Accumulate for aligned words. One call of the kernel works out a batch
// of them, and any that has changed meanwhile is done again by itself.
func accumulateWords[W word](elements []byte, op Op, operands []byte) {
	const batch = 32
	var before, after [batch]W
	for words := memory.Elements[W](elements); len(words) > 0; {
		n := min(len(words), batch)
		for i := range n {
			before[i] = load(&words[i])
		}
		size := len(memory.Bytes(before[:n]))
		op.kernel().Call(memory.Bytes(after[:n]), memory.Bytes(before[:n]), operands[:size])
		for i := range n {
			if !compareAndSwap(&words[i], before[i], after[i]) {
				combine(&words[i], op, read[W](operands[i*size/n:]))
			}
		}
		words, operands = words[n:], operands[size:]
	}
}

// read returns the word at the start of b, which need not be aligned.
func read[W word](b []byte) (v W) {
	copy(memory.Of(&v), b[:unsafe.Sizeof(v)])
	return v
}

func load[W word](at *W) W {
	if unsafe.Sizeof(*at) == 4 {
		return W(atomic.LoadUint32((*uint32)(unsafe.Pointer(at))))
	}
	return W(atomic.LoadUint64((*uint64)(unsafe.Pointer(at))))
}

func add[W word](at *W, v W) W {
	if unsafe.Sizeof(*at) == 4 {
		return W(atomic.AddUint32((*uint32)(unsafe.Pointer(at)), uint32(v)))
	}
	return W(atomic.AddUint64((*uint64)(unsafe.Pointer(at)), uint64(v)))
}

func swap[W word](at *W, v W) W {
	if unsafe.Sizeof(*at) == 4 {
		return W(atomic.SwapUint32((*uint32)(unsafe.Pointer(at)), uint32(v)))
	}
	return W(atomic.SwapUint64((*uint64)(unsafe.Pointer(at)), uint64(v)))
}

func compareAndSwap[W word](at *W, old, v W) bool {
	if unsafe.Sizeof(*at) == 4 {
		return atomic.CompareAndSwapUint32((*uint32)(unsafe.Pointer(at)), uint32(old), uint32(v))
	}
	return atomic.CompareAndSwapUint64((*uint64)(unsafe.Pointer(at)), uint64(old), uint64(v))
}

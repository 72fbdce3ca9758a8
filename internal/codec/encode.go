package codec

import (
	"bytes"
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// An encoder writes one message.
type encoder struct {
	writer
	root     *plan
	pending  []target
	keyDepth keyDepth

	// What scan has found.
	covered     coverage            // the memory that the first walk has met
	repeated    coverage            // the memory that it has met more than once
	shares      bool                // repeated is not empty, and the first walk is over
	spans       []span              // the spans that touch repeated
	scanned     map[*plan]*coverage // what this walk has scanned of the targets that touch it
	blocks      map[span]*block
	hasTimeKeys bool // or keys that may hold times

	// What the message has defined so far, which it numbers from 0.
	blockCount int
	typeCount  int
	types      map[reflect.Type]*typeUse
	objects    map[target]int // maps and boxes
	locations  map[*time.Location]int
	routes     map[*plan]route
	identified bool // it has said which process wrote it
}

// A target is what a reference leads to: the values of a span, or the entries of
// the map whose pointer and plan are in the span.
type target struct {
	span
	isMap bool
}

func (t target) hasReferences() bool {
	if t.isMap {
		return t.key.hasReferences || t.elem.hasReferences
	}
	return t.plan.hasReferences
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func newEncoder(root *plan) *encoder {
	e := encoders.Get().(*encoder)
	e.root = root
	return e
}

func (e *encoder) release() {
	*e = encoder{
		writer: writer{reuse(e.out)}, pending: reuse(e.pending),
		covered: e.covered.emptied(), repeated: e.repeated.emptied(), spans: reuse(e.spans),
	}
	encoders.Put(e)
}

func (e *encoder) encode(at unsafe.Pointer) []byte {
	if e.root.hasReferences {
		e.scan(at)
	}
	e.values(e.root, at, 1)
	for len(e.pending) > 0 {
		e.target(pop(&e.pending))
	}
	if cap(e.out) > maxPooled {
		message := e.out
		e.out = nil
		return message
	}
	return bytes.Clone(e.out)
}

// follow writes a target, now or later. The decoder makes the same choice.
func (e *encoder) follow(t target) {
	if t.hasReferences() {
		push(&e.pending, t)
	} else {
		e.target(t)
	}
}

func (e *encoder) target(t target) {
	if t.isMap {
		e.entries(t, e.values)
	} else {
		e.values(t.plan, t.at, t.n)
	}
}

// values writes n adjacent values.
func (e *encoder) values(p *plan, at unsafe.Pointer, n int) {
	p, n = p.base, n*p.count
	switch p.kind {
	case kindBool, kindBits:
		e.raw(slice[byte](at, n*p.size))
	case kindInt, kindUint:
		e.integers(p, at, n)
	case kindString:
		for _, s := range slice[string](at, n) {
			e.string(s)
		}
	default:
		for i := range n {
			e.value(p, p.element(at, i))
		}
	}
}

func (e *encoder) value(p *plan, at unsafe.Pointer) {
	switch p.kind {
	case kindStruct:
		for i := range p.fields {
			if f := &p.fields[i]; f.omitZero {
				e.marshalled(f.plan, unsafe.Add(at, f.offset), true)
			} else {
				e.values(f.plan, unsafe.Add(at, f.offset), 1)
			}
		}
	case kindMarshalled:
		e.marshalled(p, at, false)
	case kindTime:
		e.time((*timeFields)(at))
	case kindLocation:
		e.location(*(**time.Location)(at))
	case kindPointer:
		e.pointer(p, *(*unsafe.Pointer)(at))
	case kindSlice:
		e.slice(p, (*sliceHeader)(at))
	case kindMap:
		e.mapValue(p, at)
	case kindInterface:
		e.interfaceValue(p, at)
	default: // kindEmpty
		e.int(0)
	}
}

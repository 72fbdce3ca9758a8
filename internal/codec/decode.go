package codec

import (
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// A decoder reads one message. Its methods mirror the encoder's, and write only
// to memory that is zero.
type decoder struct {
	reader
	root     *plan
	pending  []target
	keyDepth keyDepth

	// unclaimed counts the bytes of the message that no allocation has been charged to. Comparing with
	// the unread bytes would not do, as every pending target could claim the same ones.
	unclaimed int
	scratch   sliceHeader // for allocate

	// What the message has defined so far, by number.
	blocks    []span
	types     []*dynamicType
	objects   []target
	locations []*time.Location
	writerID  uint64 // 0 until it is known

	converter
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func newDecoder(root *plan, message []byte) *decoder {
	d := decoders.Get().(*decoder)
	d.root, d.in, d.unclaimed, d.allowance = root, message, len(message), conversionsPerByte*len(message)
	return d
}

func (d *decoder) release() {
	*d = decoder{pending: reuse(d.pending)}
	decoders.Put(d)
}

func (d *decoder) decode(at unsafe.Pointer) {
	d.values(d.root, at, 1)
	for len(d.pending) > 0 {
		d.target(pop(&d.pending))
	}
	valid(d.left() == 0)
	d.runConversions()
}

// claim accounts for n values that are still to be read, of at least minBytes each.
func (d *decoder) claim(n, minBytes int) {
	if n > min(d.unclaimed, d.left())/minBytes {
		must(errShort)
	}
	d.unclaimed -= n * minBytes
}

// newSpan returns memory for n values that are still to be read.
func (d *decoder) newSpan(p *plan, n int) span {
	d.claim(n, p.minBytes)
	return spanOf(p, d.allocate(p, n), n)
}

// allocate returns n zero values, where n is positive and has been checked.
func (d *decoder) allocate(p *plan, n int) unsafe.Pointer {
	if n == 1 {
		return reflect.New(p.typ).UnsafePointer()
	}
	// MakeSlice would allocate a header too.
	d.scratch = sliceHeader{}
	reflect.NewAt(p.sliceType, unsafe.Pointer(&d.scratch)).Elem().Grow(n)
	return d.scratch.data
}

func (d *decoder) follow(t target) {
	if t.hasReferences() {
		push(&d.pending, t)
	} else {
		d.target(t)
	}
}

func (d *decoder) target(t target) {
	if t.isMap {
		d.entries(t)
	} else {
		d.values(t.plan, t.at, t.n)
	}
}

func (d *decoder) values(p *plan, at unsafe.Pointer, n int) {
	p, n = p.base, n*p.count
	switch p.kind {
	case kindBool:
		bools := slice[bool](at, n)
		for i, b := range d.raw(n) {
			valid(b <= 1)
			bools[i] = b == 1
		}
	case kindBits:
		copy(slice[byte](at, n*p.size), d.raw(n*p.size))
	case kindInt, kindUint:
		d.integers(p, at, n)
	case kindString:
		strings := slice[string](at, n)
		for i := range strings {
			strings[i] = d.string()
		}
	default:
		for i := range n {
			d.value(p, p.element(at, i))
		}
	}
}

func (d *decoder) value(p *plan, at unsafe.Pointer) {
	switch p.kind {
	case kindStruct:
		for i := range p.fields {
			f := &p.fields[i]
			d.values(f.plan, unsafe.Add(at, f.offset), 1)
		}
	case kindMarshalled:
		d.marshalled(p, at)
	case kindTime:
		*(*time.Time)(at) = d.time()
	case kindLocation:
		*(**time.Location)(at) = d.location()
	case kindPointer:
		*(*unsafe.Pointer)(at) = d.pointer(p)
	case kindSlice:
		*(*sliceHeader)(at) = d.slice(p)
	case kindMap:
		*(*unsafe.Pointer)(at) = d.mapValue(p)
	case kindInterface:
		d.interfaceValue(p, at)
	default: // kindEmpty
		valid(d.int() == 0)
	}
}

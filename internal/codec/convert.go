package codec

import (
	"reflect"
	"unsafe"

	"github.com/mpigo/mpigo/internal/lazymap"
)

// A converter handles a receiver that has two types of one shape where the sender has one type,
// say with fields in another order. References of the two types cannot share memory, so the second
// type gets a copy once the message has been read.
type converter struct {
	copies    map[conversion]unsafe.Pointer
	queue     []func() // each fills a copy; in order, as one may read an earlier one
	allowance int      // bytes left for copies, measured as they would be encoded
}

type conversion struct {
	from target
	to   *plan
}

// conversionsPerByte bounds the copies by the length of the message.
const conversionsPerByte = 16

func (c *converter) runConversions() {
	for i := 0; i < len(c.queue); i++ { //nolint:intrange // the queue grows
		c.queue[i]()
	}
}

func (c *converter) spend(n, minBytes int) {
	if n > c.allowance/minBytes {
		failf("the value shares too much memory between parts that have different types here")
	}
	c.allowance -= n * minBytes
}

// spanAs returns the address of the values of s as type p, which is no array.
func (d *decoder) spanAs(s span, p *plan) unsafe.Pointer {
	if interchangeable(s.plan, p) {
		return s.at
	}
	key := conversion{target{span: s}, p}
	if d.copies[key] == nil {
		d.spend(s.n, max(p.minBytes, s.minBytes))
		at := d.allocate(p, s.n)
		lazymap.Put(&d.copies, key, at)
		d.queue = append(d.queue, func() { d.convertValues(p, at, s) })
	}
	return d.copies[key]
}

// mapAs returns the pointer of a map as type p.
func (d *decoder) mapAs(t target, p *plan) unsafe.Pointer {
	if t.at == nil || t.unnamed == p.unnamed {
		return t.at
	}
	t.plan, t.n = t.unnamed, 0
	key := conversion{t, p.unnamed}
	if d.copies[key] == nil {
		m := reflect.MakeMap(p.typ)
		lazymap.Put(&d.copies, key, m.UnsafePointer())
		d.queue = append(d.queue, func() { d.convertEntries(p, m, t) })
	}
	return d.copies[key]
}

func (d *decoder) convertEntries(p *plan, m reflect.Value, from target) {
	d.spend(from.mapValue().Len(), max(p.key.minBytes+p.elem.minBytes, from.key.minBytes+from.elem.minBytes))
	for fromKey, fromElem := range from.mapValue().Seq2() {
		key, keyAt := p.key.variable()
		elem, elemAt := p.elem.variable()
		d.convert(p.key, keyAt, from.key, copyOf(fromKey))
		d.convert(p.elem, elemAt, from.elem, copyOf(fromElem))
		m.SetMapIndex(key, elem)
	}
}

func (d *decoder) convertValues(p *plan, at unsafe.Pointer, from span) {
	for i := range from.n {
		d.convert(p, p.element(at, i), from.plan, from.element(from.at, i))
	}
}

// convert sets the value at dst to that at src. Only a corrupt message pairs
// types of different shapes.
func (d *decoder) convert(to *plan, dst unsafe.Pointer, from *plan, src unsafe.Pointer) {
	if interchangeable(to, from) {
		to.value(dst).Set(to.value(src))
		return
	}
	valid(to.kind == from.kind && to.count == from.count && len(to.fields) == len(from.fields))
	switch to.kind {
	case kindEmpty:
	case kindInt, kindUint:
		valid(to.size == from.size)
		copy(slice[byte](dst, to.size), slice[byte](src, to.size))
	case kindArray:
		d.convertValues(to.base, dst, spanOf(from, src, 1))
	case kindStruct:
		for i, f := range to.fields {
			d.convert(f.plan, unsafe.Add(dst, f.offset), from.fields[i].plan, unsafe.Add(src, from.fields[i].offset))
		}
	case kindPointer:
		if at := *(*unsafe.Pointer)(src); at != nil {
			valid(to.elem.count == from.elem.count)
			*(*unsafe.Pointer)(dst) = d.spanAs(spanOf(from.elem, at, 1), to.elem.base)
		}
	case kindSlice:
		s := *(*sliceHeader)(src)
		if s.len > 0 {
			valid(to.elem.count == from.elem.count)
			s.data = d.spanAs(spanOf(from.elem, s.data, s.len), to.elem.base)
		}
		*(*sliceHeader)(dst) = s
	case kindMap:
		*(*unsafe.Pointer)(dst) = d.mapAs(mapTarget(from, src), to)
	case kindInterface:
		if v := from.value(src).Elem(); v.IsValid() {
			if !v.Type().Implements(to.typ) {
				failf("%v does not implement %v", v.Type(), to.typ)
			}
			to.value(dst).Set(v)
		}
	default:
		failf("the value shares memory between a %v and a %v", from.typ, to.typ)
	}
}

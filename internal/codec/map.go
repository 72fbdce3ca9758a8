package codec

import (
	"reflect"
	"unsafe"

	"github.com/mpigo/mpigo/internal/lazymap"
)

// Maps and boxes are objects: a message numbers them as it defines them, and
// nothing can point into one. A new map has its length, and its target is each
// key followed by its element.
const (
	objectNil = iota
	objectNew
	objectOld // plus the number of an object
)

// object writes the tag of an object, and reports whether it is a new one.
func (e *encoder) object(t target) bool {
	if id, found := e.objects[t]; found {
		e.int(objectOld + id)
		return false
	}
	if e.shares {
		lazymap.Put(&e.objects, t, len(e.objects))
	}
	e.int(objectNew)
	return true
}

func (d *decoder) objectTag() int { return d.index(objectOld + len(d.objects)) }

// A keyDepth is 0 outside the key of a map. Inside one it counts the levels of
// structs and interfaces, which the runtime hashes by recursion.
type keyDepth int

const maxKeyDepth = 100_000

// enter returns the depth inside an interface that holds a p.
func (depth keyDepth) enter(p *plan) keyDepth {
	switch {
	case depth == 0:
		return 0
	case depth > maxKeyDepth:
		failf("the key of a map is nested more than %d deep", maxKeyDepth)
	case !p.typ.Comparable():
		failf("the key of a map holds a %v", p.typ)
	}
	return depth + 1 + keyDepth(p.height)
}

// mapTarget returns the target of the map variable at an address. It has the
// plan of the unnamed map type, so that a map is one object under all its types.
func mapTarget(p *plan, at unsafe.Pointer) target {
	return target{span{p.unnamed, *(*unsafe.Pointer)(at), 0}, true}
}

func (t target) mapValue() reflect.Value { return t.value(unsafe.Pointer(&t.at)) }

func (e *encoder) scanMap(p *plan, at unsafe.Pointer) {
	t := mapTarget(p, at)
	if t.at == nil {
		return
	}
	switch p.key.base.kind {
	case kindTime, kindLocation, kindStruct, kindInterface:
		e.hasTimeKeys = true
	default:
	}
	e.visitObject(t)
}

func (e *encoder) mapValue(p *plan, at unsafe.Pointer) {
	switch t := mapTarget(p, at); {
	case t.at == nil:
		e.int(objectNil)
	case e.object(t):
		e.int(p.value(at).Len())
		e.follow(t)
	}
}

// entries calls visit on copies of each key and element, which last until it returns.
func (e *encoder) entries(t target, visit func(p *plan, at unsafe.Pointer, n int)) {
	m := t.mapValue()
	if m.Len() == 0 {
		return
	}
	key, keyAt := t.key.variable()
	elem, elemAt := t.elem.variable()
	for entry := m.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		elem.SetIterValue(entry)
		e.keyDepth = 1
		visit(t.key, keyAt, 1)
		e.keyDepth = 0
		visit(t.elem, elemAt, 1)
	}
}

func (d *decoder) mapValue(p *plan) unsafe.Pointer {
	switch tag := d.objectTag(); tag {
	case objectNil:
		return nil
	case objectNew:
		n := d.int()
		d.claim(n, p.key.minBytes+p.elem.minBytes)
		t := target{span{p, reflect.MakeMapWithSize(p.typ, n).UnsafePointer(), n}, true}
		d.objects = append(d.objects, t)
		d.follow(t)
		return t.at
	default:
		t := d.objects[tag-objectOld]
		valid(t.isMap)
		return d.mapAs(t, p)
	}
}

// entries can copy a key or element into the map while targets are pending,
// because the references to them are final already.
func (d *decoder) entries(t target) {
	if t.n == 0 {
		return
	}
	m := t.mapValue()
	key, keyAt := t.key.variable()
	elem, elemAt := t.elem.variable()
	for range t.n {
		d.keyDepth = 1
		d.values(t.key, keyAt, 1)
		d.keyDepth = 0
		d.values(t.elem, elemAt, 1)
		m.SetMapIndex(key, elem)
		key.SetZero()
		elem.SetZero()
	}
	if m.Len() != t.n {
		failf("different keys of a %v have become equal", t.typ)
	}
}

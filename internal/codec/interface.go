package codec

import (
	"reflect"
	"unsafe"

	"github.com/mpigo/mpigo/internal/lazymap"
)

// An interface is a tag for its dynamic type, and then its value.
//
// A box is the memory in which an interface keeps a value. If that value has
// interfaces of its own, boxes can nest and be shared without any pointer in
// sight, so the box is written as an object with a pending target. In the key
// of a map it is not, since a key must be complete to be hashed.
const (
	typeNil = iota
	typeNew // its descriptor and its shape follow
	typeOld // plus the number of a type
)

// A typeUse is a dynamic type that the encoder has met.
type typeUse struct {
	*dynamicType
	id int // or -1, until the message has defined it
}

func (e *encoder) use(t reflect.Type) *typeUse {
	use := e.types[t]
	if use == nil {
		use = &typeUse{dynamicTypes.byType(t), -1}
		lazymap.Put(&e.types, t, use)
	}
	return use
}

func (e *encoder) dynamicType(use *typeUse) {
	if use.id >= 0 {
		e.int(typeOld + use.id)
		return
	}
	use.id = e.typeCount
	e.typeCount++
	e.int(typeNew)
	e.string(use.descriptor)
	e.uint64(use.Shape())
}

func (d *decoder) dynamicType() *dynamicType {
	switch tag := d.index(typeOld + len(d.types)); tag {
	case typeNil:
		return nil
	case typeNew:
		t := dynamicTypes.byDescriptor(d.string(), true)
		must(t.err)
		valid(t.plan.kind != kindInterface)
		if d.uint64() != t.Shape() {
			failf("the sender's %v has other fields or kinds", t.plan.typ)
		}
		d.types = append(d.types, t)
		return t
	default:
		return d.types[tag-typeOld]
	}
}

// boxOf returns the word of an interface variable that points to its box. A
// value with an interface in it is too large to be kept in that word itself.
func boxOf(variable unsafe.Pointer) *unsafe.Pointer { return &(*[2]unsafe.Pointer)(variable)[1] }

// copyOf returns the address of a copy of v. A box may be in read-only memory,
// where a marshaller with a pointer receiver must not be called.
func copyOf(v reflect.Value) unsafe.Pointer {
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer.UnsafePointer()
}

func (e *encoder) scanInterface(p *plan, at unsafe.Pointer) {
	v := p.value(at).Elem()
	if !v.IsValid() {
		return
	}
	switch held, depth := e.use(v.Type()).plan, e.keyDepth; {
	case held.hasInterfaces && depth == 0:
		e.visitObject(target{span: span{held, *boxOf(at), 1}})
	case held.hasReferences:
		e.keyDepth = depth.enter(held)
		e.scanValues(held, copyOf(v), 1)
		e.keyDepth = depth
	}
}

func (e *encoder) interfaceValue(p *plan, at unsafe.Pointer) {
	v := p.value(at).Elem()
	if !v.IsValid() {
		e.int(typeNil)
		return
	}
	use := e.use(v.Type())
	e.dynamicType(use)
	switch held, depth := use.plan, e.keyDepth; {
	case !held.hasInterfaces || depth > 0:
		e.keyDepth = depth.enter(held)
		e.values(held, copyOf(v), 1)
		e.keyDepth = depth
	case e.object(target{span: span{held, *boxOf(at), 1}}):
		e.follow(target{span: span{held, copyOf(v), 1}})
	}
}

func (d *decoder) interfaceValue(p *plan, at unsafe.Pointer) {
	t := d.dynamicType()
	if t == nil {
		return
	}
	held, depth := t.plan, d.keyDepth
	if held.hasInterfaces && depth == 0 {
		box := d.box(held)
		if !p.assignAddress(at, t, box) {
			p.value(at).Set(t.zero())
			*boxOf(at) = box
		}
		return
	}
	d.keyDepth = depth.enter(held)
	value := d.newSpan(held, 1).at
	d.values(held, value, 1)
	d.keyDepth = depth
	if !p.assignAddress(at, t, value) {
		p.value(at).Set(held.value(value))
	}
}

func (d *decoder) box(held *plan) unsafe.Pointer {
	tag := d.objectTag()
	if tag == objectNew {
		t := target{span: span{held, d.newSpan(held, 1).at, 1}}
		d.objects = append(d.objects, t)
		d.follow(t)
		return t.at
	}
	valid(tag != objectNil && d.objects[tag-objectOld].plan == held)
	return d.objects[tag-objectOld].at
}

// assignAddress deals with a value that lacks the methods of the receiver's
// interface p, which may have more than the sender's. If it was registered by
// pointer, and the pointer has them, the variable gets the address, as from gob.
// It reports false if the value itself can be assigned.
func (p *plan) assignAddress(variable unsafe.Pointer, t *dynamicType, address unsafe.Pointer) bool {
	held := t.plan.typ
	if held.Implements(p.typ) {
		return false
	}
	if t.registered != reflect.PointerTo(held) || !t.registered.Implements(p.typ) {
		failf("%v does not implement %v", held, p.typ)
	}
	p.value(variable).Set(reflect.NewAt(held, address))
	return true
}

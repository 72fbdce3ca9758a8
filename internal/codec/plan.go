package codec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"
)

// A kind is a way of encoding.
type kind uint8

const (
	kindRefused kind = iota
	kindBool
	kindBits // a byte, float or complex number
	kindInt
	kindUint
	kindString
	kindEmpty // a struct without fields, or an array without elements
	kindArray
	kindStruct
	kindMarshalled
	kindTime
	kindLocation
	kindPointer
	kindSlice
	kindMap
	kindInterface
)

// A plan is the compiled form of a type. It never changes once planFor has returned.
type plan struct {
	typ       reflect.Type
	sliceType reflect.Type // []typ, through which several are allocated
	kind      kind
	size      int // in memory
	minBytes  int // in a message; at least 1

	// A value is count adjacent values of base, which is not of kindArray.
	base  *plan
	count int

	// These describe the value's own memory, not the targets of its references.
	height        int // how deeply structs nest
	hasReferences bool
	hasInterfaces bool

	key, elem  *plan
	unnamed    *plan   // of a map: map[key]elem
	fields     []field // by name
	marshaller *marshaller
	err        error // why it is of kindRefused
}

type field struct {
	*plan
	name     string
	offset   int
	omitZero bool // its marshaller is not called on the zero value
}

// element returns the address of the i'th of adjacent values.
func (p *plan) element(first unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(first, i*p.size)
}

// value returns the variable at an address.
func (p *plan) value(at unsafe.Pointer) reflect.Value { return reflect.NewAt(p.typ, at).Elem() }

// variable returns a new variable and its address.
func (p *plan) variable() (reflect.Value, unsafe.Pointer) {
	pointer := reflect.New(p.typ)
	return pointer.Elem(), pointer.UnsafePointer()
}

// interchangeable reports whether one variable can be of both types: Go converts
// pointers between them, and they are encoded alike.
func interchangeable(a, b *plan) bool {
	return a == b || a.kind == b.kind && a.kind != kindMarshalled &&
		reflect.PointerTo(a.typ).ConvertibleTo(reflect.PointerTo(b.typ))
}

// A compiler makes one plan for each type.
type compiler struct {
	mu    sync.Mutex
	plans map[reflect.Type]*plan
	// unlinked holds references that lack the plans of their targets. A target may
	// contain a type that is still being compiled, so it has to wait.
	unlinked []*plan
}

var compiled = compiler{plans: make(map[reflect.Type]*plan)}

func planFor(t reflect.Type) *plan {
	c := &compiled
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.compile(t)
	for len(c.unlinked) > 0 {
		reference := pop(&c.unlinked)
		reference.elem = c.compile(reference.typ.Elem())
		if elem := reference.elem; reference.kind == kindSlice && elem.kind == kindMarshalled && elem.typ.Kind() == reflect.Uint8 {
			reference.elem = c.compile(reflect.TypeFor[byte]()) // as in gob, which calls no marshaller for these
		}
		if reference.kind == kindMap {
			reference.key = c.compile(reference.typ.Key())
			reference.unnamed = c.compile(reflect.MapOf(reference.key.typ, reference.elem.typ))
		}
	}
	return p
}

func (c *compiler) compile(t reflect.Type) *plan {
	if p := c.plans[t]; p != nil {
		return p
	}
	p := &plan{typ: t, sliceType: reflect.SliceOf(t), size: int(t.Size()), minBytes: 1, count: 1}
	p.base, c.plans[t] = p, p
	switch {
	case t == reflect.TypeFor[time.Time]():
		p.kind, p.err = kindTime, errTimeLayout
	case t.Kind() == reflect.Pointer && t.Elem() == reflect.TypeFor[time.Location]():
		p.kind, p.err = kindLocation, errTimeLayout
	default:
		p.kind = kindMarshalled
		p.marshaller, p.err = marshallerOf(t)
		if p.marshaller == nil && p.err == nil {
			c.compileByKind(p)
		}
	}
	if p.err != nil {
		p.kind = kindRefused
	}
	return p
}

func (c *compiler) compileByKind(p *plan) {
	switch p.typ.Kind() {
	case reflect.Bool:
		p.kind = kindBool
	case reflect.Int8, reflect.Uint8, reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		p.kind, p.minBytes = kindBits, p.size
	case reflect.Int, reflect.Int16, reflect.Int32, reflect.Int64:
		p.kind = kindInt
	case reflect.Uint, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		p.kind = kindUint
	case reflect.String:
		p.kind = kindString
	case reflect.Array:
		c.compileArray(p)
	case reflect.Struct:
		c.compileStruct(p)
	case reflect.Pointer:
		c.compileReference(p, kindPointer)
	case reflect.Slice:
		c.compileReference(p, kindSlice)
	case reflect.Map:
		c.compileReference(p, kindMap)
	case reflect.Interface:
		p.kind, p.hasReferences, p.hasInterfaces = kindInterface, true, true
	default:
		p.err = fmt.Errorf("a %v cannot be copied", p.typ.Kind())
	}
}

func (c *compiler) compileReference(p *plan, k kind) {
	p.kind, p.hasReferences = k, true
	c.unlinked = append(c.unlinked, p)
}

func (c *compiler) compileArray(p *plan) {
	elem, n := c.compile(p.typ.Elem()), p.typ.Len()
	p.kind, p.elem = kindEmpty, elem
	if n > 0 {
		p.kind, p.base, p.count, p.minBytes = kindArray, elem.base, n*elem.count, n*elem.minBytes
		p.height, p.hasReferences, p.hasInterfaces = elem.height, elem.hasReferences, elem.hasInterfaces
	}
}

func (c *compiler) compileStruct(p *plan) {
	minBytes := 0
	for f := range p.typ.Fields() {
		if f.Name == "_" {
			continue
		}
		if !f.IsExported() && !wrapsMarshaller(p.typ) {
			p.err = fmt.Errorf("field %s of %v is unexported", f.Name, p.typ)
			return
		}
		part := c.compile(f.Type)
		omitZero := part.kind == kindMarshalled && f.Type.Implements(part.marshaller.encoder)
		p.fields = append(p.fields, field{part, f.Name, int(f.Offset), omitZero})
		minBytes += part.minBytes
		p.height = max(p.height, part.height+1)
		p.hasReferences = p.hasReferences || part.hasReferences
		p.hasInterfaces = p.hasInterfaces || part.hasInterfaces
	}
	slices.SortFunc(p.fields, func(a, b field) int { return cmp.Compare(a.name, b.name) })
	p.kind = kindEmpty
	if len(p.fields) > 0 {
		p.kind, p.minBytes = kindStruct, minBytes
	}
}

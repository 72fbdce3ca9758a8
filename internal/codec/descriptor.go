package codec

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A descriptor names a type to another process. Its first byte is one of these.
// The descriptors of parts are written as strings.
const (
	descriptorBuiltin    = iota // an index in builtins
	descriptorRegistered        // the name under which gob has the type
	descriptorPointee           // the name under which gob has a pointer to it
	descriptorPointer           // the element
	descriptorSlice             // the element
	descriptorArray             // the length and the element
	descriptorMap               // the key and the element
	descriptorStruct            // the name, tag and type of each field
)

// builtins are the types without parts that need no registration.
var builtins = []reflect.Type{
	reflect.TypeFor[bool](), reflect.TypeFor[string](), reflect.TypeFor[uintptr](),
	reflect.TypeFor[int](), reflect.TypeFor[int8](), reflect.TypeFor[int16](), reflect.TypeFor[int32](), reflect.TypeFor[int64](),
	reflect.TypeFor[uint](), reflect.TypeFor[uint8](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64](),
	reflect.TypeFor[float32](), reflect.TypeFor[float64](), reflect.TypeFor[complex64](), reflect.TypeFor[complex128](),
	reflect.TypeFor[any](), reflect.TypeFor[error](), reflect.TypeFor[time.Time](), reflect.TypeFor[time.Location](),
}

// The runtime never frees a type, so a process makes only so many for its peers.
// Each costs the length of its descriptor, and typeCost.
const (
	maxDescriptor = 4 << 10
	typeCost      = 256
	typeBudget    = 4 << 20
)

var errTooManyTypes = errors.New("peers have sent too many unnamed types in interfaces")

// A dynamicType is a type that an interface can hold, or a part of one.
type dynamicType struct {
	*Codec
	descriptor string
	registered reflect.Type         // what gob has for it, or nil
	zero       func() reflect.Value // made on first use, as it may be large
}

// A catalog caches dynamic types. It remembers no failure, since a type can be
// registered at any time.
type catalog struct {
	types       sync.Map // *dynamicType by reflect.Type
	descriptors sync.Map // *dynamicType by descriptor
	spent       atomic.Int64
}

var dynamicTypes catalog

// byType returns a type that is to be sent. It resolves the descriptor as any
// receiver will, so that the outcome does not depend on where that runs.
func (c *catalog) byType(t reflect.Type) *dynamicType {
	if known, found := c.types.Load(t); found {
		return known.(*dynamicType)
	}
	must(For(t).err)
	descriptor, _, err := describe(t)
	must(err)
	dynamic := c.byDescriptor(descriptor, false)
	if dynamic.plan.typ != t {
		must(errUnregistered(t))
	}
	c.types.Store(t, dynamic)
	return dynamic
}

func errUnregistered(t reflect.Type) error {
	return fmt.Errorf("an interface holds the unregistered type %v; call gob.Register for it in every process", t)
}

// describe returns the descriptor of t, and whether it needs gob's registry. A
// type whose parts need that goes by its own name if it has one: the receiver
// may have registered []T and not T.
func describe(t reflect.Type) (descriptor string, needsRegistry bool, err error) {
	if i := slices.Index(builtins, t); i >= 0 {
		return string([]byte{descriptorBuiltin, byte(i)}), false, nil
	}
	descriptor, needsRegistry, err = describeParts(t)
	if err == nil && !needsRegistry {
		return descriptor, false, nil
	}
	name := registeredName(t)
	switch registered := registeredType(name); {
	case registered == t:
		return string(rune(descriptorRegistered)) + name, true, nil
	case registered != nil && pointee(registered) == t:
		return string(rune(descriptorPointee)) + name, true, nil
	}
	return descriptor, true, err
}

func describeParts(t reflect.Type) (descriptor string, needsRegistry bool, err error) {
	var w writer
	part := func(inner reflect.Type) {
		if err != nil {
			return
		}
		var needs bool
		descriptor, needs, err = describe(inner)
		if err != nil && inner.Kind() == reflect.Interface { // no value has that type, to give to gob.Register
			err = errUnregistered(t)
		}
		needsRegistry = needsRegistry || needs
		w.string(descriptor)
	}
	switch kind := t.Kind(); {
	case t.Name() != "" || kind == reflect.Interface:
		return "", true, errUnregistered(t)
	case kind == reflect.Pointer:
		w.int(descriptorPointer)
		part(t.Elem())
	case kind == reflect.Slice:
		w.int(descriptorSlice)
		part(t.Elem())
	case kind == reflect.Array:
		w.int(descriptorArray)
		w.int(t.Len())
		part(t.Elem())
	case kind == reflect.Map:
		w.int(descriptorMap)
		part(t.Key())
		part(t.Elem())
	default:
		w.int(descriptorStruct)
		for f := range t.Fields() {
			if f.Anonymous || !f.IsExported() { // which reflect cannot always make
				return "", true, errUnregistered(t)
			}
			w.string(f.Name)
			w.string(string(f.Tag))
			part(f.Type)
		}
	}
	if len(w.out) > maxDescriptor {
		err = errUnregistered(t)
	}
	return string(w.out), needsRegistry, err
}

// byDescriptor returns the type that a descriptor names.
func (c *catalog) byDescriptor(descriptor string, fromPeer bool) *dynamicType {
	if known, found := c.descriptors.Load(descriptor); found {
		return known.(*dynamicType)
	}
	valid(len(descriptor) > 0 && len(descriptor) <= maxDescriptor)
	dynamic := &dynamicType{descriptor: descriptor}
	var t reflect.Type
	switch tag, rest := descriptor[0], descriptor[1:]; tag {
	case descriptorBuiltin:
		valid(len(rest) == 1 && int(rest[0]) < len(builtins))
		t = builtins[rest[0]]
	case descriptorRegistered, descriptorPointee:
		t = registeredType(rest)
		if t == nil {
			failf("an interface holds the unregistered type %.200q; call gob.Register for it in every process", rest)
		}
		dynamic.registered = t
		if tag == descriptorPointee {
			t = pointee(t)
		}
	default:
		if fromPeer && c.spent.Load() >= typeBudget {
			must(errTooManyTypes)
		}
		t = c.compose(tag, &reader{in: []byte(rest)}, fromPeer)
		if fromPeer {
			c.spent.Add(int64(typeCost + len(descriptor)))
		}
	}
	dynamic.Codec = For(t)
	dynamic.zero = sync.OnceValue(func() reflect.Value { return reflect.Zero(t) })
	c.descriptors.Store(descriptor, dynamic)
	return dynamic
}

// compose makes an unnamed type. It reads all of the descriptor first, so that
// no type is made for one that is refused.
func (c *catalog) compose(tag byte, r *reader, fromPeer bool) reflect.Type {
	part := func() *plan { return c.byDescriptor(r.string(), fromPeer).plan }
	last := func() *plan {
		p := part()
		valid(r.left() == 0)
		return p
	}
	switch tag {
	case descriptorPointer:
		return reflect.PointerTo(last().typ)
	case descriptorSlice:
		return reflect.SliceOf(last().typ)
	case descriptorArray:
		n, elem := r.int(), last()
		if n > math.MaxInt32/max(elem.size, elem.minBytes) {
			failf("an interface holds the type [%d]%v, which is too large", n, elem.typ)
		}
		return reflect.ArrayOf(n, elem.typ)
	case descriptorMap:
		return reflect.MapOf(part().typ, last().typ)
	default:
		valid(tag == descriptorStruct)
		var fields []reflect.StructField
		for r.left() > 0 {
			fields = append(fields, reflect.StructField{Name: r.string(), Tag: reflect.StructTag(r.string()), Type: part().typ})
			valid(fields[len(fields)-1].Name != "_") // it would take memory and no bytes
		}
		return reflect.StructOf(fields)
	}
}

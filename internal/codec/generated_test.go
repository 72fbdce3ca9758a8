package codec

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func typesOf(values ...any) (types []reflect.Type) {
	for _, v := range values {
		types = append(types, reflect.TypeOf(v))
	}
	return types
}

var (
	scalars = typesOf(false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		uintptr(0), float32(0), 0.0, complex64(0), 0i, celsius(0))
	keyTypes = append(typesOf(sealed{}, time.Time{}, [2]int16{}, struct{ K, L string }{}), scalars...)
	declared = append(typesOf(node{}, tree{}, cons{}, set{}, words{}, sealed{}, time.Time{}, time.UTC), reflect.TypeFor[any]())
)

// A generator draws types and values. It reuses the types and the memory that it
// has made, or little would be shared.
type generator struct {
	t         *rapid.T
	types     []reflect.Type
	variables []reflect.Value
	inKey     bool
	hasNaN    bool
}

func (g *generator) upTo(n int) int { return rapid.IntRange(0, n).Draw(g.t, "choice") }

func pick[T any](g *generator, from []T) T { return from[g.upTo(len(from)-1)] }

func (g *generator) typ(depth int) (t reflect.Type) {
	switch choice := (g.upTo(1000) + depth) % 11; {
	case choice < 3 && len(g.types) > 0:
		t = pick(g, g.types)
	case choice == 3 || depth <= 0:
		t = pick(g, pick(g, [][]reflect.Type{declared, scalars}))
	case choice == 4:
		t = reflect.ArrayOf(g.upTo(3), g.typ(depth-1))
	case choice == 5:
		t = reflect.MapOf(pick(g, append(keyTypes, reflect.TypeFor[any]())), g.typ(depth-1))
	case choice == 6:
		t = reflect.SliceOf(g.typ(depth - 1))
	case choice == 7:
		t = reflect.PointerTo(g.typ(depth - 1))
	default:
		t = g.structType(depth)
	}
	g.types = append(g.types, t)
	return t
}

func (g *generator) structType(depth int) reflect.Type {
	var fields []reflect.StructField
	for _, name := range rapid.Permutation([]string{"A", "B", "C", "D", "E"}).Draw(g.t, "names")[g.upTo(5):] {
		t := g.typ(depth - 1)
		if g.upTo(1) == 1 {
			t = pick(g, []func(reflect.Type) reflect.Type{reflect.PointerTo, reflect.SliceOf})(pick(g, g.types))
		}
		fields = append(fields, reflect.StructField{Name: name, Type: t, Tag: pick(g, []reflect.StructTag{"", `k:"v"`})})
	}
	return reflect.StructOf(fields)
}

// twin returns a type of the same shape as t.
func (g *generator) twin(t reflect.Type) reflect.Type {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[int64]():
		return pick(g, typesOf(int64(0), time.Second, 0))
	case t.Name() != "" || kind == reflect.Interface:
		return t
	case kind == reflect.Array:
		return reflect.ArrayOf(t.Len(), g.twin(t.Elem()))
	case kind == reflect.Map:
		return reflect.MapOf(t.Key(), g.twin(t.Elem()))
	case kind == reflect.Slice:
		return reflect.SliceOf(g.twin(t.Elem()))
	case kind == reflect.Pointer:
		return reflect.PointerTo(g.twin(t.Elem()))
	}
	fields := rapid.Permutation(slices.Collect(t.Fields())).Draw(g.t, "order")
	for i := range fields {
		fields[i].Type = g.twin(fields[i].Type)
	}
	return reflect.StructOf(fields)
}

// existing returns some variable that was filled before and that suits, or nothing.
func (g *generator) existing(suits func(reflect.Type) bool) (reflect.Value, bool) {
	candidates := slices.DeleteFunc(slices.Clone(g.variables), func(v reflect.Value) bool { return !suits(v.Type()) })
	if len(candidates) == 0 || g.upTo(2) == 2 {
		return reflect.Value{}, false
	}
	return pick(g, candidates), true
}

func (g *generator) value(t reflect.Type, depth int) reflect.Value {
	v := reflect.New(t).Elem()
	g.fill(v, depth)
	return v
}

func (g *generator) fill(v reflect.Value, depth int) {
	g.variables = append(g.variables, v)
	switch pointer := v.Addr().Interface().(type) {
	case *string:
		*pointer = rapid.StringN(0, 3, -1).Draw(g.t, "string")
	case *bool:
		*pointer = g.upTo(1) == 1
	case *words:
		pointer.list = pick(g, [][]string{nil, {"a", "b"}})
	case *sealed:
		pointer.text = pick(g, []string{"", "sealed"})
	case **time.Location:
		*pointer = pick(g, append(locations(g.t), nil))
	case *time.Time:
		*pointer = pick(g, []time.Time{{}, time.Now(), time.Unix(rapid.Int64().Draw(g.t, "unix"), 5).In(pick(g, locations(g.t)))})
	default:
		g.fillByKind(v, depth)
	}
}

func (g *generator) fillByKind(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case kind <= reflect.Complex128:
		g.fillNumber(v)
	case kind == reflect.Array:
		for i := range v.Len() {
			g.fill(v.Index(i), depth)
		}
	case kind == reflect.Struct:
		for _, f := range v.Fields() {
			g.fill(f, depth)
		}
	case depth > 0 && g.upTo(7) < 7:
		g.fillReference(v, depth-1)
	}
}

func (g *generator) fillNumber(v reflect.Value) {
	const signallingNaN32, signallingNaN64 = 0x7f800001, 0x7ff0000000000001
	for {
		word := pick(g, []uint64{0, 1 << 31, 1 << 63, signallingNaN32, signallingNaN64, math.MaxUint64, rapid.Uint64().Draw(g.t, "bits")})
		copy(slice[byte](v.Addr().UnsafePointer(), int(v.Type().Size())), bitsOf(reflect.ValueOf([2]uint64{word, word})))
		if isNaN := !v.Equal(reflect.ValueOf(v.Interface())); !isNaN || !g.inKey {
			g.hasNaN = g.hasNaN || isNaN
			return
		}
	}
}

func (g *generator) fillReference(v reflect.Value, depth int) {
	t := v.Type()
	switch t.Kind() {
	case reflect.Pointer:
		to, found := g.existing(func(other reflect.Type) bool { return other == t.Elem() })
		if !found {
			to = g.value(t.Elem(), depth)
		}
		v.Set(to.Addr())
	case reflect.Slice:
		g.fillSlice(v, depth)
	case reflect.Map:
		g.fillMap(v, depth)
	case reflect.Interface:
		if g.inKey {
			v.Set(g.value(pick(g, keyTypes), 0))
		} else if held, found := g.existing(func(reflect.Type) bool { return true }); found {
			v.Set(pick(g, []reflect.Value{held, held.Addr()}))
		} else {
			v.Set(g.value(g.typ(1), depth))
		}
	default:
	}
}

func (g *generator) fillSlice(v reflect.Value, depth int) {
	whole, found := g.existing(func(t reflect.Type) bool {
		return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem() == v.Type().Elem()
	})
	if found {
		from := g.upTo(whole.Len())
		v.Set(whole.Slice(from, whole.Len()-g.upTo(whole.Len()-from)))
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), 4-g.upTo(4), 5))
	for i := range v.Len() {
		g.fill(v.Index(i), depth)
	}
}

func (g *generator) fillMap(v reflect.Value, depth int) {
	if other, found := g.existing(func(t reflect.Type) bool { return t == v.Type() }); found && !other.IsNil() {
		v.Set(other)
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for range g.upTo(3) {
		g.inKey = true
		key := g.value(v.Type().Key(), 1)
		g.inKey = false
		v.SetMapIndex(key, g.value(v.Type().Elem(), depth))
	}
}

// through returns what a receiver with the type to makes of a value.
func through(t *rapid.T, v reflect.Value, to reflect.Type) reflect.Value {
	sender, receiver, got := For(v.Type()), For(to), reflect.New(to)
	require.Equal(t, sender.Shape(), receiver.Shape())
	message, err := sender.Encode(v.Addr())
	require.NoError(t, err)
	require.NoError(t, receiver.Decode(message, got))
	clear(message)
	return got.Elem()
}

// drawPointer returns a pointer to a struct, whose parts may point back into it.
func (g *generator) drawPointer() reflect.Value {
	v := g.value(g.structType(3), 3)
	pointer := reflect.New(v.Addr().Type()).Elem()
	pointer.Set(v.Addr())
	return pointer
}

func TestGeneratedValuesArriveExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := &generator{t: t}
		sent := g.drawPointer()
		got := through(t, sent, sent.Type())
		compare(t, sent, got, true)
		require.True(t, g.hasNaN || reflect.DeepEqual(sent.Interface(), got.Interface()))
	})
}

func TestGeneratedValuesArriveInTypesOfTheSameShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := &generator{t: t}
		sent := g.drawPointer()
		compare(t, sent, through(t, sent, g.twin(sent.Type())), false)
	})
}

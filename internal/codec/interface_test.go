package codec

import (
	"encoding/gob"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestDynamicTypesArriveExactly(t *testing.T) {
	exact(t, []any{
		1, new(1), new(new(1)), (*int)(nil), [3]int{1, 2, 3}, (*[1 << 20]int)(nil), []error{nil}, struct{}{},
		map[string]any{"a": []any{uint8(1)}}, struct {
			A int `json:"a"`
		}{1},
		node{}, &node{}, tree{}, &tree{}, []*node{}, map[celsius]set{1: nil}, time.Now(), &time.Time{}, time.UTC,
	})
}

// Each kind takes another path through gob's decoder.
func TestRegisteredTypesOfEveryKindAreFound(t *testing.T) {
	type (
		flag    bool
		text    string
		octets  []byte
		array   [2]fragile
		target  struct{ N int }
		pointer *target
		element struct{ N int }
		long    int
	)
	gob.RegisterName(strings.Repeat("long", 100), long(0))
	values := []any{flag(true), text("a"), octets{1}, (*array)(nil), pointer(&target{1}), []element{{1}}, (*failing)(nil), fragile{new(byte(1))}}
	for _, v := range values {
		gob.Register(v)
	}
	for _, v := range append(values, long(1), []fragile{}, target{2}) {
		descriptor, _, err := describe(reflect.TypeOf(v))
		require.NoError(t, err)
		require.Equal(t, reflect.TypeOf(v), new(catalog).byDescriptor(descriptor, true).plan.typ, "in a process that has never sent it")
		exact(t, v)
	}
}

func TestUnregisteredTypesAreRefused(t *testing.T) {
	type stranger struct{ N int }
	for _, v := range []any{stranger{}, &stranger{}, []stranger(nil), map[int]*stranger{}, time.Second, struct{ time.Time }{}} {
		refused(t, v, "unregistered", "gob.Register")
	}
}

func TestARefusalNamesATypeThatCanBeRegistered(t *testing.T) {
	type shape interface{ Area() float64 }
	refused[any](t, []shape{}, "type []codec.shape;")
	refused[any](t, map[string][]shape{}, "type []codec.shape;")
}

// lateTypes makes a new type for each run of a test, as gob forgets none.
var lateTypes int

func TestATypeMayBeRegisteredAfterAFailure(t *testing.T) {
	type stranger struct{ N int }
	lateTypes++
	v, name := reflect.Zero(reflect.ArrayOf(lateTypes, reflect.TypeFor[stranger]())).Interface(), fmt.Sprint("late", lateTypes)
	refused(t, v, "gob.Register")
	_, err := decode[any](holding(string(rune(descriptorRegistered))+name, 0))
	require.ErrorContains(t, err, "gob.Register")
	gob.RegisterName(name, v)
	exact(t, v)
}

type named struct{ Name string }

func (n *named) String() string { return n.Name }

func TestTheReceiversInterfaceMayHaveMoreMethods(t *testing.T) {
	gob.Register(&named{})
	require.Equal(t, []fmt.Stringer{sealed{"a"}, &named{"b"}}, received[[]fmt.Stringer](t, []any{sealed{"a"}, named{"b"}}))
	_, err := decode[fmt.Stringer](encoded[any](t, node{}))
	require.ErrorContains(t, err, "does not implement")
}

func TestARegisteredTypeMustHaveTheSendersShape(t *testing.T) {
	descriptor, _, err := describe(reflect.TypeFor[celsius]())
	require.NoError(t, err)
	_, err = decode[any](append(holding(descriptor, For(reflect.TypeFor[int32]()).Shape()), 0, 0, 0, 0))
	require.ErrorContains(t, err, "other fields or kinds")
}

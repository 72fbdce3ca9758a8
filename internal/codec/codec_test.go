package codec

import (
	"math"
	"reflect"
	"runtime/debug"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func TestNilsAndZerosAreKeptApart(t *testing.T) {
	type fields struct {
		Pointer **int
		Slice   []string
		Map     set
		Empty   *struct{}
		Any     any
	}
	exact(t, fields{})
	exact(t, fields{new(*int), []string{}, set{}, &struct{}{}, (*int)(nil)})
	exact(t, fields{new(new(0)), []string{""}, set{"": false}, nil, []any(nil)})
	exact[*node](t, nil)
	exact[any](t, nil)
	exact(t, []*node{nil, {}})
	exact(t, make([]struct{}, 1000))
	exact(t, [][0]string{{}, {}})
}

func TestNaNKeysKeepTheirBits(t *testing.T) {
	const signalling, quiet = 0x7f800001, 0xffc00002
	got := make(map[uint32]string)
	for key, name := range received[map[float32]string](t, map[float32]string{
		math.Float32frombits(signalling): "signalling", math.Float32frombits(quiet): "quiet",
	}) {
		got[math.Float32bits(key)] = name
	}
	require.Equal(t, map[uint32]string{signalling: "signalling", quiet: "quiet"}, got)
}

func TestBlankFieldsAreSkipped(t *testing.T) {
	type padded struct {
		_    [0]func()
		Name string
		_    int
	}
	require.Equal(t, "a", received[struct{ Name string }](t, padded{Name: "a"}).Name)
	exact(t, []struct{ _ [8]int }{{}, {}})
}

func TestRefusalsNameTheField(t *testing.T) {
	type inner struct{ Public, private string }
	refused(t, struct{ Outer map[int][]inner }{}, "field Outer", "private", "unexported")
	refused(t, struct{ F func() }{}, "field F", "func")
	refused(t, struct{ C [0]chan int }{}, "field C", "chan")
	refused(t, struct{ P unsafe.Pointer }{}, "field P", "unsafe.Pointer")
	refused(t, []any{inner{"a", "b"}}, "private")
	refused(t, []any{func() {}}, "func")
	refused(t, struct{ L time.Location }{}, "field L", "unexported")
}

func TestOtherShapesDiffer(t *testing.T) {
	seen := make(map[uint64]reflect.Type)
	for _, typ := range typesOf("", 0, uint(0), int32(0), uint8(0), int8(0), 0.0, new(0), new(new(0)), []int{}, [1]int{}, [2]int{},
		[0]int{}, [0]string{}, struct{}{}, map[int]string{}, map[string]int{}, struct{ A int }{}, struct{ B int }{},
		struct{ A, B int }{}, struct{ A struct{ B int } }{}, node{}, words{}, sealed{}, time.Time{}, time.UTC,
	) {
		shape := For(typ).Shape()
		require.Nil(t, seen[shape], "has the shape of %v", typ)
		seen[shape] = typ
	}
}

// Each web leads to all the others, so the paths between them grow as a factorial.
type web[T any] struct {
	A *web[[1]int]
	B *web[[2]int]
	C *web[[3]int]
	D *web[[4]int]
	E *web[[5]int]
	F *web[[6]int]
	G *web[[7]int]
	H *web[[8]int]

	Own T
}

func TestAShapeCostsLittleHoweverTypesAreLinked(t *testing.T) {
	require.Less(t, allocated(func() { For(reflect.TypeFor[web[string]]()).Shape() }), uint64(1<<20))
	exact(t, web[string]{H: &web[[8]int]{A: &web[[1]int]{}}})
}

type (
	chain struct{ Next *chain }
	tick  struct{ Next *tock }
	tock  struct{ Next *tick }
)

func TestOneRecursiveTypeMatchesSeveralOfItsShape(t *testing.T) {
	require.Equal(t, tick{&tock{&tick{}}}, received[tick](t, chain{&chain{&chain{}}}))
}

func TestShapesDifferAtAnyDepth(t *testing.T) {
	type fork[A, B any] struct {
		Left  [][][][]*A
		Right [][][][]*B
	}
	seen := make(map[uint64]bool)
	for _, typ := range typesOf(fork[int, string]{}, fork[string, int]{}, fork[int, int]{}, fork[[]int, int]{}, fork[int, []int]{},
		fork[chain, node]{}, fork[node, chain]{}, chain{}, &chain{}, struct{ Next **chain }{},
	) {
		require.False(t, seen[For(typ).Shape()], "%v", typ)
		seen[For(typ).Shape()] = true
	}
}

func TestDeepValuesNeedNoStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	const depth = 200_000
	type nest map[int]nest
	var (
		list   *node
		boxes  any
		slices tree
		maps   nest
	)
	for range depth {
		list, boxes, slices, maps = &node{Left: list}, cons{nil, boxes}, tree{Kids: []tree{slices}}, nest{0: maps}
	}
	var counts [4]int
	for v := received[*node](t, list); v != nil; v = v.Left {
		counts[0]++
	}
	for v := received[any](t, boxes); v != nil; v = v.(cons).Tail {
		counts[1]++
	}
	for v := received[tree](t, slices); v.Kids != nil; v = v.Kids[0] {
		counts[2]++
	}
	for v := received[nest](t, maps); v != nil; v = v[0] {
		counts[3]++
	}
	require.Equal(t, [4]int{depth, depth, depth, depth}, counts)
}

func TestKeysMayNestUpToALimit(t *testing.T) {
	nested := func(depth int) (key any) {
		for range depth {
			key = cons{1, key}
		}
		return key
	}
	require.True(t, received[map[any]bool](t, map[any]bool{nested(1000): true})[nested(1000)])
	refused(t, map[any]bool{nested(maxKeyDepth): true}, "nested")
}

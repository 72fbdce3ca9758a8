package codec

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// forged returns a message of numbers and strings.
func forged(parts ...any) []byte {
	var w writer
	for _, part := range parts {
		switch part := part.(type) {
		case int:
			w.int(part)
		case string:
			w.string(part)
		case []byte:
			w.string(string(part))
		}
	}
	return w.out
}

// holding returns the start of an interface.
func holding(descriptor string, shape uint64) []byte {
	w := writer{forged(typeNew, descriptor)}
	w.uint64(shape)
	return w.out
}

func descriptorOf[T any](t *testing.T) string {
	descriptor, _, err := describe(reflect.TypeFor[T]())
	require.NoError(t, err)
	return descriptor
}

// rejected wants the decoder's own error for a message, and little memory spent on it.
func rejected[T any](t *testing.T, message []byte, word string) {
	t.Helper()
	var err error
	spent := allocated(func() { _, err = decode[T](message) })
	require.ErrorContains(t, err, word)
	require.NotErrorAs(t, err, new(runtime.Error))
	require.Less(t, spent, uint64(1<<20+200*len(message)))
}

func TestLengthsAreCheckedBeforeAllocating(t *testing.T) {
	for _, n := range []int{1 << 24, math.MaxInt - 1} {
		rejected[string](t, forged(n), "short")
		rejected[sealed](t, forged(n), "short")
		rejected[[]int](t, forged(n, tagUnshared), "short")
		rejected[[]struct{}](t, forged(n, tagUnshared), "short")
		rejected[[][0]int](t, forged(n, tagUnshared), "short")
		rejected[[][1000]struct{ _ int }](t, forged(n, tagUnshared), "short")
		rejected[map[struct{}]struct{}](t, forged(objectNew, n), "short")
		rejected[*int](t, forged(tagBlock, n), "short")
		rejected[*time.Location](t, forged(locationNew, 0, "", "", n), "corrupt")
		rejected[*time.Location](t, forged(locationNew, 0, "", "", 0, n), "corrupt")
	}
	rejected[*[1 << 24]byte](t, forged(tagUnshared), "short")
}

func TestPendingTargetsCannotClaimTheSameBytes(t *testing.T) {
	const n = 5000
	message := slices.Concat(forged(1+n, tagUnshared), bytes.Repeat(forged(1+n, tagUnshared), n), make([]byte, n))
	rejected[[][]*int](t, message, "short")
}

func TestReferencesStayInsideTheirBlocks(t *testing.T) {
	type pair struct{ A, B []int }
	first := forged(1+2, tagBlock, 2, 0, 0, 7, 7)
	_, err := decode[pair](slices.Concat(first, forged(1+1, tagOldBlock, 1, 0)))
	require.NoError(t, err)
	for _, second := range [][]byte{
		forged(1+2, tagOldBlock, 1, 0), forged(1+1, tagOldBlock, 2, 0), forged(1+1, tagOldBlock, 0, 1, 0, 0), forged(1+1, tagOldBlock+1, 0, 0),
	} {
		rejected[pair](t, slices.Concat(first, second), "corrupt")
	}
	rejected[struct {
		A *int
		B **int
	}](t, forged(tagBlock, 1, 0, 0, 7, tagOldBlock, 0, 0), "corrupt")
}

func TestCopiesForOtherTypesAreBounded(t *testing.T) {
	type ab struct{ A, B string }
	type ba struct{ B, A string }
	var sent struct {
		All      []ab
		Suffixes [][]ab
	}
	sent.All = make([]ab, 1000)
	for i := range sent.All {
		sent.Suffixes = append(sent.Suffixes, sent.All[i:])
	}
	_, err := decode[struct {
		All      []ab
		Suffixes [][]ba
	}](encoded(t, sent))
	require.ErrorContains(t, err, "shares too much")
}

func TestValuesThatGoCannotHaveAreRejected(t *testing.T) {
	rejected[bool](t, forged(2), "corrupt")
	rejected[int16](t, forged(1<<20), "corrupt")
	rejected[uint32](t, forged(1<<40), "corrupt")
	rejected[string](t, forged("a", 0), "corrupt")
	rejected[time.Time](t, forged(int(1e9), 0, locationNil), "corrupt")
	rejected[*time.Location](t, forged(locationNew, 0, "", "", 1, "Z", 0, 0, 1, 0, 1<<2, 0, 0, 0), "corrupt")
	rejected[map[int]int](t, forged(objectNew, 2, 1, 1, 1, 1), "become equal")
	rejected[map[any]int](t, slices.Concat(forged(objectNew, 1), encoded[any](t, []int(nil)), forged(0)), "holds a []int")
	deep := holding(descriptorOf[[1]any](t), For(reflect.TypeFor[[1]any]()).Shape())
	_, err := decode[map[any]int](slices.Concat(forged(objectNew, 1), deep, bytes.Repeat(forged(typeOld), 10*maxKeyDepth)))
	require.ErrorContains(t, err, "nested")
}

func TestTypesFromAPeerAreChecked(t *testing.T) {
	array := func(n int, elem string) string { return string(forged(descriptorArray, n, elem)) }
	number, empty := descriptorOf[int](t), descriptorOf[struct{}](t)
	for descriptor, word := range map[string]string{
		descriptorOf[any](t):              "corrupt",
		"":                                "corrupt",
		array(1<<40, number):              "too large",
		array(1<<20, array(1<<20, empty)): "too large",
		descriptorOf[time.Location](t):    "unexported",
		string(forged(descriptorStruct, "_", "", number)):                  "corrupt",
		string(forged(descriptorStruct, "a", "", number)):                  "unexported",
		string(forged(descriptorMap, descriptorOf[[]int](t), number)):      "invalid key",
		string(forged(descriptorStruct, "A", make([]byte, maxDescriptor))): "corrupt",
	} {
		rejected[any](t, holding(descriptor, 0), word)
	}
	large := For(reflect.TypeFor[[1 << 27]int]()).Shape()
	rejected[any](t, holding(array(1<<27, number), large), "short")
}

func TestPeersCanMakeOnlySoManyTypes(t *testing.T) {
	var c catalog
	resolve := func(n int, fromPeer bool) (err error) {
		defer catch(&err)
		c.byDescriptor(string(forged(descriptorArray, n, descriptorOf[int](t))), fromPeer)
		return nil
	}
	c.spent.Store(typeBudget - 1)
	require.NoError(t, resolve(1, true))
	require.ErrorIs(t, resolve(2, true), errTooManyTypes)
	require.NoError(t, resolve(1, true), "a known type")
	require.NoError(t, resolve(3, false), "one that this process sends")
}

// everything has every kind, and types that cannot share memory.
type everything struct {
	Any      any
	Array    [2][]uint16
	Bits     complex64
	Bools    []bool
	Field    *int
	Keys     map[any]*time.Time
	Location *time.Location
	Nodes    []node
	Other    *struct {
		Left, Right *node
		Value       int64
	}
	Sets     [2]set
	Stringer fmt.Stringer
	Tree     tree
	Words    *words
	Zero     []struct{}
}

func seeds(t testing.TB) [][]byte {
	nodes, numbers, table, box := make([]node, 2), []uint16{1, 2, 3}, set{"a": true}, any(cons{1, "a"})
	nodes[0].Left = &nodes[0]
	return [][]byte{
		encoded(t, everything{}),
		encoded(t, everything{Any: []any{box, box, map[string][2]int8{"a": {}}, struct{ A *celsius }{}}, Stringer: sealed{"s"}}),
		encoded(t, everything{Array: [2][]uint16{numbers[:2], numbers[1:]}, Field: &nodes[1].Value, Nodes: nodes, Sets: [2]set{table, table}}),
		encoded(t, everything{Keys: map[any]*time.Time{box: new(time.Now())}, Location: time.FixedZone("Z", 1)}),
		encoded(t, everything{Bools: []bool{true}, Tree: tree{[]tree{{}}, map[string]*tree{"a": {}}}, Words: &words{}, Zero: make([]struct{}, 2)}),
	}
}

func TestEveryTruncationIsRejected(t *testing.T) {
	for _, message := range seeds(t) {
		for n := range message {
			_, err := decode[everything](message[:n])
			require.Error(t, err)
			require.NotErrorAs(t, err, new(runtime.Error))
		}
	}
}

// FuzzDecode wants an error of the decoder's own, or a sound value: one that can be sent on.
func FuzzDecode(f *testing.F) {
	for _, message := range seeds(f) {
		f.Add(message)
	}
	c := For(reflect.TypeFor[everything]())
	f.Fuzz(func(t *testing.T, message []byte) {
		var v, again everything
		if err := c.Decode(message, reflect.ValueOf(&v)); err != nil {
			require.NotErrorAs(t, err, new(runtime.Error))
			return
		}
		require.NotEmpty(t, time.Unix(0, 0).In(cmp.Or(v.Location, time.UTC)).String())
		message, err := c.Encode(reflect.ValueOf(&v))
		require.NoError(t, err)
		require.NoError(t, c.Decode(message, reflect.ValueOf(&again)))
	})
}

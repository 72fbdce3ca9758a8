package codec

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSharedPartsAreSentOnce(t *testing.T) {
	const levels = 60
	var (
		pointers *node
		boxes    any
		lists    []any
		maps     map[int]any
	)
	for range levels {
		pointers, boxes = &node{0, pointers, pointers}, cons{boxes, boxes}
		lists, maps = []any{lists, lists}, map[int]any{0: maps, 1: maps}
	}
	for _, v := range []any{pointers, boxes, lists, maps} {
		message := encoded(t, v)
		require.Less(t, len(message), 20*levels, "%T", v)
		require.Len(t, encoded(t, received[any](t, v)), len(message), "%T", v)
	}
}

func TestOverlappingSlicesAreScannedOnce(t *testing.T) {
	const n = 2000
	all := make([]*node, n)
	for i := range all {
		all[i] = &node{Value: i}
	}
	var suffixes, prefixes, windows [][]*node
	for i := range n {
		suffixes, prefixes, windows = append(suffixes, all[i:]), append(prefixes, all[:i+1]), append(windows, all[i/2:][:n/2])
	}
	for _, v := range [][][]*node{suffixes, prefixes, windows} {
		var got [][]*node
		require.Less(t, allocated(func() { got = received[[][]*node](t, v) }), uint64(4000*n))
		require.Equal(t, v[n/2], got[n/2])
	}
}

func TestOverlappingSlicesKeepWhatTheirElementsShare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trees := make([]tree, rapid.IntRange(1, 300).Draw(t, "length"))
		window := func() []tree {
			from := rapid.IntRange(0, len(trees)-1).Draw(t, "from")
			return trees[from:rapid.IntRange(from+1, len(trees)).Draw(t, "to")]
		}
		for range 10 {
			window()[0] = tree{window(), map[string]*tree{"": &window()[0]}}
		}
		sent := [][]tree{window(), window(), window()}
		message, err := encode(sent)
		require.NoError(t, err)
		got, err := decode[[][]tree](message)
		require.NoError(t, err)
		compare(t, reflect.ValueOf(sent), reflect.ValueOf(got), true)
	})
}

func TestCyclesAreKept(t *testing.T) {
	type loop *loop
	ring, slice, table, pointer, self := &node{}, []any{nil}, map[string]any{}, new(any), loop(new(loop))
	ring.Left, slice[0], table["self"], *pointer, *self = &node{Left: ring}, slice, table, pointer, self
	exact(t, []any{ring, slice, table, pointer})
	exact(t, self)
}

func TestPointersIntoOtherPartsAreKept(t *testing.T) {
	type graph struct {
		Before, Root *node
		Field        *int
		Nodes, Tail  []node
	}
	nodes := []node{{Value: 1}, {Value: 2}, {Value: 3}}
	nodes[0].Left = &nodes[2]
	got := exact(t, graph{&nodes[1], &nodes[0], &nodes[0].Value, nodes, nodes[1:]})
	require.Same(t, &got.Nodes[0], got.Root)
	require.Same(t, &got.Root.Value, got.Field)

	numbers := []int{0, 1, 2, 3, 4, 5, 6, 7}
	exact(t, []any{numbers[4:7], (*[3]int)(numbers[2:]), numbers[:3], &numbers[7], numbers[3:3]})
	matrix := &[2][3]int{{1, 2, 3}, {4, 5, 6}}
	exact(t, []any{matrix[1][1:], &matrix[0], matrix[:], &matrix[0][0], matrix})
	single := &struct{ Only struct{ Array [2]int } }{}
	exact(t, []any{&single.Only.Array[0], single.Only.Array[:], &single.Only, single})
}

func TestAStructMayBeReachedOnlyThroughItsOwnField(t *testing.T) {
	type item struct {
		Name string
		Link struct{ Owner *item }
	}
	it := &item{Name: "it"}
	it.Link.Owner = it
	got := exact(t, &it.Link)
	require.Same(t, got, &got.Owner.Link)

	pair := &cons{Head: 1}
	pair.Tail = pair
	exact(t, &pair.Tail)
}

func TestPartsOfNoSizeShareNothing(t *testing.T) {
	v := &struct {
		Empty struct{}
		N     int
		None  [0]int
	}{N: 7}
	exact(t, []any{&v.Empty, &v.N, &v.None, v.None[:], v})
}

func TestAPointerIntoAMarshalledValueGetsACopy(t *testing.T) {
	s := &sealed{"text"}
	got := exact(t, []any{&s.text, s, &s.text, s})
	require.Same(t, got[0], got[2])
	require.Same(t, got[1], got[3])
}

func TestPointerKeysLeadToTheCopies(t *testing.T) {
	type ranking struct {
		Index map[any]int
		Nodes []node
	}
	nodes := make([]node, 2)
	got := received[ranking](t, ranking{map[any]int{&nodes[0]: 1, cons{Head: &nodes[1]}: 2}, nodes})
	require.Equal(t, []int{1, 2}, []int{got.Index[&got.Nodes[0]], got.Index[cons{Head: &got.Nodes[1]}]})
}

func TestConvertedReferencesStayShared(t *testing.T) {
	type views struct {
		Count    *int64
		Duration *time.Duration
		Map      map[string]bool
		Set      set
	}
	count, table := new(int64), set{}
	got := received[views](t, views{count, (*time.Duration)(count), table, table})
	*got.Count, got.Map["new"] = 5, true
	require.Equal(t, time.Duration(5), *got.Duration)
	require.True(t, got.Set["new"])
}

func TestTypesThatCannotShareGetCopies(t *testing.T) {
	type ab struct {
		A string
		B *int
	}
	type ba struct {
		B *int
		A string
	}
	type mixed struct {
		First         *ab
		Second, Third *ba
	}
	shared := &ab{"a", new(2)}
	got := received[mixed](t, struct{ First, Second, Third *ab }{shared, shared, shared})
	require.Equal(t, mixed{shared, &ba{new(2), "a"}, &ba{new(2), "a"}}, got)
	require.Same(t, got.Second, got.Third)
	require.Same(t, got.First.B, got.Second.B)
}

func TestCopiesReachEveryKindOfPart(t *testing.T) {
	type narrow struct {
		Array  [2]int
		Empty  struct{ _ int }
		Held   any
		Map    map[int][]int
		Nested *[]int
	}
	type wide struct {
		Array  [2]int64
		Empty  struct{}
		Held   fmt.Stringer
		Map    map[int64][]int64
		Nested *[]int64
	}
	shared := &narrow{Array: [2]int{1, 2}, Held: sealed{"s"}, Map: map[int][]int{3: {4}, 5: {}, 6: nil}, Nested: &[]int{7}}
	got := received[struct {
		A *narrow
		B *wide
	}](t, struct{ A, B *narrow }{shared, shared})
	require.Equal(t, shared, got.A)
	require.Equal(t, &wide{[2]int64{1, 2}, struct{}{}, sealed{"s"}, map[int64][]int64{3: {4}, 5: {}, 6: nil}, &[]int64{7}}, got.B)
}

func TestAppendingOverwritesNoOtherSlice(t *testing.T) {
	all := []byte("abcdef")
	got := exact(t, [][]byte{all[:0], all[:2], all[2:4], all})
	for i := range got {
		got[i] = append(got[i], '!')
	}
	require.Equal(t, "[! ab! cd! abcdef!]", fmt.Sprintf("%s", got))
}

func TestCoverageFindsEveryOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c coverage
		var added [][2]uintptr
		for range 20 {
			start := rapid.UintptrRange(1, 20).Draw(t, "page")*pageSize + rapid.UintptrMax(pageSize).Draw(t, "offset")
			end := start + rapid.UintptrRange(1, 3*pageSize).Draw(t, "size")
			overlaps := slices.ContainsFunc(added, func(other [2]uintptr) bool { return start < other[1] && other[0] < end })
			require.Equal(t, overlaps, c.hasAny(start, end))
			gaps := make([]bool, end-start)
			for from, to := range c.gaps(start, end) {
				for address := from; address < to; address++ {
					gaps[address-start] = !gaps[address-start]
				}
			}
			for i, gap := range gaps {
				if address := start + uintptr(i); gap == c.hasAny(address, address+1) {
					t.Fatalf("the gaps are wrong at %d", address)
				}
			}
			require.Equal(t, overlaps, c.add(start, end))
			added = append(added, [2]uintptr{start, end})
		}
	})
}

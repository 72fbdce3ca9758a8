package ibnet

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mpigo/mpigo/internal/fabric"
)

// cardsOf reads a rank from each word, and a port from each part between commas:
// its subnet, and then its methods if those are not just x. Later letters have
// higher priority.
func cardsOf(text string) (cards []Card) {
	for rank, word := range strings.Fields(text) {
		card := Card{Rank: rank}
		for _, part := range strings.FieldsFunc(word, func(r rune) bool { return r == ',' || r == '-' }) {
			port := fabric.Port{Subnet: uint64(part[0])}
			for _, id := range []byte(cmp.Or(part[1:], "x")) {
				port.Methods = append(port.Methods, fabric.Method{ID: id, Priority: id})
			}
			card.Ports = append(card.Ports, port)
		}
		cards = append(cards, card)
	}
	return cards
}

func TestSelect(t *testing.T) {
	for text, want := range map[string][]Subgroup{
		"A,B A,B A,B":   {{[]int{0, 1, 2}, 2}},
		"A,B A,B A":     {{[]int{0, 1, 2}, 1}},
		"A A B B":       {{[]int{0, 1}, 1}, {[]int{2, 3}, 1}},
		"A A,B B B":     {{[]int{0}, 1}, {[]int{1, 2, 3}, 1}},
		"Ax Ay":         {{[]int{0}, 1}, {[]int{1}, 1}},
		"Ax Axy Ay":     {{[]int{0, 1}, 1}, {[]int{2}, 1}},
		"A,A,A,B A,B,A": {{[]int{0, 1}, 3}},
		"Axy Axy":       {{[]int{0, 1}, 1}},
		"Axx Axx":       {{[]int{0, 1}, 1}},
		"B,A B A":       {{[]int{0, 2}, 1}, {[]int{1}, 1}},
		"Axy Ax Ay":     {{[]int{0, 2}, 1}, {[]int{1}, 1}},
		"- A - A":       {{[]int{1, 3}, 1}},
		"- -":           nil,
	} {
		require.Equal(t, want, Select(cardsOf(text)), text)
	}
}

var ports = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) fabric.Port {
	method := rapid.Custom(func(t *rapid.T) fabric.Method {
		return fabric.Method{
			ID: rapid.Uint8Max(2).Draw(t, "id"), Priority: rapid.Uint8Max(1).Draw(t, "priority"),
			Blob: rapid.SliceOfN(rapid.Byte(), 0, math.MaxUint8).Draw(t, "blob"),
		}
	})
	return fabric.Port{
		Number: rapid.Uint8().Draw(t, "number"), LID: rapid.Uint16().Draw(t, "lid"), MTU: rapid.Uint16().Draw(t, "mtu"),
		Subnet: rapid.Uint64Max(3).Draw(t, "subnet") << 61, Offload: rapid.Bool().Draw(t, "offload"),
		Methods: rapid.SliceOfN(method, 1, 3).Draw(t, "methods"),
	}
}), 1, 3)

func (c Card) has(p path) bool {
	return slices.ContainsFunc(c.Ports, func(port fabric.Port) bool {
		return port.Subnet == p.subnet && slices.ContainsFunc(port.Methods, func(m fabric.Method) bool { return m.ID == p.method })
	})
}

// Each rank works from its own card as it is and the others' as they have travelled,
// in an order of its own.
func TestAllRanksOfAnyFabricAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var cards, received []Card
		for rank, p := range rapid.SliceOfN(ports, 1, 12).Draw(t, "fabric") {
			cards = append(cards, Card{rank, p})
			packed, err := cards[rank].Pack()
			require.NoError(t, err)
			card, err := Unpack(append(packed, make([]byte, rank)...))
			require.NoError(t, err)
			require.Equal(t, cards[rank], card)
			received = append(received, card)
		}
		want := Select(cards)
		for rank := range cards {
			view := slices.Clone(received)
			view[rank] = Card{rank, rapid.Permutation(cards[rank].Ports).Draw(t, "ports")}
			require.Equal(t, want, Select(rapid.Permutation(view).Draw(t, "order")))
		}

		var placed []int
		largest := 0
		for _, s := range want {
			placed, largest = append(placed, s.Ranks...), max(largest, len(s.Ranks))
			require.True(t, slices.ContainsFunc(connectionGroups(cards), func(g *connectionGroup) bool {
				return !slices.ContainsFunc(s.Ranks, func(rank int) bool { return !cards[rank].has(g.path) })
			}), "%v has no path in common", s)
			for _, rank := range s.Ranks {
				require.True(t, s.Rails >= 1 && s.Rails <= len(cards[rank].Ports), s)
			}
		}
		slices.Sort(placed)
		require.Len(t, placed, len(cards))
		require.Len(t, slices.Compact(placed), len(cards))
		for _, g := range connectionGroups(cards) {
			require.LessOrEqual(t, len(g.members), largest)
		}
	})
}

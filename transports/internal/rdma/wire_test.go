package rdma

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mpigo/mpigo/transports"
)

// cardsOn returns those of a process on a machine. The address of each is its index.
func cardsOn(machine string, addresses ...string) (cards []card) {
	for i, address := range addresses {
		network := netip.MustParsePrefix(address)
		c := newCard(&Description{Network: network.Masked().String(), IP: network.Addr(), Address: []byte{byte(i)}})
		c.Stack = digestOf(machine)
		cards = append(cards, c)
	}
	return cards
}

func TestBadCardsAreDeclined(t *testing.T) {
	good := cardsOn("a", "192.0.2.1/24")
	cards, err := parseCards([][]byte{good[0].marshal()})
	require.NoError(t, err)
	require.Equal(t, good, cards)

	_, err = parseCards(nil)
	require.EqualError(t, err, "the peer has no usable port")
	for _, data := range [][]byte{nil, good[0].marshal()[:20]} {
		_, err = parseCards([][]byte{good[0].marshal(), data})
		require.ErrorIs(t, err, ErrCard)
	}
}

func TestAddressesPairBySubnet(t *testing.T) {
	for _, c := range []struct {
		ours, theirs []card
		want         string
	}{
		{cardsOn("a", "198.18.1.1/24", "198.18.2.1/24"), cardsOn("b", "198.18.2.2/24", "198.18.1.2/24"), "[[1] [0]]"},
		{
			cardsOn("a", "198.18.1.1/24", "198.18.1.3/24", "198.18.1.5/24"), cardsOn("b", "198.18.1.2/24", "198.18.1.4/24"),
			"[[0] [1] the peer's ports on it are taken]",
		},
		{
			cardsOn("a", "198.18.1.1/24", "198.19.0.1/16"), cardsOn("b", "198.18.1.2/24", "198.19.0.1/16"),
			"[[0] on it the peer's machine has an address that this one has too]",
		},
		{cardsOn("a", "198.19.0.1/16"), cardsOn("a", "198.19.0.1/16"), "[[0]]"},
		{cardsOn("a", "198.18.1.1/24"), cardsOn("b", "198.18.1.2/25"), "[the peer has no port on it]"},
	} {
		var got []any
		for i := range c.ours {
			if theirs, err := partner(c.ours, i, c.theirs, "it"); err != nil {
				got = append(got, err)
			} else {
				got = append(got, theirs.address)
			}
		}
		require.Equal(t, c.want, fmt.Sprint(got))
	}
}

func TestBothSidesFindTheSameRails(t *testing.T) {
	addresses := rapid.SliceOfN(rapid.SampledFrom([]string{
		"192.0.2.1/24", "192.0.2.2/24", "192.0.2.3/24", "192.0.2.4/25", "2001:db8::1/64", "2001:db8::2/64",
	}), 1, 6)
	rapid.Check(t, func(t *rapid.T) {
		ours := cardsOn("a", addresses.Draw(t, "ours")...)
		theirs := cardsOn(rapid.SampledFrom([]string{"a", "b"}).Draw(t, "machine"), addresses.Draw(t, "theirs")...)
		for i, own := range ours {
			if peer, err := partner(ours, i, theirs, ""); err == nil {
				back, err := partner(theirs, int(peer.address[0]), ours, "")
				require.NoError(t, err)
				require.Equal(t, own, back)
			}
		}
	})
}

func TestEachReasonIsGivenOnce(t *testing.T) {
	var r Reasons
	for _, pair := range [][2]string{{"a", "down"}, {"b", "busy"}, {"c", "down"}} {
		r.Add(pair[0], errors.New(pair[1]))
	}
	require.EqualError(t, r.Err(), "a, c: down; b: busy")
	for _, subject := range []string{"d", "e", "f", "g"} {
		r.Add(subject, errors.New("down"))
	}
	require.EqualError(t, r.Err(), "a, c, d, e and 2 more: down; b: busy")
}

func TestSignatureBindsSecretAndModules(t *testing.T) {
	a, b, c := new(newCard(&Description{})), new(newCard(&Description{})), new(newCard(&Description{}))
	g, secret := greeting{Kind: hello, Process: 1, Details: 2}, []byte("secret")
	sealed := g.seal(nil, secret, a, b)
	require.True(t, isGreeting(sealed))
	for _, other := range [][]byte{g.seal(nil, []byte("other"), a, b), g.seal(nil, secret, b, a), g.seal(nil, secret, a, c), g.seal(nil, secret, c, b)} {
		require.NotEqual(t, sealed, other)
	}
}

func FuzzMessage(f *testing.F) {
	for _, msg := range []message{
		{kind: frame, credits: 3, header: transports.Header{1, 2, 3, 4}, payload: []byte("payload")},
		{kind: offer, lane: streamLanes - 1, size: transports.MaxStream, remote: Remote{1, 2}},
		{kind: offer, size: 1}, {kind: offer}, {kind: taken, lane: streamLanes},
		{kind: chunk, size: transports.MaxStream + 1, payload: []byte{1}}, {kind: hello}, {kind: announce}, {kind: taken, segment: maxSegments},
	} {
		f.Add(msg.put(make([]byte, BufferSize)))
	}
	f.Add([]byte{0})
	f.Fuzz(func(t *testing.T, data []byte) {
		var msg message
		if msg.parse(data) != nil {
			return
		}
		require.Equal(t, data, msg.put(make([]byte, len(data))))
		require.True(t, msg.kind < hello && msg.segment < maxSegments && msg.lane < streamLanes && msg.size <= transports.MaxStream)
		if msg.kind == offer {
			require.Positive(t, msg.size)
		}
	})
}

func TestQueueIsFirstInFirstOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var q queue[int]
		var model []int
		for i, pop := range rapid.SliceOfN(rapid.Bool(), 30, 100).Draw(t, "pops") {
			if pop && len(model) > 0 {
				require.Equal(t, model[0], q.pop())
				model = slices.Delete(model, 0, 1)
			} else {
				q.push(i)
				model = append(model, i)
			}
			require.Equal(t, len(model), q.size)
		}
	})
}

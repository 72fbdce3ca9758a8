package codec

import (
	"math"
	"math/big"
	"net"
	"net/netip"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestMarshallersOfTheStandardLibrary(t *testing.T) {
	type fields struct {
		Int       big.Int
		Rat, None *big.Rat
		URL       url.URL
		Routes    map[netip.Addr]netip.Prefix
		IP        net.IP // it has only MarshalText, which gob ignores
	}
	exact(t, fields{})
	exact(t, fields{
		*big.NewInt(-5), big.NewRat(2, 3), nil, url.URL{Scheme: "a", Host: "b", Path: "/c"},
		map[netip.Addr]netip.Prefix{netip.MustParseAddr("fe80::1%eth0"): netip.MustParsePrefix("10.0.0.0/8"), {}: {}},
		net.IP{10, 0, 0, 1},
	})
	exact(t, new(big.NewInt(7)))
}

func TestMarshallersRunWhereverTheValueIs(t *testing.T) {
	w := words{[]string{"a", "b"}}
	exact(t, []any{w, &w, [1]words{w}, map[sealed]words{{"1"}: w, {"2"}: w}, cons{w, sealed{"s"}}})
}

// both must go through GobEncode.
type both struct{ failing }

func (b both) GobEncode() ([]byte, error) { return []byte(b.S), nil }

func (b *both) GobDecode(data []byte) error {
	b.S = string(data)
	return nil
}

func TestGobEncoderComesFirst(t *testing.T) { exact(t, both{failing{"s"}}) }

type oneWay struct{ S string }

func (oneWay) GobEncode() ([]byte, error) { return nil, nil }

func TestFaultsOfMarshallersAreErrors(t *testing.T) {
	_, err := encode([]failing{{}})
	require.ErrorIs(t, err, errFailing)
	_, err = decode[failing](encoded(t, sealed{}))
	require.ErrorIs(t, err, errFailing)
	refused(t, fragile{}, "panic", "nil pointer")
	_, err = decode[fragile](encoded(t, sealed{}))
	require.ErrorContains(t, err, "panic")
	refused(t, oneWay{}, "none to decode")
}

// An enum has no encoding for some of its values.
type enum uint8

func (enum) MarshalBinary() ([]byte, error) { return nil, errFailing }
func (*enum) UnmarshalBinary([]byte) error  { return errFailing }

func TestASliceOfBytesSkipsTheirMarshaller(t *testing.T) {
	all := []enum{0, 1, 200}
	exact(t, [][]enum{all, all[1:], {}, nil})
	refused(t, [1]enum{}, "failing")
}

type signed struct{ parts [1]complex128 }

func (s signed) GobEncode() ([]byte, error) { return encode(s.parts) }

func (s *signed) GobDecode(data []byte) (err error) {
	s.parts, err = decode[[1]complex128](data)
	return err
}

func TestAValueReceiverIsNotCalledForAZeroField(t *testing.T) {
	exact(t, struct{ Zero, Set fragile }{Set: fragile{new(byte(3))}})
	got := exact(t, struct{ S signed }{signed{[1]complex128{complex(0, math.Copysign(0, -1))}}})
	require.True(t, math.Signbit(imag(got.S.parts[0])))
}

// stamp has its own methods beside an embedded marshaller.
type stamp[T any] struct {
	time.Time
	note string
}

func (s stamp[T]) GobEncode() ([]byte, error) { return []byte(s.note), nil }

func (s *stamp[T]) GobDecode(data []byte) error {
	s.note = string(data)
	return nil
}

func TestPromotedMarshallersDropNothing(t *testing.T) {
	type event struct {
		time.Time
		Name string
	}
	type wrapper struct{ event }
	type optional struct{ *big.Int }
	type hidden struct {
		time.Time
		secret int
	}
	e := event{time.Now().In(time.FixedZone("here", 1)), "name"}
	require.Equal(t, e, received[event](t, e))
	require.Equal(t, wrapper{e}, received[wrapper](t, wrapper{e}))
	exact(t, []optional{{}, {big.NewInt(1)}})
	exact(t, struct{ time.Time }{e.Time})
	exact(t, struct{ sealed }{sealed{"s"}})
	exact(t, stamp[int]{note: "own"})
	refused(t, hidden{secret: 1}, "secret")
}

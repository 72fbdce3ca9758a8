package inet

import (
	"encoding/binary"
	"errors"
	"net/netip"
)

// A card says where a module listens. On the wire it is the place, and then for
// each address its length in bytes, the address, its mask's length and its port.
type card struct {
	place     place
	addresses []address
}

// An address is where a listener is, with the length of its subnet's mask.
type address struct {
	netip.AddrPort
	bits int
}

func (a address) subnet() netip.Prefix { return netip.PrefixFrom(a.Addr(), a.bits).Masked() }

func (c card) marshal() []byte {
	data := c.place[:]
	for _, a := range c.addresses {
		ip := a.Addr().AsSlice()
		data = append(append(data, byte(len(ip))), ip...)
		data = binary.BigEndian.AppendUint16(append(data, byte(a.bits)), a.Port())
	}
	return data
}

var errCard = errors.New("the peer's card is malformed")

func unmarshalCard(data []byte) (card, error) {
	c := card{addresses: make([]address, 0, 2)} // a module usually has one of each family
	if len(data) <= len(c.place) {
		return card{}, errCard
	}
	for data = data[copy(c.place[:], data):]; len(data) > 0; {
		size := int(data[0])
		if len(data) < size+4 {
			return card{}, errCard
		}
		ip, _ := netip.AddrFromSlice(data[1:][:size]) // a wrong size gives no subnet
		a := address{netip.AddrPortFrom(ip, binary.BigEndian.Uint16(data[size+2:])), int(data[size+1])}
		if !a.subnet().IsValid() || !ip.IsLoopback() && !ip.IsGlobalUnicast() {
			return card{}, errCard
		}
		c.addresses, data = append(c.addresses, a), data[size+4:]
	}
	return c, nil
}

func unmarshalCards(published [][]byte) ([]card, error) {
	cards := make([]card, len(published))
	for i, data := range published {
		var err error
		cards[i], err = unmarshalCard(data)
		if err != nil {
			return nil, err
		}
	}
	return cards, nil
}

// addrs lists the addresses on cards, for errors.
func addrs(cards []card) []netip.Prefix {
	var all []netip.Prefix
	for _, c := range cards {
		for _, a := range c.addresses {
			all = append(all, netip.PrefixFrom(a.Addr(), a.bits))
		}
	}
	return all
}

//go:build verbs && linux && cgo

package verbs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"math/bits"
	"net/netip"
	"slices"
)

// datagramMethod is the one connection method: see connect.go. Another protocol
// or size of buffer must take another number.
const datagramMethod = 1

// A card is what a peer knows of a module. It travels field by field.
type card struct {
	Method     uint8
	Ethernet   bool
	NeedsGRH   bool
	LID        uint16
	GID        [16]byte
	SubnetBits uint8
	MTU        uint16
	MaxMessage uint32
	ReadsIn    uint8
	QP         uint32   // that takes its datagrams
	Nonce      [16]byte // ties signatures to this module
}

func (c card) marshal() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, c) // it fails only for a type of no fixed size
	return data
}

func parseCards(published [][]byte) ([]card, error) {
	if len(published) == 0 {
		return nil, errors.New("the peer has no usable port")
	}
	cards := make([]card, len(published))
	for i, data := range published {
		c := &cards[i]
		if len(data) > 0 && data[0] != datagramMethod {
			return nil, fmt.Errorf("the peer connects by method %d, and this process by method %d", data[0], datagramMethod)
		}
		n, err := binary.Decode(data, binary.LittleEndian, c)
		validMTU := c.MTU >= 256 && c.MTU <= 4096 && bits.OnesCount16(c.MTU) == 1
		if err != nil || n != len(data) || !validMTU || !c.subnet().IsValid() || c.MaxMessage < bufferSize || c.ReadsIn == 0 {
			return nil, errors.New("the peer's card is malformed")
		}
	}
	return cards, nil
}

func (c card) subnet() netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom16(c.GID).Unmap(), int(c.SubnetBits)).Masked()
}

// subnetID is the GID prefix on InfiniBand, and a digest of the IP network on RoCE.
func (c card) subnetID() uint64 {
	if !c.Ethernet {
		return binary.BigEndian.Uint64(c.GID[:])
	}
	digest := fnv.New64a()
	_, _ = fmt.Fprint(digest, c.subnet())
	return digest.Sum64()
}

// moduleID tells the card's module from the others of its process.
func (c card) moduleID() uint64 { return binary.LittleEndian.Uint64(c.Nonce[:]) }

// partner returns the card in theirs that forms a rail with ours[i].
//
// The n'th port that a process has on a subnet pairs with the n'th that the other
// has there. That is what comes of each taking the first that is free, whichever
// process starts, so both find the same rails.
func partner(ours []card, i int, theirs []card) (card, error) {
	own := ours[i]
	elsewhere := func(c card) bool { return c.Ethernet != own.Ethernet || c.subnet() != own.subnet() }
	ahead := len(slices.DeleteFunc(slices.Clone(ours[:i]), elsewhere))
	switch neighbours := slices.DeleteFunc(slices.Clone(theirs), elsewhere); {
	case len(neighbours) == 0:
		return card{}, fmt.Errorf("the peer has no port on %v", own.subnet())
	case len(neighbours) <= ahead:
		return card{}, fmt.Errorf("the peer's ports on %v are taken", own.subnet())
	default:
		return neighbours[ahead], nil
	}
}

package rdma

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/internal/sockets"
	"github.com/mpigo/mpigo/transports"
)

// A card is what a peer knows of a module.
type card struct {
	cardHead
	address []byte // the provider's
}

// A cardHead travels field by field.
type cardHead struct {
	Nonce   [16]byte // ties signatures to this module
	Network digest
	IP      [16]byte // zero if it has none
	Stack   digest   // of the kernel and the network namespace
	MaxRDMA uint32
}

type digest [8]byte

func digestOf(name string) digest {
	sum := sha256.Sum256([]byte(name))
	return digest(sum[:])
}

func newCard(d *Description) card {
	stack, _ := sockets.Stack() // without it all peers count as being on this machine, and the probe decides
	c := card{cardHead{
		Network: digestOf(d.Network), IP: d.IP.As16(), Stack: digestOf(stack), MaxRDMA: uint32(min(d.MaxRDMA, transports.MaxStream)),
	}, d.Address}
	_, _ = rand.Read(c.Nonce[:]) // it never fails
	return c
}

func (c *card) marshal() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, &c.cardHead) // it fails only for a type of no fixed size
	return append(data, c.address...)
}

func parseCards(published [][]byte) ([]card, error) {
	if len(published) == 0 {
		return nil, errors.New("the peer has no usable port")
	}
	cards := make([]card, len(published))
	for i, data := range published {
		n, err := binary.Decode(data, binary.LittleEndian, &cards[i].cardHead)
		if err != nil {
			return nil, ErrCard
		}
		cards[i].address = data[n:]
	}
	return cards, nil
}

// ErrCard is also for a provider that can make nothing of a peer's address.
var ErrCard = errors.New("the peer's card is malformed")

// moduleID tells the card's module from the others of its process.
func (c *card) moduleID() uint64 { return binary.LittleEndian.Uint64(c.Nonce[:]) }

// on returns those of cards that are on the same network as c.
func (c *card) on(cards []card) []card {
	return slices.DeleteFunc(slices.Clone(cards), func(other card) bool { return other.Network != c.Network })
}

// partner returns the card in theirs that forms a rail with ours[i], which is on the named network.
//
// The n'th port that a process has on a network pairs with the n'th that the other
// has there. That is what comes of each taking the first that is free, whichever
// process starts, so both find the same rails.
func partner(ours []card, i int, theirs []card, network string) (card, error) {
	own := &ours[i]
	ahead, neighbours := len(own.on(ours[:i])), own.on(theirs)
	switch {
	case len(neighbours) == 0:
		return card{}, fmt.Errorf("the peer has no port on %s", network)
	case len(neighbours) <= ahead:
		return card{}, fmt.Errorf("the peer's ports on %s are taken", network)
	}
	peer := neighbours[ahead]
	if peer.Stack != own.Stack && (peer.hasAddressOf(ours) || own.hasAddressOf(theirs)) {
		return card{}, fmt.Errorf("on %s the peer's machine has an address that this one has too", network)
	}
	return peer, nil
}

func (c *card) hasAddressOf(cards []card) bool {
	return c.IP != [16]byte{} && slices.ContainsFunc(cards, func(other card) bool { return other.IP == c.IP })
}

package ibnet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/mpigo/mpigo/internal/fabric"
)

// MaxCard is the length of the longest card that a rank need accept, in bytes.
const MaxCard = 1 << 20

// A Card lists a rank's active ports. Packed, in big-endian order, it is a
// cardHead, and for each port a portHead, and for each of that port's methods a
// methodHead and its blob. Zeros may follow.
type Card struct {
	Rank  int
	Ports []fabric.Port
}

type (
	cardHead struct {
		Rank  uint32
		Ports uint8
	}
	portHead struct {
		Number  uint8
		LID     uint16
		Subnet  uint64
		MTU     uint16
		Offload bool
		Methods uint8
	}
	methodHead struct{ ID, Priority, Blob uint8 }
)

// Pack returns the card as it travels.
func (c Card) Pack() ([]byte, error) {
	var data []byte
	var errs []error
	put := func(head any, count int, what string) {
		if count > math.MaxUint8 {
			errs = append(errs, fmt.Errorf("a port card holds at most %d %s, not %d", math.MaxUint8, what, count))
		}
		data, _ = binary.Append(data, binary.BigEndian, head) // heads have a fixed size
	}
	put(cardHead{uint32(c.Rank), uint8(len(c.Ports))}, len(c.Ports), "ports")
	for _, p := range c.Ports {
		put(portHead{p.Number, p.LID, p.Subnet, p.MTU, p.Offload, uint8(len(p.Methods))}, len(p.Methods), "methods for a port")
		for _, m := range p.Methods {
			put(methodHead{m.ID, m.Priority, uint8(len(m.Blob))}, len(m.Blob), "bytes for a method")
			data = append(data, m.Blob...)
		}
	}
	return data, errors.Join(errs...)
}

// Unpack is the inverse of Pack.
func Unpack(data []byte) (Card, error) {
	r := bytes.NewReader(data)
	c, err := readCard(r)
	switch {
	case err != nil:
		return Card{}, fmt.Errorf("its port card lists more than its %d bytes hold", len(data))
	case len(bytes.TrimRight(data[len(data)-r.Len():], "\x00")) > 0:
		return Card{}, errors.New("its port card goes on after its last port")
	}
	return c, nil
}

func readCard(r io.Reader) (Card, error) {
	var head cardHead
	err := binary.Read(r, binary.BigEndian, &head)
	c := Card{Rank: int(head.Rank)}
	for err == nil && len(c.Ports) < int(head.Ports) {
		var port fabric.Port
		port, err = readPort(r)
		c.Ports = append(c.Ports, port)
	}
	return c, err
}

func readPort(r io.Reader) (fabric.Port, error) {
	var head portHead
	err := binary.Read(r, binary.BigEndian, &head)
	p := fabric.Port{Number: head.Number, LID: head.LID, Subnet: head.Subnet, MTU: head.MTU, Offload: head.Offload}
	for err == nil && len(p.Methods) < int(head.Methods) {
		var m methodHead
		err = binary.Read(r, binary.BigEndian, &m)
		if err == nil {
			blob := make([]byte, m.Blob)
			_, err = io.ReadFull(r, blob)
			p.Methods = append(p.Methods, fabric.Method{ID: m.ID, Priority: m.Priority, Blob: blob})
		}
	}
	return p, err
}

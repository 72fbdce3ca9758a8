package mpi

import (
	"encoding/binary"
	"fmt"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
)

// Exchange sends send[j] to rank j, and returns what was sent to this rank, by source.
// It is a collective in which no rank needs to know who will send to it, or how much.
// A rank with nothing to send passes an empty or nil map.
//
// Empty parts and a part for [ProcNull] are not delivered. Any other key that is not
// a rank is [ErrRank]. A rank may send to itself, and parts may share memory. The
// result is never nil after success, and its parts are in new memory. Go visits a
// map in random order, so sort its keys where the order changes a result, as in a sum of floats.
//
// A rank has a message for each part that it sends or receives, plus a number that
// grows with the logarithm of Size. No rank returns before all have entered.
func Exchange[T any](c *Comm, send map[int][]T) (map[int][]T, error) {
	t := datatype.For[T]()
	parts, err := checkExchange(c, t, send)
	if err == nil {
		parts, err = c.comm.Exchange(c.ctx, t.Plain, parts)
	}
	if err != nil {
		return nil, c.wrap(collectives.Exchange.String(), err)
	}
	received := make(map[int][]T, len(parts))
	for _, p := range parts {
		received[p.Peer] = partElements[T](t, p.Data)
	}
	return received, nil
}

// checkExchange says why an Exchange cannot start, or else lists the parts that it delivers.
func checkExchange[T any](c *Comm, t *datatype.Type, send map[int][]T) ([]collectives.Part, error) {
	if err := c.usable(); err != nil {
		return nil, err
	}
	if err := checkElement(t); err != nil {
		return nil, err
	}
	parts := make([]collectives.Part, 0, len(send))
	badKey := ProcNull // or the lowest, so that the error does not depend on the map's order
	for dest, part := range send {
		switch {
		case dest == ProcNull:
		case uint(dest) >= uint(c.comm.Size):
			if badKey == ProcNull || dest < badKey {
				badKey = dest
			}
		case len(part) > 0:
			parts = append(parts, collectives.Part{Peer: dest, Data: partBytes(t, part)})
		}
	}
	if badKey != ProcNull {
		return nil, fmt.Errorf("%w: a key of send is %s, not 0 to %d or ProcNull", ErrRank, spell(badKey), c.comm.Size-1)
	}
	return parts, nil
}

// partBytes returns what travels for a part: its memory, or its length if the elements have no size.
func partBytes[T any](t *datatype.Type, part []T) []byte {
	if t.Size == 0 {
		return binary.LittleEndian.AppendUint64(nil, uint64(len(part)))
	}
	return memory.Bytes(part)
}

// partElements is the inverse of partBytes.
func partElements[T any](t *datatype.Type, data []byte) []T {
	if t.Size == 0 {
		return make([]T, binary.LittleEndian.Uint64(data))
	}
	return memory.Elements[T](data)
}

package rdma

import (
	"encoding/binary"
	"errors"

	"github.com/mpigo/mpigo/transports"
)

// A kind says what a message on a link is.
//
//	sender                              receiver
//	frame header payload             ->
//
//	announce header size             ->        so that both ends register at the same time
//	offer header size segment remote ->        which reads that segment, and answers
//	                                 <-  taken segment
//	chunk header size payload        ->        for the rest of a stream, or all, if it is copied
//
//	pulse                            <-> pulse only credits, or a heartbeat
//	probe payload                    <-> probe once, at start-up
type kind uint8

const (
	frame kind = iota
	announce
	offer
	taken
	chunk
	pulse
	probe
	hello // the first byte of a greeting, which is no message
)

// A message fills one buffer. All numbers are little-endian.
//
//	kind (1)  credits (1)  lane (1)  segment (1)  size (4)  header (32)  payload
type message struct {
	kind    kind
	credits int // that it gives
	lane    int // of the stream that it is about
	segment int // of that stream
	size    int // of that stream
	header  transports.Header
	remote  Remote // of an offer, in place of a payload
	payload []byte
}

const (
	headSize   = 40
	remoteSize = 16
)

var errMessage = errors.New("a message makes no sense")

// put writes the message to buffer, and returns the part that it fills.
func (m *message) put(buffer []byte) []byte {
	buffer[0], buffer[1], buffer[2], buffer[3] = byte(m.kind), byte(m.credits), byte(m.lane), byte(m.segment)
	binary.LittleEndian.PutUint32(buffer[4:], uint32(m.size))
	for i, word := range m.header {
		binary.LittleEndian.PutUint64(buffer[8+8*i:], word)
	}
	if m.kind == offer {
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(buffer[:headSize], m.remote.Address), m.remote.Key)
	}
	return buffer[:headSize+copy(buffer[headSize:], m.payload)]
}

// parse is the inverse of put. The payload stays in data.
func (m *message) parse(data []byte) error {
	if len(data) < headSize {
		return errMessage
	}
	size := binary.LittleEndian.Uint32(data[4:])
	m.kind, m.credits, m.lane, m.segment = kind(data[0]), int(data[1]), int(data[2]), int(data[3])
	m.size, m.payload = int(size), data[headSize:]
	for i := range m.header {
		m.header[i] = binary.LittleEndian.Uint64(data[8+8*i:])
	}
	if m.kind >= hello || m.lane >= streamLanes || m.segment >= maxSegments || size > transports.MaxStream ||
		m.kind == announce && m.size == 0 ||
		m.kind == offer && (m.size <= m.segment*segmentSize || len(m.payload) != remoteSize) ||
		m.kind == chunk && (len(m.payload) == 0 || len(m.payload) > m.size) {
		return errMessage
	}
	if m.kind == offer {
		m.remote, m.payload = Remote{binary.LittleEndian.Uint64(m.payload), binary.LittleEndian.Uint64(m.payload[8:])}, nil
	}
	return nil
}

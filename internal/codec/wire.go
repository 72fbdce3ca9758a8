package codec

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"
)

var (
	errShort   = errors.New("the message is too short for what it announces")
	errCorrupt = errors.New("the message is corrupt")
)

// valid fails the decoding unless ok.
func valid(ok bool) {
	if !ok {
		panic(failure{errCorrupt})
	}
}

// A writer appends to a message.
type writer struct{ out []byte }

// grow makes room for n bytes. It doubles, where append would add a quarter.
func (w *writer) grow(n int) {
	if cap(w.out)-len(w.out) < n {
		w.out = append(make([]byte, 0, 2*len(w.out)+n), w.out...)
	}
}

func (w *writer) raw(b []byte) {
	w.grow(len(b))
	w.out = append(w.out, b...)
}

func (w *writer) uvarint(x uint64) {
	w.grow(binary.MaxVarintLen64)
	n := len(w.out)
	w.out = w.out[:n+binary.PutUvarint(w.out[n:cap(w.out)], x)]
}

func (w *writer) varint(x int64) { w.uvarint(uint64(x<<1 ^ x>>63)) }

// int writes a length, an index or a tag.
func (w *writer) int(n int) { w.uvarint(uint64(n)) }

func (w *writer) uint64(x uint64) { w.out = binary.LittleEndian.AppendUint64(w.out, x) }

func (w *writer) bool(b bool) {
	if b {
		w.int(1)
	} else {
		w.int(0)
	}
}

func (w *writer) string(s string) {
	w.int(len(s))
	w.grow(len(s))
	w.out = append(w.out, s...)
}

// A reader consumes a message. Its methods fail where that does not have what they read.
type reader struct {
	in   []byte
	next int // an index, as advancing a slice would cost a write barrier
}

func (r *reader) left() int { return len(r.in) - r.next }

// raw returns the message's own memory.
func (r *reader) raw(n int) []byte {
	if n > r.left() {
		panic(failure{errShort})
	}
	r.next += n
	return r.in[r.next-n : r.next]
}

func (r *reader) uvarint() uint64 {
	if r.next < len(r.in) && r.in[r.next] < 0x80 {
		r.next++
		return uint64(r.in[r.next-1])
	}
	x, n := binary.Uvarint(r.in[r.next:])
	if n == 0 {
		panic(failure{errShort})
	}
	valid(n > 0)
	r.next += n
	return x
}

func (r *reader) varint() int64 {
	x := r.uvarint()
	return int64(x>>1) ^ -int64(x&1)
}

// int returns a number that is not negative.
func (r *reader) int() int { return r.index(math.MaxInt) }

// index returns a number from 0 to n-1.
func (r *reader) index(n int) int {
	x := r.uvarint()
	valid(x < uint64(n))
	return int(x)
}

func (r *reader) uint64() uint64 { return binary.LittleEndian.Uint64(r.raw(8)) }

func (r *reader) bool() bool { return r.index(2) == 1 }

// bytes returns what writer.string wrote, in the message's own memory.
func (r *reader) bytes() []byte { return r.raw(r.int()) }

func (r *reader) string() string { return string(r.bytes()) }

// slice returns the n values at an address.
func slice[T any](at unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(at), n) }

// integers writes n adjacent integers of kindInt or kindUint.
func (w *writer) integers(p *plan, at unsafe.Pointer, n int) {
	switch signed := p.kind == kindInt; {
	case signed && p.size == 8:
		writeInts(w, slice[int64](at, n))
	case signed && p.size == 4:
		writeInts(w, slice[int32](at, n))
	case signed:
		writeInts(w, slice[int16](at, n))
	case p.size == 8:
		writeUints(w, slice[uint64](at, n))
	case p.size == 4:
		writeUints(w, slice[uint32](at, n))
	default:
		writeUints(w, slice[uint16](at, n))
	}
}

func writeInts[T int16 | int32 | int64](w *writer, s []T) {
	for _, x := range s {
		w.varint(int64(x))
	}
}

func writeUints[T uint16 | uint32 | uint64](w *writer, s []T) {
	for _, x := range s {
		w.uvarint(uint64(x))
	}
}

func (r *reader) integers(p *plan, at unsafe.Pointer, n int) {
	switch signed := p.kind == kindInt; {
	case signed && p.size == 8:
		readInts(r, slice[int64](at, n))
	case signed && p.size == 4:
		readInts(r, slice[int32](at, n))
	case signed:
		readInts(r, slice[int16](at, n))
	case p.size == 8:
		readUints(r, slice[uint64](at, n))
	case p.size == 4:
		readUints(r, slice[uint32](at, n))
	default:
		readUints(r, slice[uint16](at, n))
	}
}

func readInts[T int16 | int32 | int64](r *reader, s []T) {
	for i := range s {
		x := r.varint()
		s[i] = T(x)
		valid(int64(s[i]) == x)
	}
}

func readUints[T uint16 | uint32 | uint64](r *reader, s []T) {
	for i := range s {
		x := r.uvarint()
		s[i] = T(x)
		valid(uint64(s[i]) == x)
	}
}

package inet

import (
	"encoding/binary"
	"fmt"

	"github.com/mpigo/mpigo/transports"
)

// A frame starts with a word of 32 bits, its kind in the top 8 and the size of
// its payload in the rest, and then the runtime's header. All is little-endian.
const (
	prefixSize = 4 + 8*len(transports.Header{})
	sizeBits   = 24
	maxFrame   = 128 << 10 // the largest payload of a sent frame
)

type kind uint8

const (
	sent kind = 1 + iota
	streamed
	heartbeat
)

// allows reports whether a frame of kind k may have a payload of that size.
func (k kind) allows(size int) bool {
	switch k {
	case sent:
		return size <= maxFrame
	case streamed:
		return size > 0 && size <= transports.MaxStream
	}
	return k == heartbeat && size == 0
}

func appendPrefix(buf []byte, k kind, h transports.Header, size int) []byte {
	buf = binary.LittleEndian.AppendUint32(buf, uint32(k)<<sizeBits|uint32(size))
	for _, word := range h {
		buf = binary.LittleEndian.AppendUint64(buf, word)
	}
	return buf
}

func readPrefix(buf []byte) (k kind, h transports.Header, size int) {
	for i := range h {
		h[i] = binary.LittleEndian.Uint64(buf[4+8*i:])
	}
	word := binary.LittleEndian.Uint32(buf)
	return kind(word >> sizeBits), h, int(word & (1<<sizeBits - 1))
}

// firstBuffer is small, because what a read takes of a stream along with its
// prefix is copied again. A frame that does not fit gets the largest buffer.
const firstBuffer = 16 << 10

// A decoder turns a connection's bytes into calls to an inbox. It keeps no whole
// frame, so there is nothing to deliver until more bytes come.
type decoder struct {
	inbox transports.Inbox
	buf   []byte // the start of the next frame, and room

	// A stream is arriving while missing is not empty.
	missing []byte
	header  transports.Header
	size    int
}

// space returns where the next bytes go. It is never empty.
func (d *decoder) space() []byte {
	switch {
	case len(d.missing) > 0:
		return d.missing
	case d.buf == nil:
		d.buf = make([]byte, 0, firstBuffer)
	case len(d.buf) == cap(d.buf):
		d.buf = append(make([]byte, 0, prefixSize+maxFrame), d.buf...)
	}
	return d.buf[len(d.buf):cap(d.buf)]
}

// filled says that n bytes have been put in space. After an error, only abandon
// may be called.
func (d *decoder) filled(n int) error {
	if len(d.missing) > 0 {
		d.advance(n)
		return nil
	}
	data := d.buf[:len(d.buf)+n]
	for len(data) >= prefixSize {
		used, err := d.deliver(data)
		if err != nil {
			return err
		}
		if used == 0 {
			break
		}
		data = data[used:]
	}
	d.buf = append(d.buf[:0], data...)
	return nil
}

// deliver takes what it can of the frame that starts data, and says how much.
func (d *decoder) deliver(data []byte) (used int, err error) {
	k, h, size := readPrefix(data)
	rest := data[prefixSize:]
	switch {
	case !k.allows(size):
		return 0, fmt.Errorf("the peer sent a frame of kind %d with %d bytes", k, size)
	case k == heartbeat:
		return prefixSize, nil
	case k == sent && len(rest) < size:
		return 0, nil
	case k == sent:
		return prefixSize + size, d.inbox.Send(h, rest[:size:size])
	}
	dst, err := d.inbox.Place(h, size)
	if err != nil {
		return 0, err
	}
	d.missing, d.header, d.size = dst[:size], h, size
	n := copy(d.missing, rest)
	d.advance(n)
	return prefixSize + n, nil
}

func (d *decoder) advance(n int) {
	d.missing = d.missing[n:]
	if len(d.missing) == 0 {
		d.missing = nil
		d.inbox.Placed(d.header, d.size, nil)
	}
}

// abandon gives up the stream that is arriving, if there is one.
func (d *decoder) abandon(cause error) {
	if len(d.missing) > 0 {
		d.inbox.Placed(d.header, d.size, cause)
	}
	d.missing, d.buf = nil, nil
}

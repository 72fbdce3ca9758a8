//go:build linux

package shm

import (
	"runtime/debug"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

// An eagerReceiver takes any frame that has begun, once it is willing.
type eagerReceiver struct {
	receiverFunc
	willing bool
	buf     []byte
	ended   chan error
}

func (r *eagerReceiver) Begin(_ int, _ *transports.Header, size int) extension.Arrival {
	if !r.willing {
		return nil
	}
	r.buf = make([]byte, size)
	return r
}

func (r *eagerReceiver) Buffer() typemap.Buffer { return typemap.Contiguous(r.buf) }

func (r *eagerReceiver) End(err error) { r.ended <- err }

// sendTwoParts sends a frame of four parts, whose sender stops for ever in the third.
func sendTwoParts(t *testing.T, from *process) []byte {
	payload, err := unix.Mmap(-1, 0, 8*maxPart, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(payload)) })
	copy(payload, pattern(len(payload)))
	const boundary = 4 * maxPart // of a page, whatever their size
	require.NoError(t, unix.Mprotect(payload[boundary:], unix.PROT_NONE))
	for from.to(0).grow() { // or the frame would be copied to the backlog
		continue
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	require.Panics(t, func() { _ = from.to(0).Send(transports.Header{7}, payload[boundary-2*maxPart:][:4*maxPart]) })
	from.to(0).notify()
	return payload[boundary-2*maxPart : boundary]
}

func TestABegunFrameEndsWithTheLossOfItsSender(t *testing.T) {
	a, b := pair(t)
	written, r := sendTwoParts(t, b), &eagerReceiver{ended: make(chan error, 2)}
	require.False(t, a.PollFor(r))

	r.willing = true
	eventually(t, func() bool { return a.PollFor(r) })
	require.Equal(t, slices.Concat(written, make([]byte, 2*maxPart)), r.buf)
	require.False(t, a.PollFor(r), "a poll does not wait for the rest")
	require.Empty(t, r.ended)

	require.NoError(t, b.Close())
	require.Error(t, <-r.ended)
	require.Error(t, <-a.lost)
	require.Empty(t, r.ended)
}

func TestAnyPollerFinishesABegunFrame(t *testing.T) {
	a, b := pair(t)
	tail := (*atomic.Uint64)(unsafe.Add(unsafe.Pointer(b.to(0).out.flags), flagsSize)) // the FIFO starts with it
	before := tail.Load()
	written, r := sendTwoParts(t, b), &eagerReceiver{willing: true, ended: make(chan error, 2)}
	eventually(t, func() bool { return a.PollFor(r) })

	// The sender goes on by writing the same record again. Only the background goroutine looks.
	tail.Store(before)
	payload := slices.Concat(written, pattern(2*maxPart))
	require.NoError(t, b.to(0).Send(transports.Header{7}, payload))
	require.NoError(t, <-r.ended)
	require.Equal(t, payload, r.buf)
	require.Empty(t, a.arrived)
}

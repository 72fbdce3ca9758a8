package inet

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/transports"
)

// pingPong returns a round trip between two connected processes, which the
// caller's goroutine polls in turn.
func pingPong(t testing.TB, size int) func() {
	a, b := openProcess(t, overTCP, 0, patience), openProcess(t, overTCP, 1, patience)
	there, back := a.add(t, b.proc()), b.add(t, a.proc())
	ping(t, there)
	b.expect(t, 1)
	payload, done := make([]byte, size), func(error) {}
	pollers := []transports.Poller{a.modules[0].(transports.Poller), b.modules[0].(transports.Poller)}
	pass := func(e *endpoint, to *process) {
		before := to.arrived.Load()
		if size > maxFrame {
			e.Stream(transports.Header{}, payload, done)
		} else if err := e.Send(transports.Header{}, payload); err != nil {
			t.Fatal(err)
		}
		for to.arrived.Load() == before {
			busy := pollers[0].Poll()
			if !pollers[1].Poll() && !busy {
				runtime.Gosched()
			}
		}
	}
	return func() {
		pass(there, b)
		pass(back, a)
	}
}

func TestMessagesAllocateNothing(t *testing.T) {
	for _, size := range []int{8, 1 << 20} {
		require.Zero(t, testing.AllocsPerRun(50, pingPong(t, size)), size)
	}
}

// One goroutine does the work of both ends, so this is the processor time of a
// round trip, not the latency between two cores.
func BenchmarkPingPong(b *testing.B) {
	for _, size := range []int{8, 4 << 10, 1 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			roundTrip := pingPong(b, size)
			b.SetBytes(2 * int64(size))
			b.ReportAllocs()
			for b.Loop() {
				roundTrip()
			}
		})
	}
}

func descriptor(c *channel) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.socket.(*rawSocket).fd
}

// connectBoth returns an endpoint of a, and b's for it, after one frame and one stream.
func connectBoth(t *testing.T, a, b *process) (there, back *endpoint) {
	there, back = a.add(t, b.proc()), b.add(t, a.proc())
	ping(t, there)
	there.Stream(transports.Header{}, a.room, func(error) {})
	b.expect(t, 2)
	return there, back
}

func TestAStreamMayArriveAfterTheOtherConnectionHasEnded(t *testing.T) {
	a, b := openProcess(t, overTCP, 0, time.Hour), openProcess(t, overTCP, 1, time.Hour)
	there, back := connectBoth(t, a, b)
	require.NoError(t, unix.Shutdown(descriptor(&there.frames), unix.SHUT_WR))
	require.Eventually(t, back.hungUp.Load, patience, checkInterval)
	there.Stream(transports.Header{}, a.room, func(error) {})
	b.expect(t, 3)
	require.NoError(t, unix.Shutdown(descriptor(&there.streams), unix.SHUT_WR))
	require.ErrorIs(t, <-b.lost, errHungUp)
}

func TestTheEndOfOneConnectionDoesNotGoUnnoticed(t *testing.T) {
	a, b := openProcess(t, overTCP, 0, brief), openProcess(t, overTCP, 1, brief)
	there, _ := connectBoth(t, a, b)
	require.NoError(t, unix.Shutdown(descriptor(&there.frames), unix.SHUT_WR))
	require.Eventually(t, func() bool { return len(a.lost) == 1 && len(b.lost) == 1 }, patience, checkInterval)
}

func TestALackOfDescriptorsIsNotShownToThePeer(t *testing.T) {
	short, dials := overTCP, new(atomic.Int32)
	short.Protocol.Dial = func(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
		if dials.Add(1) > 1 {
			return nil, unix.EMFILE
		}
		return bareTCP.Dial(ctx, from, to)
	}
	a, b := openProcess(t, loopbacks{short, 1, newEngine}, 0, patience), openProcess(t, loopbacks{overTCP, 1, newEngine}, 1, patience)
	there, failed := a.add(t, b.proc()), make(chan error, 1)
	ping(t, there)
	b.expect(t, 1)
	there.Stream(transports.Header{}, a.room, func(err error) { failed <- err })
	require.ErrorIs(t, <-failed, unix.EMFILE)
	_, err := unix.Getpeername(descriptor(&there.frames))
	require.NoError(t, err, "the connection is closed")
	require.NoError(t, a.modules[0].Close())
	require.ErrorIs(t, <-b.lost, errHungUp)
}

func TestDiallingAtOnceLeavesOneConnection(t *testing.T) {
	for range 30 {
		t.Run("", func(t *testing.T) {
			a, b := openProcess(t, overTCP, 0, patience), openProcess(t, overTCP, 1, patience)
			there, back := a.add(t, b.proc()), b.add(t, a.proc())
			ping(t, there)
			ping(t, back)
			a.expect(t, 1)
			b.expect(t, 1)
			near, err := unix.Getsockname(descriptor(&there.frames))
			require.NoError(t, err)
			far, err := unix.Getpeername(descriptor(&back.frames))
			require.NoError(t, err)
			require.Equal(t, near, far)
		})
	}
}

func TestDriverSleepsOncePollingEnds(t *testing.T) {
	p := openProcess(t, overTCP, 0, patience)
	peer := openProcess(t, overTCP, 1, patience)
	r := p.modules[0].(pollingModule).engine.(*reactor)
	r.Poll()
	ping(t, peer.add(t, p.proc()))
	p.expect(t, 1)
	require.Eventually(t, func() bool { return r.gate.Waiting() && !r.polled.Load() }, patience, checkInterval)
}

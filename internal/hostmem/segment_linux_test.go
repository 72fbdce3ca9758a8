package hostmem

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/abstract"
	"github.com/mpigo/mpigo/internal/handshake"
)

func create(t testing.TB, size int) (*Segment, Ticket) {
	t.Helper()
	s, ticket, err := Create(size)
	require.NoError(t, err)
	t.Cleanup(s.Release)
	return s, ticket
}

// pair returns two mappings of a segment that is ready for use.
func pair(t testing.TB, size int) (creator, other *Segment) {
	t.Helper()
	creator, ticket := create(t, size)
	other, err := Attach(t.Context(), ticket)
	require.NoError(t, err)
	t.Cleanup(other.Release)
	require.NoError(t, creator.Commit(0, size/2))
	require.NoError(t, other.Commit(size/2, size))
	creator.Detach()
	other.Detach()
	return creator, other
}

func descriptors(t *testing.T) int {
	entries, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	return len(entries)
}

// mappings counts those whose line has a text.
func mappings(text string) (n int) {
	for line := range strings.Lines(host.Read("proc/self/maps")) {
		if strings.Contains(line, text) {
			n++
		}
	}
	return n
}

func TestSegmentIsShared(t *testing.T) {
	for _, size := range []int{1, 4096, 4097, 5<<20 + 3} {
		a, b := pair(t, size)
		require.Equal(t, make([]byte, size), b.Bytes())
		require.Equal(t, size, cap(b.Bytes()))
		a.Bytes()[size-1] = 7
		require.EqualValues(t, 7, b.Bytes()[size-1])
	}
}

func TestEveryPageIsCommitted(t *testing.T) {
	const size = 8 << 20
	s, _ := create(t, size)
	allocated := func() int {
		var stat unix.Stat_t
		require.NoError(t, unix.Fstat(int(s.file), &stat))
		return int(stat.Blocks) * 512
	}
	require.Zero(t, allocated())
	require.NoError(t, s.Commit(1, size/2+1))
	require.Greater(t, allocated(), size/2)
	require.Less(t, allocated(), size)

	b, err := Private(16 * size)
	require.NoError(t, err)
	require.Zero(t, absent(b))
}

func TestBadArguments(t *testing.T) {
	for _, size := range absurd {
		_, _, err := Create(size)
		require.ErrorContains(t, err, "not enough memory: "+strconv.Itoa(size)+" bytes")
	}
	_, _, err := Create(0)
	require.ErrorContains(t, err, "cannot have 0 bytes")
	_, err = Attach(t.Context(), Ticket{})
	require.ErrorContains(t, err, "cannot have 0 bytes")

	s, ticket := create(t, 100)
	ticket.Size = 1 << 20
	_, err = Attach(t.Context(), ticket)
	require.ErrorContains(t, err, "has 100 bytes instead of 1048576")
	for _, r := range [][2]int{{-1, 1}, {2, 1}, {0, 101}} {
		require.ErrorContains(t, s.Commit(r[0], r[1]), "not within a segment of 100")
	}
	s.Detach()
	require.ErrorContains(t, s.Commit(0, 1), "detached")
	_, err = Attach(t.Context(), ticket)
	require.ErrorContains(t, err, "its creator has ended")
}

func TestDetachLeavesOnlyTheMapping(t *testing.T) {
	pair(t, 1) // Go's poller opens descriptors on first use
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	open, mapped := descriptors(t), mappings(label)
	a, b := pair(t, 1)
	require.Equal(t, open, descriptors(t))
	require.Equal(t, mapped+2, mappings(label))
	a.Release()
	b.Release()
	require.Equal(t, mapped, mappings(label))
}

func TestSliceKeptAfterReleaseReachesNothing(t *testing.T) {
	const size = 1 << 16
	a, b := pair(t, size)
	kept := a.Bytes()
	kept[0] = 1
	a.Release()
	require.Equal(t, make([]byte, size), kept)
	runtime.GC()
	next, _ := pair(t, size)
	copy(kept, bytes.Repeat([]byte{2}, size))
	a.Release()
	require.EqualValues(t, 2, kept[0])
	require.Equal(t, []byte{1, 0}, b.Bytes()[:2])
	require.Equal(t, make([]byte, size), next.Bytes())
}

func TestReleaseDuringAccess(t *testing.T) {
	for range 50 {
		a, _ := pair(t, 1<<16)
		var release sync.WaitGroup
		b := a.Bytes()
		b[0] = 1
		a.Detach() // which waits for Go's poller, as the loop below would keep that from running
		release.Go(a.Release)
		for bytes.Count(b, []byte{1}) > 0 {
			runtime.Gosched()
		}
		release.Wait()
		require.Zero(t, b[0])
	}
}

// churn makes and releases segments, of which a few are live at a time.
func churn(t testing.TB, count, size int) {
	var live [3]*Segment
	for i := range count + len(live) {
		if s := live[i%len(live)]; s != nil {
			s.Release()
		}
		if i < count {
			s, _, err := Create(size + i%5*4096)
			require.NoError(t, err)
			live[i%len(live)] = s
		}
	}
}

func TestMappingsDoNotPileUp(t *testing.T) {
	before := mappings("")
	churn(t, 2000, 1)
	require.Less(t, mappings(""), before+100)
}

func TestManyAttachAtOnce(t *testing.T) {
	const peers = 50
	s, ticket := create(t, peers)
	require.NoError(t, s.Commit(0, peers))
	var group errgroup.Group
	for i := range peers {
		group.Go(func() error {
			other, err := Attach(t.Context(), ticket)
			if err == nil {
				other.Bytes()[i] = 1
				other.Release()
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
	require.Equal(t, bytes.Repeat([]byte{1}, peers), s.Bytes())
}

func TestOnlyTheSecretGetsTheDescriptor(t *testing.T) {
	_, ticket := create(t, 1)
	wrong := ticket
	wrong.Secret[0]++
	_, err := Attach(t.Context(), wrong)
	require.ErrorIs(t, err, handshake.ErrStranger)

	// This caller goes on to a proof, where Attach has given up.
	conn, err := ticket.Socket.Dial(t.Context(), forever)
	require.NoError(t, err)
	defer conn.Close() //nolint:errcheck // the test is over
	_, err = conn.Write(append([]byte("mpigo/1\n"), make([]byte, 24+32)...))
	require.NoError(t, err)
	answer, err := io.ReadAll(conn)
	require.NoError(t, err)
	require.Len(t, answer, 32+32, "a hello and a proof, and no byte that carries a descriptor")
}

func TestCallersThatStallDelayNobody(t *testing.T) {
	s, ticket := create(t, 1)
	var stalled []net.Conn
	for range 2 * maxForeign {
		conn, err := ticket.Socket.Dial(t.Context(), forever)
		require.NoError(t, err)
		stalled = append(stalled, conn)
	}
	other, err := Attach(t.Context(), ticket)
	require.NoError(t, err)
	other.Release()
	s.Detach()
	for _, conn := range stalled {
		_, err := conn.Read(make([]byte, 1))
		require.ErrorIs(t, err, io.EOF)
		require.NoError(t, conn.Close())
	}
}

func TestAttachCallsAgainUntilItsContextEnds(t *testing.T) {
	ticket := Ticket{Socket: abstract.NewName(), Size: 1}
	listener, err := net.ListenUnix("unix", ticket.Socket.Address())
	require.NoError(t, err)
	defer listener.Close() //nolint:errcheck // the test is over
	ctx, cancel := context.WithCancelCause(t.Context())
	failed, cause := make(chan error), errors.New("the creator has failed")
	go func() {
		_, err := Attach(ctx, ticket)
		failed <- err
	}()
	first, err := listener.Accept()
	require.NoError(t, err)
	require.NoError(t, first.Close())
	second, err := listener.Accept()
	require.NoError(t, err)
	cancel(cause)
	require.ErrorIs(t, <-failed, cause)
	require.NoError(t, second.Close())
}

func BenchmarkSegment(b *testing.B) {
	for _, size := range []int{64, 1 << 20} {
		for _, attach := range []bool{false, true} {
			b.Run(strconv.Itoa(size)+"/attach="+strconv.FormatBool(attach), func(b *testing.B) {
				for b.Loop() {
					s, ticket, err := Create(size)
					require.NoError(b, err)
					if attach {
						other, err := Attach(b.Context(), ticket)
						require.NoError(b, err)
						other.Release()
					}
					require.NoError(b, s.Commit(0, size))
					s.Release()
				}
			})
		}
	}
}

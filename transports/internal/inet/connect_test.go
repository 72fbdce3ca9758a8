package inet

import (
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/internal/ports"
	"github.com/mpigo/mpigo/transports"
)

func TestOneMachineListensOnLoopbackOnly(t *testing.T) {
	cards, err := unmarshalCards(openProcess(t, overTCP, 0, patience).proc().Cards)
	require.NoError(t, err)
	for _, p := range addrs(cards) {
		require.True(t, p.Addr().IsLoopback(), p)
	}
}

func TestListensWithinThePortRange(t *testing.T) {
	// The range is below the ports that systems hand out, so none is in it by chance.
	within := Transport{Protocol: bareTCP, Include: []string{"127.0.0.1/32"}, Ports: ports.Range{First: 20000, Last: 20099}}
	a, b := openProcess(t, within, 0, patience), openProcess(t, within, 1, patience)
	there := a.add(t, b.proc())
	port := there.frames.rail.ways[0].to.Port()
	require.True(t, within.Ports.First <= port && port <= within.Ports.Last, port)
	ping(t, there)
	b.expect(t, 1)

	within.Ports = ports.Range{First: port, Last: port}
	_, err := within.Open(transports.Config{Secret: []byte(testSecret), Timeout: patience})
	require.ErrorContains(t, err, "no port of port_range")
}

func TestIPv6Loopback(t *testing.T) {
	v6 := Transport{Protocol: bareTCP, Include: []string{"::1/128"}}
	all, err := systemDevices()
	require.NoError(t, err)
	if _, err := v6.choose(all, true); err != nil {
		t.Skip(err)
	}
	a, b := openProcess(t, v6, 0, patience), openProcess(t, v6, 1, patience)
	ping(t, a.add(t, b.proc()))
	b.expect(t, 1)
}

func TestFramesMayPrecedeTheReceiversAddProcs(t *testing.T) {
	for first := range 2 {
		a, b := openProcess(t, overTCP, first, patience), openProcess(t, overTCP, 1-first, patience)
		ping(t, a.add(t, b.proc()))
		b.expect(t, 1)
		back := b.add(t, a.proc())
		ping(t, back)
		a.expect(t, 1)
		require.Nil(t, back.frames.stopDial, "the answer has dialled")
	}
}

func TestManyPeersShareAModule(t *testing.T) {
	hub := openProcess(t, overTCP, 0, patience)
	for i := 1; i < 8; i++ {
		spoke := openProcess(t, overTCP, i, patience)
		ping(t, spoke.add(t, hub.proc()))
		hub.expect(t, int64(i))
		out := hub.add(t, spoke.proc())
		const streams = 16 // more than the socket holds
		for range streams {
			out.Stream([4]uint64{}, hub.room, func(error) {})
		}
		spoke.expect(t, streams)
	}
}

// A slowPlacer takes no stream until allowed is closed.
type slowPlacer struct {
	*process
	asked, allowed chan struct{}
}

func (s slowPlacer) From(int) transports.Inbox { return s }

func (s slowPlacer) Place(h transports.Header, size int) ([]byte, error) {
	close(s.asked)
	<-s.allowed
	return s.process.Place(h, size)
}

func TestAFrameOvertakesAStreamThatHasBeenWritten(t *testing.T) {
	plain := loopbacks{overTCP, 1, newPlainEngine} // whose readers may block
	a, b := openProcess(t, plain, 0, patience), slowPlacer{newProcess(1), make(chan struct{}), make(chan struct{})}
	b.open(t, plain, b, patience)
	defer close(b.allowed)
	there := a.add(t, b.proc())
	there.Stream(transports.Header{}, []byte{1}, func(error) {})
	<-b.asked
	ping(t, there)
	b.expect(t, 1)
}

// redirect returns p's cards with the first leading to another port.
func redirect(t *testing.T, p *process, port uint16) [][]byte {
	cards := p.proc().Cards
	c, err := unmarshalCard(cards[0])
	require.NoError(t, err)
	c.addresses[0].AddrPort = netip.AddrPortFrom(c.addresses[0].Addr(), port)
	cards[0] = c.marshal()
	return cards
}

func TestRailFallsBackToAnotherAddress(t *testing.T) {
	for name, serve := range map[string]func(net.Conn){
		"hangs up":  func(net.Conn) {},
		"is silent": func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) },
		"is another job": func(conn net.Conn) {
			_, _ = handshake.Credentials{Secret: []byte("other"), Purpose: bareTCP.Name, Timeout: patience}.Accept(conn)
		},
		"is another process": func(conn net.Conn) {
			_, _ = handshake.Credentials{Secret: []byte(testSecret), Purpose: bareTCP.Name, Index: 5, Timeout: patience}.Accept(conn)
			_, _ = io.Copy(io.Discard, conn)
		},
	} {
		t.Run("the first "+name, func(t *testing.T) {
			wrong, port, err := bareTCP.listen(netip.MustParseAddr("127.0.0.1"), ports.Range{})
			require.NoError(t, err)
			t.Cleanup(func() { _ = wrong.Close() })
			go func() {
				if conn, err := wrong.Accept(); err == nil {
					serve(conn)
					_ = conn.Close()
				}
			}()
			two := loopbacks{overTCP, 2, newEngine}
			a, b := openProcess(t, two, 0, 3*brief), openProcess(t, two, 1, 3*brief)
			peer := b.proc()
			peer.Cards = redirect(t, b, port)
			ping(t, a.add(t, peer))
			b.expect(t, 1)

			back := b.add(t, a.proc())
			ping(t, back)
			a.expect(t, 1)
			require.Nil(t, back.frames.stopDial, "the connection has gone to the listener's module, not the rail's")
		})
	}
}

func TestStrangersAreDroppedAndTheJobGoesOn(t *testing.T) {
	a, b := openProcess(t, overTCP, 0, brief), openProcess(t, overTCP, 1, brief)
	claim := func(secret string, index int, module uint32) func(net.Conn) {
		return func(conn net.Conn) {
			_, _ = handshake.Credentials{Secret: []byte(secret), Purpose: bareTCP.Name, Index: index, Timeout: patience}.Dial(conn)
			_, _ = conn.Write(append(append(binary.BigEndian.AppendUint32(nil, module), byte(sent)), frame(sent, 0, "")...))
		}
	}
	there := b.add(t, a.proc())
	for name, act := range map[string]func(net.Conn){
		"silence":         func(net.Conn) {},
		"a frame":         func(conn net.Conn) { _, _ = conn.Write(frame(sent, 0, "")) },
		"another job":     claim("other", 1, 0),
		"no such process": claim(testSecret, 8, 0),
		"no such module":  claim(testSecret, 1, 9),
	} {
		conn, err := bareTCP.Dial(t.Context(), netip.Addr{}, there.frames.rail.ways[0].to)
		require.NoError(t, err)
		act(conn)
		require.NoError(t, conn.SetDeadline(time.Now().Add(patience)))
		_, err = io.Copy(io.Discard, conn)
		require.NotErrorIs(t, err, os.ErrDeadlineExceeded, name)
		require.NoError(t, conn.Close())
	}
	ping(t, there)
	a.expect(t, 1)
	require.Empty(t, a.lost)
}

package inet

import (
	"bytes"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/internal/ports"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/transporttest"
)

// encrypted is a transport with the parameter encryption on.
type encrypted struct{ transports.Transport }

func (e encrypted) Open(config transports.Config) ([]transports.Module, error) {
	config.Encryption = transports.EncryptAll
	return e.Transport.Open(config)
}

var engines = map[string]func() (engine, error){"own engine": newEngine, "plain engine": newPlainEngine}

func TestConformanceOverTLS(t *testing.T) {
	for name, newEngine := range engines {
		t.Run(name, func(t *testing.T) {
			transporttest.RunWithTimeout(t, encrypted{loopbacks{overTCP, 1, newEngine}}, brief)
		})
	}
}

// A path stands between a dialer and a listener, and sees what the dialer writes.
type path struct {
	change atomic.Bool // the last byte of the next piece
	mu     sync.Mutex
	seen   bytes.Buffer
}

// A pathWriter passes that on in pieces that cut records at every place.
type pathWriter struct {
	*path
	to net.Conn
}

func (w pathWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.change.Swap(false) {
		p[len(p)-1]++
	}
	w.seen.Write(p)
	for rest := p; len(rest) > 0; rest = rest[min(len(rest), 1021):] {
		if _, err := w.to.Write(rest[:min(len(rest), 1021)]); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// between returns a's endpoint for b, whose connections go through the path.
func (p *path) between(t *testing.T, a, b *process) *endpoint {
	listener, port, err := bareTCP.listen(netip.MustParseAddr("127.0.0.1"), ports.Range{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	cards, err := unmarshalCards(b.proc().Cards)
	require.NoError(t, err)
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", cards[0].addresses[0].String())
			if err != nil {
				t.Error(err)
				return
			}
			pass := func(to io.Writer, from net.Conn) {
				_, _ = io.Copy(to, from)
				_, _ = near.Close(), far.Close()
			}
			go pass(pathWriter{p, far}, near)
			go pass(near, far)
		}
	}()
	peer := b.proc()
	peer.Cards = redirect(t, b, port)
	return a.add(t, peer)
}

func TestThePathCanNeitherReadNorChange(t *testing.T) {
	const text = "a known payload"
	payload := bytes.Repeat([]byte(text), 1<<20/len(text))
	for name, newEngine := range engines {
		t.Run(name, func(t *testing.T) {
			transport := encrypted{loopbacks{overTCP, 1, newEngine}}
			a, b, p := openProcess(t, transport, 0, patience), openProcess(t, transport, 1, patience), new(path)
			there := p.between(t, a, b)
			require.NoError(t, there.Send(transports.Header{}, payload[:maxFrame]))
			there.Stream(transports.Header{}, payload, func(error) {})
			b.expect(t, 2)
			require.Equal(t, payload, b.room[:len(payload)])
			p.mu.Lock()
			require.Greater(t, p.seen.Len(), len(payload))
			require.False(t, bytes.Contains(p.seen.Bytes(), []byte(text)))
			p.mu.Unlock()

			p.change.Store(true)
			ping(t, there)
			require.ErrorContains(t, <-b.lost, "changed on its way")
			require.EqualValues(t, 2, b.arrived.Load())
		})
	}
}

func TestAPeerConnectsThroughAFloodOfStrangers(t *testing.T) {
	a, b := openProcess(t, overTCP, 0, patience), openProcess(t, overTCP, 1, patience)
	there := a.add(t, b.proc())
	var flood []net.Conn
	for range 2 * handshake.MaxStrangers {
		conn, err := bareTCP.Dial(t.Context(), netip.Addr{}, there.frames.rail.ways[0].to)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		flood = append(flood, conn)
	}
	ping(t, there)
	b.expect(t, 1)
	for _, conn := range flood[:handshake.MaxStrangers] {
		require.NoError(t, conn.SetDeadline(time.Now().Add(patience/2)))
		_, err := conn.Read(make([]byte, 1))
		require.ErrorIs(t, err, io.EOF)
	}
}

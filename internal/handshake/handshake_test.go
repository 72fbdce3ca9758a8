package handshake

import (
	"bytes"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

var ours = Credentials{Secret: []byte("the job's secret"), Purpose: "test", Index: 3, Timeout: time.Minute}

// A tap records what is written to a connection.
type tap struct {
	net.Conn
	written bytes.Buffer
}

func (t *tap) Write(p []byte) (int, error) {
	t.written.Write(p)
	return t.Conn.Write(p)
}

type outcome struct {
	peer    int
	err     error
	written []byte
}

func shake(dialer, listener Credentials) (dialed, accepted outcome) {
	a, b := net.Pipe()
	run := func(conn net.Conn, side func(Conn) (int, error)) outcome {
		t := &tap{Conn: conn}
		peer, err := side(t)
		_ = conn.Close()
		return outcome{peer, err, t.written.Bytes()}
	}
	done := make(chan outcome)
	go func() { done <- run(b, listener.Accept) }()
	return run(a, dialer.Dial), <-done
}

// A script plays fixed bytes and discards the answers.
type script struct{ io.Reader }

func (script) Write(p []byte) (int, error) { return len(p), nil }
func (script) SetDeadline(time.Time) error { return nil }

func TestPeersLearnEachOthersIndexAndNoSecret(t *testing.T) {
	launcher := ours
	launcher.Index = -1
	dialed, accepted := shake(ours, launcher)
	require.NoError(t, dialed.err)
	require.NoError(t, accepted.err)
	require.Equal(t, [2]int{-1, 3}, [2]int{dialed.peer, accepted.peer})
	require.NotContains(t, string(dialed.written)+string(accepted.written), string(ours.Secret))

	_, err := ours.Accept(script{bytes.NewReader(dialed.written)})
	require.ErrorIs(t, err, ErrStranger, "a replay")
}

func TestStrangersAreRefused(t *testing.T) {
	otherJob, otherPurpose := ours, ours
	otherJob.Secret, otherPurpose.Purpose = []byte("another secret"), "other"
	for _, stranger := range []Credentials{otherJob, otherPurpose} {
		dialed, accepted := shake(stranger, ours)
		require.ErrorIs(t, dialed.err, ErrStranger)
		require.Error(t, accepted.err)
	}
}

func TestSilenceMeetsTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, _ := net.Pipe()
		_, err := ours.Accept(conn)
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	})
}

func FuzzNoScriptPasses(f *testing.F) {
	dialed, accepted := shake(ours, ours)
	f.Add(dialed.written)
	f.Add(accepted.written)
	f.Add([]byte("GET / HTTP/1.1\r\n\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, side := range []func(Conn) (int, error){ours.Dial, ours.Accept} {
			_, err := side(script{bytes.NewReader(data)})
			require.Error(t, err)
		}
	})
}

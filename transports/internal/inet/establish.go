package inet

import (
	"context"
	"io"
	"net"

	"github.com/mpigo/mpigo/internal/dial"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/sockets"
)

// Both processes may dial at once, and each at several addresses. So the lower
// one decides: it keeps the first connection that it sees proved, and sends its
// verdict on each. Neither writes a frame before that, so none can be overtaken.
const (
	verdictKept    = 'K'
	verdictDropped = 'S'
)

// establish has prove find the endpoint for conn, and then attaches or closes
// conn. It returns nil if the endpoint has a connection, or is about to.
func establish(ctx context.Context, conn net.Conn, prove func() (*endpoint, error)) error {
	var e *endpoint
	var kept bool
	err := dial.Handshake(ctx, conn, func() (err error) {
		e, err = prove()
		if err == nil && e.peer < e.module.Process {
			kept, err = e.awaitVerdict(conn)
		}
		return err
	})
	if err == nil && e.peer > e.module.Process {
		kept, err = e.giveVerdict(conn)
	}
	if err == nil && kept {
		e.attach(conn)
		return nil
	}
	_ = conn.Close()
	if kept {
		e.lose(err)
	}
	return err
}

// read fills p from a connection that is being established, within the timeout.
func (s *instance) read(conn net.Conn, p []byte) error {
	return liveness.Within(conn, s.Timeout, func() error {
		_, err := io.ReadFull(conn, p)
		return err
	})
}

func (e *endpoint) awaitVerdict(conn net.Conn) (kept bool, err error) {
	var verdict [1]byte
	err = e.module.read(conn, verdict[:])
	return verdict[0] == verdictKept, err
}

// giveVerdict does not wait: the connection's buffer is all but empty.
func (e *endpoint) giveVerdict(conn net.Conn) (kept bool, err error) {
	e.mu.Lock()
	kept, err = !e.chosen, e.err
	e.chosen = true
	e.mu.Unlock()
	if err != nil {
		return false, err
	}
	verdict := []byte{verdictDropped}
	if kept {
		verdict[0] = verdictKept
	}
	_, err = sockets.Write(conn, verdict)
	return kept, err
}

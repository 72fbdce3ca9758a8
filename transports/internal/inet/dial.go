package inet

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"time"

	"github.com/mpigo/mpigo/internal/dial"
	"github.com/mpigo/mpigo/internal/sockets"
)

// maxHeadStart is how long an address has to itself before the next is tried as
// well. It outlasts the retransmission of one lost SYN.
const maxHeadStart = 2 * time.Second

// startDial starts connecting, on the endpoint's first use. It is called with mu.
func (e *endpoint) startDial() {
	if e.stopDial != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	e.stopDial = cancel
	r := e.rail
	e.module.goroutines.Go(func() { e.dial(ctx, r) })
}

// dial gives up when ctx ends, as it does once the endpoint is connected or lost.
func (e *endpoint) dial(ctx context.Context, r rail) {
	headStart := min(maxHeadStart, e.module.Timeout/time.Duration(2*len(r.ways)))
	err := dial.Race(ctx, r.ways, headStart, func(w way) error {
		if err := e.dialOne(ctx, w, r.remote); err != nil {
			return fmt.Errorf("%v: %w", w, err)
		}
		return nil
	})
	e.mu.Lock()
	chosen := e.chosen
	e.mu.Unlock()
	if err != nil && !chosen {
		e.lose(err)
	}
}

func (e *endpoint) dialOne(ctx context.Context, w way, remote int) error {
	conn, err := e.module.protocol.Dial(ctx, w.from, w.to)
	if err != nil {
		return err
	}
	return establish(ctx, conn, func() (*endpoint, error) { return e, e.introduce(conn, remote) })
}

// introduce proves both ends, and names the module that the connection is for:
// any of the peer's listeners may have taken it.
func (e *endpoint) introduce(conn net.Conn, remote int) error {
	peer, err := e.module.credentials.Dial(conn)
	if err != nil {
		return err
	}
	if peer != e.peer {
		return fmt.Errorf("process %d answers in place of %d", peer, e.peer)
	}
	_, err = sockets.Write(conn, binary.BigEndian.AppendUint32(nil, uint32(remote)))
	return err
}

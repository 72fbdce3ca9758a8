package inet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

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
	err := e.dialAll(ctx, r)
	e.mu.Lock()
	chosen := e.chosen
	e.mu.Unlock()
	if err != nil && !chosen {
		e.lose(err)
	}
}

// dialAll tries each way once the one before has failed or had its head start.
// It returns nil if the rail has got a connection, or is about to.
func (e *endpoint) dialAll(ctx context.Context, r rail) error {
	headStart := min(maxHeadStart, e.module.Timeout/time.Duration(2*len(r.ways)))
	errs := make([]error, len(r.ways))
	var attempts sync.WaitGroup
	for i, w := range r.ways {
		failed := make(chan struct{})
		attempts.Go(func() {
			if errs[i] = e.dialOne(ctx, w, r.remote); errs[i] != nil {
				errs[i] = fmt.Errorf("%v: %w", w, errs[i])
				close(failed)
			}
		})
		select {
		case <-failed:
		case <-time.After(headStart):
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			break
		}
	}
	attempts.Wait()
	if slices.Contains(errs, nil) {
		return nil
	}
	return errors.Join(errs...)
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

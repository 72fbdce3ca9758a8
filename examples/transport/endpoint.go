package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"

	"github.com/mpigo/mpigo/transports"
)

// A prefix goes before each payload on a socket.
type prefix struct {
	Header   transports.Header
	Size     uint32
	Streamed bool
}

type frame struct {
	prefix
	payload []byte
	done    func(error)
}

// An endpoint queues frames for a goroutine that writes them, so that neither
// Send nor Stream waits for the peer.
type endpoint struct {
	queued chan struct{} // holds a token when the queue may have grown

	mu    sync.Mutex
	queue []frame
	err   error // why nothing more is taken
}

func newEndpoint(m *module, peer int, conn net.Conn) *endpoint {
	e := &endpoint{queued: make(chan struct{}, 1)}
	m.goroutines.Go(func() {
		var err error
		for err == nil {
			select {
			case <-e.queued:
			case <-m.open.Done():
				err = net.ErrClosed
			}
			err = e.write(conn, err)
		}
		_ = e.write(conn, err)
		m.lose(m.Sink.From(peer), err)
	})
	return e
}

func (e *endpoint) Send(h transports.Header, payload []byte) error {
	return e.push(frame{prefix{h, uint32(len(payload)), false}, bytes.Clone(payload), func(error) {}})
}

func (e *endpoint) Stream(h transports.Header, payload []byte, done func(error)) {
	if err := e.push(frame{prefix{h, uint32(len(payload)), true}, payload, done}); err != nil {
		done(err)
	}
}

func (e *endpoint) push(f frame) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.err == nil {
		e.queue = append(e.queue, f)
	}
	select {
	case e.queued <- struct{}{}:
	default:
	}
	return e.err
}

// write empties the queue: onto w, or if err is not nil by failing every frame,
// now and later. It returns the first error.
func (e *endpoint) write(w io.Writer, err error) error {
	e.mu.Lock()
	frames := e.queue
	e.queue, e.err = nil, err
	e.mu.Unlock()
	for _, f := range frames {
		if err == nil {
			err = binary.Write(w, binary.LittleEndian, f.prefix)
		}
		if err == nil {
			_, err = w.Write(f.payload)
		}
		f.done(err)
	}
	return err
}

// receive passes frames to inbox until that or r fails.
func receive(r io.Reader, inbox transports.Inbox) (err error) {
	buffer := make([]byte, eagerLimit)
	for err == nil {
		var p prefix
		switch err = binary.Read(r, binary.LittleEndian, &p); {
		case err != nil:
		case p.Streamed:
			var dst []byte
			if dst, err = inbox.Place(p.Header, int(p.Size)); err == nil {
				_, err = io.ReadFull(r, dst)
				inbox.Placed(p.Header, int(p.Size), err)
			}
		case p.Size > eagerLimit:
			err = errors.New("a frame is too long")
		default:
			if _, err = io.ReadFull(r, buffer[:p.Size]); err == nil {
				err = inbox.Send(p.Header, buffer[:p.Size])
			}
		}
	}
	return err
}

package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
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
	alive  context.Context // its cause says why nothing more is taken
	end    context.CancelCauseFunc
	queued chan struct{} // holds a token when the queue may have grown

	mu    sync.Mutex
	queue []frame
}

func newEndpoint(open context.Context) *endpoint {
	e := &endpoint{queued: make(chan struct{}, 1)}
	e.alive, e.end = context.WithCancelCause(open)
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
	if err := context.Cause(e.alive); err != nil {
		return err
	}
	e.queue = append(e.queue, f)
	select {
	case e.queued <- struct{}{}:
	default:
	}
	return nil
}

// transmit writes frames until the endpoint ends, and then fails those that are left.
func (e *endpoint) transmit(w io.Writer) {
	for ended := false; !ended; {
		select {
		case <-e.queued:
		case <-e.alive.Done():
			ended = true
		}
		e.mu.Lock()
		frames := e.queue
		e.queue = nil
		e.mu.Unlock()
		for _, f := range frames {
			err := context.Cause(e.alive)
			if err == nil {
				err = binary.Write(w, binary.LittleEndian, f.prefix)
			}
			if err == nil {
				_, err = w.Write(f.payload)
			}
			f.done(err)
			if err != nil {
				e.end(err)
			}
		}
	}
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

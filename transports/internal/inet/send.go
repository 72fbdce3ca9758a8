package inet

import (
	"fmt"

	"github.com/mpigo/mpigo/transports"
)

// maxWrites bounds how long one caller writes for others.
const maxWrites = 16

func (e *endpoint) Send(h transports.Header, payload []byte) error {
	if err := e.lockAndQueue(h, payload); err != nil {
		return err
	}
	e.pushAndUnlock()
	return nil
}

// lockAndQueue adds a frame to the queue. Unless it fails, it returns with mu locked.
func (e *endpoint) lockAndQueue(h transports.Header, payload []byte) error {
	if !sent.allows(len(payload)) {
		return fmt.Errorf("no %v frame can have %d bytes", e.module.protocol, len(payload))
	}
	e.mu.Lock()
	if err := e.err; err != nil {
		e.mu.Unlock()
		return err
	}
	e.queue.frames = append(appendPrefix(e.queue.frames, sent, h, len(payload)), payload...)
	return nil
}

func (e *endpoint) Stream(h transports.Header, payload []byte, done func(error)) {
	if !streamed.allows(len(payload)) {
		done(fmt.Errorf("no %v stream can have %d bytes", e.module.protocol, len(payload)))
		return
	}
	e.mu.Lock()
	if err := e.err; err != nil {
		e.mu.Unlock()
		done(err)
		return
	}
	e.queue.streams = append(e.queue.streams, stream{h, payload, done})
	e.pushAndUnlock()
}

// pushAndUnlock sees to it that the queue gets written: now if that takes no
// waiting, and otherwise together with whatever joins it meanwhile.
func (e *endpoint) pushAndUnlock() {
	e.coalescer.stopHolding()
	var err error
	switch {
	case e.socket == nil:
		e.startDial()
	case e.waiting:
	case e.socket.blocks():
		err = e.wait(true)
	default:
		_, err = e.flush()
	}
	e.unlock(err)
}

// resume writes for the engine, and reports whether any bytes went.
func (e *endpoint) resume() bool {
	e.mu.Lock()
	wrote, err := e.flush()
	e.unlock(err)
	return wrote
}

// unlock unlocks mu, and loses the peer if err is not nil.
func (e *endpoint) unlock(err error) {
	e.mu.Unlock()
	if err != nil {
		e.lose(err)
	}
}

// flush writes until the socket is full, unless another goroutine does, and
// leaves the rest to the engine. It is called with mu, which it unlocks to write.
func (e *endpoint) flush() (wrote bool, err error) {
	if e.err != nil || !e.writing.TryLock() {
		return false, nil
	}
	defer e.writing.Unlock()
	s, b := e.socket, &e.batch
	for range maxWrites {
		if b.empty() {
			if e.queue.empty() {
				break
			}
			e.queue.fill(b)
		}
		e.mu.Unlock()
		n, err := s.write(b.head, b.body)
		b.advance(n)
		e.mu.Lock()
		wrote = wrote || n > 0
		if err != nil || e.err != nil {
			return wrote, err
		}
		if n == 0 {
			break
		}
	}
	return wrote, e.wait(!b.empty() || !e.queue.empty())
}

// wait tells the engine whether there is more to write. It is called with mu.
func (e *endpoint) wait(more bool) error {
	if !more && !e.waiting {
		return nil
	}
	e.waiting = more
	return e.socket.wantResume(more)
}

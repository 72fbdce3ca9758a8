package inet

import (
	"fmt"

	"github.com/mpigo/mpigo/transports"
)

// maxWrites bounds how long one caller writes for others.
const maxWrites = 16

func (c *channel) send(h transports.Header, payload []byte) error {
	if err := c.lockAndQueue(h, payload); err != nil {
		return err
	}
	c.pushAndUnlock()
	return nil
}

// lockAndQueue adds a frame to the queue. Unless it fails, it returns with mu locked.
func (c *channel) lockAndQueue(h transports.Header, payload []byte) error {
	if !sent.allows(len(payload)) {
		return fmt.Errorf("no %v frame can have %d bytes", c.module.protocol, len(payload))
	}
	c.mu.Lock()
	if err := c.err; err != nil {
		c.mu.Unlock()
		return err
	}
	c.queue.frames = append(appendPrefix(c.queue.frames, sent, h, len(payload)), payload...)
	return nil
}

func (c *channel) stream(h transports.Header, payload []byte, done func(error)) {
	if !streamed.allows(len(payload)) {
		done(fmt.Errorf("no %v stream can have %d bytes", c.module.protocol, len(payload)))
		return
	}
	c.mu.Lock()
	if err := c.err; err != nil {
		c.mu.Unlock()
		done(err)
		return
	}
	c.queue.streams = append(c.queue.streams, stream{h, payload, done})
	c.pushAndUnlock()
}

// pushAndUnlock sees to it that the queue gets written: now if that takes no
// waiting, and otherwise together with whatever joins it meanwhile.
func (c *channel) pushAndUnlock() {
	c.coalescer.stopHolding()
	var err error
	switch {
	case c.socket == nil:
		c.startDial()
	case c.waiting:
	case c.socket.blocks():
		err = c.wait(true)
	default:
		_, err = c.flush()
	}
	c.unlock(err)
}

// resume writes for the engine, and reports whether any bytes went.
func (c *channel) resume() bool {
	c.mu.Lock()
	wrote, err := c.flush()
	c.unlock(err)
	return wrote
}

// unlock unlocks mu, and loses the peer if err is not nil.
func (c *channel) unlock(err error) {
	c.mu.Unlock()
	if err != nil {
		c.endpoint.lose(err)
	}
}

// flush writes until the socket is full, unless another goroutine does, and
// leaves the rest to the engine. It is called with mu, which it unlocks to write.
func (c *channel) flush() (wrote bool, err error) {
	if c.err != nil || !c.writing.TryLock() {
		return false, nil
	}
	defer c.writing.Unlock()
	s, b := c.socket, &c.batch
	for range maxWrites {
		if b.empty() {
			if c.queue.empty() {
				break
			}
			c.queue.fill(b)
		}
		c.mu.Unlock()
		n, err := s.write(b.head, b.body)
		b.advance(n)
		c.mu.Lock()
		wrote = wrote || n > 0
		if err != nil || c.err != nil {
			return wrote, err
		}
		if n == 0 {
			break
		}
	}
	return wrote, c.wait(!b.empty() || !c.queue.empty())
}

// wait tells the engine whether there is more to write. It is called with mu.
func (c *channel) wait(more bool) error {
	if !more && !c.waiting {
		return nil
	}
	c.waiting = more
	return c.socket.wantResume(more)
}

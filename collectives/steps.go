package collectives

import (
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/typemap"
)

// send starts a send, which the next wait finishes.
func (c *Call) send(to int, buf []byte) { c.startSend(to, typemap.Contiguous(buf), false) }

// sendDuplex is send for a rank that is about to receive as much. Between two ranks it goes
// before the receive. Over TCP, a peer that gets a CTS before the RTS puts its own CTS behind
// its data, and the two directions then take turns.
func (c *Call) sendDuplex(to int, buf []byte) { c.startSend(to, typemap.Contiguous(buf), true) }

func (c *Call) startSend(to int, buf typemap.Buffer, duplex bool) {
	switch c.state {
	case running, starting:
		c.pending++
		c.check(c.messenger.Send(c.member(to), buf, duplex))
	case recording:
		c.pending++
		s := c.schedule.add(sendStep)
		s.peer, s.a, s.aMap, s.duplex = int32(c.member(to)), buf.Bytes, buf.Map, duplex
	}
}

// sendWait is send and wait.
func (c *Call) sendWait(to int, buf []byte) {
	c.send(to, buf)
	c.wait()
}

// recv starts a receive, which the next wait finishes.
func (c *Call) recv(from int, buf []byte) { c.startRecv(from, typemap.Contiguous(buf), Copy) }

func (c *Call) startRecv(from int, buf typemap.Buffer, mode Mode) {
	switch c.state {
	case running, starting:
		c.pending++
		c.check(c.messenger.Recv(c.member(from), buf, mode))
	case recording:
		c.pending++
		s := c.schedule.add(recvStep)
		s.peer, s.dst, s.dstMap = int32(c.member(from)), buf.Bytes, buf.Map
	}
}

// recvWait is recv and wait, for a rank that has nothing borrowed.
func (c *Call) recvWait(from int, buf []byte) {
	if c.state != running {
		c.recv(from, buf)
		c.waitPending()
		return
	}
	c.pending = 0
	c.check(c.messenger.Recv(c.member(from), typemap.Contiguous(buf), CopyAndWait))
}

// sendRecv is sendDuplex and recvWait.
func (c *Call) sendRecv(to int, out []byte, from int, in []byte) {
	if c.state != running {
		c.sendDuplex(to, out)
		c.recv(from, in)
		c.waitPending()
		return
	}
	c.pending = 0
	c.check(c.messenger.SendRecv(c.member(to), out, c.member(from), in))
}

// startBorrow starts a receive whose message is only to be read, where waitPayloads
// says it is: in inbox, or in the sender's buffer. A schedule needs to know its
// operands in advance, so a non-blocking call always uses inbox.
func (c *Call) startBorrow(from int, inbox []byte) {
	mode := Copy
	if c.state == running {
		mode = Borrow
	}
	c.startRecv(from, typemap.Contiguous(inbox), mode)
	c.payloads = append(c.payloads, inbox)
}

// borrow is startBorrow and waitPayloads, for a single message.
func (c *Call) borrow(from int, inbox []byte) []byte {
	c.startBorrow(from, inbox)
	return c.waitPayloads()[0]
}

// startAllocate starts a receive of any length. It is for blocking calls only.
func (c *Call) startAllocate(from int) {
	c.startRecv(from, typemap.Buffer{}, Allocate)
	c.payloads = append(c.payloads, nil)
}

// waitPayloads waits for the receives that borrow or allocate, and returns their
// messages in order. The list and what has been borrowed last until wait, which
// must come before any other receive. After an error the messages mean nothing.
func (c *Call) waitPayloads() [][]byte {
	payloads := c.payloads
	switch {
	case c.state != running:
		// Nothing is borrowed, so waiting for the sends too cannot deadlock.
		c.waitPending()
	case len(payloads) > 0:
		c.check(c.messenger.Payloads(payloads))
	}
	return payloads
}

// wait finishes every pending operation, after returning what has been borrowed.
func (c *Call) wait() {
	c.waitPending()
	if len(c.payloads) > 0 {
		clear(c.payloads)
		c.payloads = c.payloads[:0]
	}
}

func (c *Call) waitPending() {
	if c.pending == 0 {
		return
	}
	c.pending = 0
	if c.state == starting && !c.messenger.Test() {
		c.state = recording
	}
	if c.state == recording {
		c.schedule.add(waitStep)
	} else {
		c.check(c.messenger.Wait())
	}
}

// copy copies src to the start of dst, unless it is there already.
func (c *Call) copy(dst, src []byte) {
	switch {
	case c.state < recording:
		move(dst, src)
	case c.state == recording && len(src) > 0 && !memory.Same(dst, src):
		c.apply(func(dst, src []byte, _ int) { move(dst, src) }, dst, src, 0)
	}
}

// copyData is copy for buffers of one size that need not be contiguous.
func (c *Call) copyData(dst, src typemap.Buffer) {
	switch {
	case c.state == failed || typemap.Same(dst, src):
	case c.state == recording:
		s := c.schedule.add(copyStep)
		s.dst, s.dstMap, s.a, s.aMap = dst.Bytes, dst.Map, src.Bytes, src.Map
	default:
		typemap.Copy(dst, src, 0, src.Size())
	}
}

// apply runs local work that writes dst and reads src. It is one step of a schedule,
// however many pieces f copies.
func (c *Call) apply(f func(dst, src []byte, n int), dst, src []byte, n int) {
	switch c.state {
	case running, starting:
		f(dst, src, n)
	case recording:
		s := c.schedule.add(applyStep)
		s.f, s.dst, s.a, s.n = f, dst, src, n
	}
}

// reduce sets dst to the combination of a, on the left, and b.
func (c *Call) reduce(dst, a, b []byte) {
	switch c.state {
	case running, starting:
		c.op.Apply(dst, a, b)
	case recording:
		s := c.schedule.add(reduceStep)
		s.dst, s.a, s.b = dst, a, b
	}
}

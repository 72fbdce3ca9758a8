//go:build verbs && linux && cgo

package verbs

import "github.com/mpigo/mpigo/transports/verbs/internal/ibv"

// Everything here is called with the module's draining.

// complete acts on a completion. An error means that the module is broken. The
// ID tells what has completed, as a completion with an error has no opcode.
func (m *module) complete(c *ibv.Completion) error {
	switch id := c.ID(); {
	case id < firstSend:
		return m.completeReceive(c)
	case id < firstDatagram:
		m.completeRequest(c)
		return nil
	case id == datagramOut:
		<-m.datagramOut
		return c.Err()
	default:
		if err := c.Err(); err != nil {
			return err
		}
		m.receiveDatagram(m.buffer(id)[:c.Size()])
		return m.expect(id)
	}
}

// completeRequest acts on the completion of a send, a write or a read.
func (m *module) completeRequest(c *ibv.Completion) {
	m.mu.Lock()
	e := m.byQP[c.QP()]
	if err := c.Err(); err != nil {
		e.stop(err)
	}
	r := e.retire(c.ID())
	switch {
	case e.err == nil && r.fills != nil:
		m.unlock()
		if err := e.finishRead(r.fills); err != nil {
			_ = e.fail(err)
		}
	case e.err == nil && r.last:
		t := e.incomplete.pop()
		m.unlock()
		e.finishTransfer(t)
	default:
		m.unlock()
	}
}

func (m *module) completeReceive(c *ibv.Completion) error {
	var msg message
	err := c.Err()
	if err == nil {
		err = msg.parse(m.buffer(c.ID())[:c.Size()])
	}
	m.mu.Lock()
	e := m.byQP[c.QP()]
	e.detector.Heard()
	e.credits += msg.credits
	if err == nil && (e.credits > window || e.owed >= window && msg.kind != pulse) {
		err = errMessage
	}
	if err != nil {
		e.stop(err)
	} else if msg.credits > 0 {
		e.flush()
	}
	live := e.err == nil
	m.unlock()

	if live {
		err = e.deliver(&msg)
	}
	broken := m.expect(c.ID())

	m.mu.Lock()
	defer m.unlock()
	if err != nil {
		e.stop(err)
	} else if msg.kind != pulse {
		e.owed++
		e.flush()
	}
	return broken
}

func (e *endpoint) deliver(msg *message) error {
	switch msg.kind {
	case frame:
		return e.inbox.Send(msg.header, msg.payload)
	case offer:
		return e.receiveOffer(msg)
	case chunk:
		return e.receiveChunk(msg)
	case taken, declined:
		return e.receiveAnswer(msg)
	default:
		return nil
	}
}

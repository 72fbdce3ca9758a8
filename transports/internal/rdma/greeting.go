package rdma

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
)

// A greeting is what one end of a connection says about itself.
//
// A signature follows it: HMAC-SHA256, under the job's secret, of the nonces of
// the sending and the receiving module, and the greeting. Two modules connect only
// once, so a greeting that is replayed says nothing new, or is of no use.
type greeting struct {
	Kind    kind // hello
	Process uint32
	Stage   stage
	Details uint64 // of its link
}

const (
	// GreetingSize is that of a greeting with its signature.
	GreetingSize = 14 + sha256.Size
	// greetingSlot is the memory that a module has for the greeting to each process, whose
	// index is that greeting's ID.
	greetingSlot = MaxPrefix + GreetingSize
)

func isGreeting(data []byte) bool { return len(data) == GreetingSize && kind(data[0]) == hello }

// seal appends the greeting and its signature to b.
func (g greeting) seal(b, secret []byte, from, to *card) []byte {
	body, _ := binary.Append(nil, binary.LittleEndian, g) // it fails only for a type of no fixed size
	mac := hmac.New(sha256.New, secret)
	for _, part := range [][]byte{[]byte("mpigo rdma"), from.Nonce[:], to.Nonce[:], body} {
		mac.Write(part)
	}
	return mac.Sum(append(b, body...))
}

// greet tells the peer this end's stage.
func (e *endpoint) greet() error {
	select {
	case e.greetingOut <- struct{}{}:
	default:
		return ErrBusy
	}
	m := e.module
	slot := m.greetings.bytes[e.process*greetingSlot:][:m.described.Prefix]
	err := e.link.Greet(e.process, m.greetings.span(e.own.seal(slot, m.config.Secret, m.card(), &e.card)))
	if err != nil {
		<-e.greetingOut
	}
	return err
}

// Greeted implements Owner.
func (m *Module) Greeted(data []byte) *Peer {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.greeted(data)
}

// greeted passes a greeting to its endpoint, and drops anything else. It also drops
// one that comes before the cards, which the peer will repeat. The caller holds mu.
func (m *Module) greeted(data []byte) *Peer {
	var g greeting
	if _, err := binary.Decode(data, binary.LittleEndian, &g); err != nil {
		return nil
	}
	e := m.endpoints[int(g.Process)]
	if e == nil || !hmac.Equal(data, g.seal(nil, m.config.Secret, &e.card, m.card())) {
		return nil
	}
	if g.Stage == leaving {
		e.stop(ErrDisconnected) // here, as greetings may be full
	}
	err := e.start()
	if e.connection == nil {
		return nil
	}
	e.proven = true
	select {
	case e.greetings <- g:
	default:
	}
	if err != nil {
		return nil
	}
	return &e.peer
}

//go:build verbs && linux && cgo

package verbs

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// A greeting is what a datagram says about its sender's end of a connection.
//
// A signature follows it: HMAC-SHA256, under the job's secret, of the nonces of
// the sending and the receiving module, and the greeting. Two modules connect only
// once, so a datagram that is replayed says nothing new, or is of no use.
type greeting struct {
	Process uint32
	Stage   stage
	QP, PSN uint32
}

// disconnectTimeout bounds the wait for a port that has stopped sending.
const disconnectTimeout = time.Second

// seal appends the greeting and its signature to b.
func (g greeting) seal(b, secret []byte, from, to *card) []byte {
	body, _ := binary.Append(nil, binary.LittleEndian, g) // it fails only for a type of no fixed size
	mac := hmac.New(sha256.New, secret)
	for _, part := range [][]byte{[]byte("mpigo verbs"), from.Nonce[:], to.Nonce[:], body} {
		mac.Write(part)
	}
	return mac.Sum(append(b, body...))
}

// claimDatagram waits for the buffer of outgoing datagrams, which its completion
// gives back, and reports whether it has got it.
func (m *module) claimDatagram(patience time.Duration, cancel <-chan struct{}) bool {
	select {
	case m.datagramOut <- struct{}{}:
		return true
	case <-time.After(patience):
	case <-cancel:
	}
	return false
}

// greet tells the peer this end's stage. A datagram that cannot leave in time is
// as one that is lost.
func (e *endpoint) greet(patience time.Duration, cancel <-chan struct{}) error {
	m := e.module
	if !m.claimDatagram(patience, cancel) {
		return nil
	}
	data := e.own.seal(m.buffer(datagramOut)[:0], m.config.Secret, m.card(), &e.peer)
	err := m.datagrams.Send(datagramOut, m.region.Span(data), e.address, e.peer.QP)
	if err != nil {
		<-m.datagramOut
	}
	return err
}

// receiveDatagram passes a greeting to its endpoint, and drops anything else. It
// also drops one that comes before AddProcs, which the peer will repeat.
func (m *module) receiveDatagram(buffer []byte) {
	data := buffer[min(ibv.GRHSize, len(buffer)):]
	var g greeting
	if _, err := binary.Decode(data, binary.LittleEndian, &g); err != nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.endpoints[int(g.Process)]
	if e == nil || !hmac.Equal(data, g.seal(nil, m.config.Secret, &e.peer, m.card())) || e.start() != nil {
		return
	}
	select {
	case e.greetings <- g:
	default:
	}
}

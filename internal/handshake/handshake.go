package handshake

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/sockets"
	"github.com/mpigo/mpigo/transports"
)

const (
	magic     = "mpigo/1\n"
	magicTLS  = "mpigo/T\n"
	nonceSize = 12
	tagSize   = 8
	helloSize = len(magic) + 4 + nonceSize + tagSize
)

// The roles of the ends, and what takes their place in the HMACs for a tag and a key of TLS.
const (
	dialer   = 'D'
	listener = 'L'
	tagged   = 'H'
	keyed    = 'K'
)

// ErrStranger says that the other end is not a process of this job.
var ErrStranger = errors.New("the other end is not a process of this job")

// A Conn is a connection with deadlines.
type Conn interface {
	io.ReadWriter
	SetDeadline(time.Time) error
}

// Credentials are one end's part in a handshake.
type Credentials struct {
	Secret  []byte
	Purpose string        // such as "tcp"; the same on both ends
	Index   int           // who this end is, such as its process's index; fits an int32
	Timeout time.Duration // counts only while the process can run
	// Encryption is for Client and Server.
	Encryption transports.Encryption
}

type hello [helloSize]byte

func (h *hello) asksForTLS() bool { return bytes.HasPrefix(h[:], []byte(magicTLS)) }

func (h *hello) index() int { return int(int32(binary.BigEndian.Uint32(h[len(magic):]))) }

// A transcript holds the hellos of one connection.
type transcript struct{ dialer, listener hello }

// Dial is the handshake of the end that has connected, within one machine. It
// returns the other end's index, and has read nothing that follows the handshake.
func (c Credentials) Dial(conn Conn) (peer int, err error) {
	t := transcript{dialer: c.taggedHello(magic)}
	if err := c.within(conn, func() error { return c.dial(conn, &t) }); err != nil {
		return 0, err
	}
	return t.listener.index(), nil
}

// Accept is Dial for the end that listens.
func (c Credentials) Accept(conn Conn) (peer int, err error) {
	t := transcript{listener: c.hello(magic)}
	if err := c.within(conn, func() error { return c.accept(conn, &t) }); err != nil {
		return 0, err
	}
	return t.dialer.index(), nil
}

func (c Credentials) dial(conn Conn, t *transcript) error {
	var reply [helloSize + sha256.Size]byte
	_, err := sockets.Write(conn, t.dialer[:])
	if err == nil {
		_, err = io.ReadFull(conn, reply[:])
	}
	if err != nil {
		return unanswered{err}
	}
	t.listener = hello(reply[:])
	if !hmac.Equal(reply[helloSize:], c.proof(listener, t)) {
		return ErrStranger
	}
	_, err = sockets.Write(conn, c.proof(dialer, t))
	return err
}

func (c Credentials) accept(conn Conn, t *transcript) error {
	if _, err := io.ReadFull(conn, t.dialer[:]); err != nil {
		return err
	}
	if !bytes.HasPrefix(t.dialer[:], []byte(magic)) && !t.dialer.asksForTLS() {
		return ErrStranger
	}
	if hmac.Equal(t.dialer[helloSize-tagSize:], c.tag(&t.dialer)) {
		defer strangers.exempt(conn, t.dialer)()
	}
	if _, err := sockets.Write(conn, append(t.listener[:], c.proof(listener, t)...)); err != nil {
		return err
	}
	var proof [sha256.Size]byte
	if _, err := io.ReadFull(conn, proof[:]); err != nil {
		return err
	}
	if !hmac.Equal(proof[:], c.proof(dialer, t)) {
		return ErrStranger
	}
	return nil
}

// within runs exchange under the timeout.
func (c Credentials) within(conn Conn, exchange func() error) error {
	defer strangers.remove(conn)
	if len(c.Secret) == 0 {
		return errors.New("handshake: the job has no secret")
	}
	if err := liveness.Within(conn, c.Timeout, exchange); err != nil {
		return fmt.Errorf("handshake: %w", err)
	}
	return nil
}

func (c Credentials) hello(magic string) (h hello) {
	rest := h[copy(h[:], magic):]
	binary.BigEndian.PutUint32(rest, uint32(c.Index))
	_, _ = rand.Read(rest[4:]) // it never fails
	return h
}

// taggedHello is only for a dialer. A listener says hello to any stranger, who could send a tag back.
func (c Credentials) taggedHello(magic string) hello {
	h := c.hello(magic)
	copy(h[helloSize-tagSize:], c.tag(&h))
	return h
}

func (c Credentials) tag(h *hello) []byte { return c.mac(tagged, h[:helloSize-tagSize], nil)[:tagSize] }

func (c Credentials) proof(role byte, t *transcript) []byte {
	return c.mac(role, t.dialer[:], t.listener[:])
}

func (c Credentials) mac(role byte, first, second []byte) []byte {
	mac := hmac.New(sha256.New, c.Secret)
	for _, part := range [][]byte{{role}, first, second, []byte(c.Purpose)} {
		mac.Write(part)
	}
	return mac.Sum(nil)
}

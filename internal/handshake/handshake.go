// Package handshake lets the two ends of a connection prove to each other that
// they know the job's secret, without sending it.
//
//	dialer    hello:  magic, its index, a nonce
//	listener  hello, then its proof
//	dialer    its proof
//
// A proof is HMAC-SHA256, under the secret, of the purpose, the prover's role
// and both hellos. So it is of no use on another connection, for another
// purpose or reflected. What follows the handshake is neither encrypted nor
// signed.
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
)

const (
	magic     = "mpigo/1\n"
	nonceSize = 20
	helloSize = len(magic) + 4 + nonceSize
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
}

// Dial is the handshake of the end that has connected. It returns the other
// end's index, and has read nothing that follows the handshake.
func (c Credentials) Dial(conn Conn) (peer int, err error) {
	return c.within(conn, func(mine []byte) ([]byte, error) {
		reply := make([]byte, helloSize+sha256.Size)
		if _, err := sockets.Write(conn, mine); err != nil {
			return nil, err
		}
		if _, err := io.ReadFull(conn, reply); err != nil {
			return nil, err
		}
		theirs, proof := reply[:helloSize], reply[helloSize:]
		if !hmac.Equal(proof, c.proof('L', mine, theirs)) {
			return nil, ErrStranger
		}
		_, err := sockets.Write(conn, c.proof('D', mine, theirs))
		return theirs, err
	})
}

// Accept is Dial for the end that listens.
func (c Credentials) Accept(conn Conn) (peer int, err error) {
	return c.within(conn, func(mine []byte) ([]byte, error) {
		theirs, proof := make([]byte, helloSize), make([]byte, sha256.Size)
		if _, err := io.ReadFull(conn, theirs); err != nil {
			return nil, err
		}
		if !bytes.HasPrefix(theirs, []byte(magic)) {
			return nil, ErrStranger
		}
		if _, err := sockets.Write(conn, append(bytes.Clone(mine), c.proof('L', theirs, mine)...)); err != nil {
			return nil, err
		}
		if _, err := io.ReadFull(conn, proof); err != nil {
			return nil, err
		}
		if !hmac.Equal(proof, c.proof('D', theirs, mine)) {
			return nil, ErrStranger
		}
		return theirs, nil
	})
}

// within runs exchange, which trades this end's hello for the other's, under the timeout.
func (c Credentials) within(conn Conn, exchange func(mine []byte) ([]byte, error)) (int, error) {
	if len(c.Secret) == 0 {
		return 0, errors.New("handshake: the job has no secret")
	}
	mine := make([]byte, helloSize)
	binary.BigEndian.PutUint32(mine[copy(mine, magic):], uint32(c.Index))
	_, _ = rand.Read(mine[helloSize-nonceSize:]) // it never fails
	var theirs []byte
	err := liveness.Within(conn, c.Timeout, func() (err error) {
		theirs, err = exchange(mine)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("handshake: %w", err)
	}
	return int(int32(binary.BigEndian.Uint32(theirs[len(magic):]))), nil
}

func (c Credentials) proof(role byte, dialer, listener []byte) []byte {
	mac := hmac.New(sha256.New, c.Secret)
	for _, part := range [][]byte{{role}, dialer, listener, []byte(c.Purpose)} {
		mac.Write(part)
	}
	return mac.Sum(nil)
}

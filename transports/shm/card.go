//go:build linux

package shm

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// A card is the random part of the name of a module's abstract socket.
type card [16]byte

func newCard() (c card) {
	_, _ = rand.Read(c[:]) // it never fails
	return c
}

func parseCard(cards [][]byte) (card, error) {
	switch {
	case len(cards) == 0:
		return card{}, errors.New("the peer has no shared memory")
	case len(cards) > 1 || len(cards[0]) != len(card{}):
		return card{}, errors.New("the peer's card is malformed")
	}
	return card(cards[0]), nil
}

func (c card) address() *net.UnixAddr {
	return &net.UnixAddr{Net: "unix", Name: fmt.Sprintf("@mpigo-%x", c[:])}
}

// dial connects to the socket. It fails at once if that is in another network
// namespace, as each has abstract names of its own.
func (c card) dial(ctx context.Context) (*net.UnixConn, error) {
	for {
		conn, err := net.DialUnix("unix", nil, c.address())
		if err == nil {
			return conn, nil
		}
		if !errors.Is(err, unix.EAGAIN) {
			return nil, fmt.Errorf("the peer's socket is out of reach: %w", err)
		}
		// The listener's queue is full.
		if err := backOff(ctx); err != nil {
			return nil, err
		}
	}
}

// backOff pauses before another attempt at something for which Linux has no event.
func backOff(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(5 * time.Millisecond):
		return nil
	}
}

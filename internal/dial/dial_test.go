package dial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The ways in which a server treats a connection.
var servers = map[string]func(net.Conn){
	"answers":   func(conn net.Conn) { _, _ = conn.Write([]byte{0}) },
	"hangs up":  func(net.Conn) {},
	"is silent": func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) },
}

// race dials one loopback server of each kind named, and counts the attempts.
func race(ctx context.Context, t *testing.T, headStart time.Duration, kinds ...string) (attempts int32, err error) {
	return raceWithHook(ctx, t, headStart, func() {}, kinds...)
}

func raceWithHook(ctx context.Context, t *testing.T, headStart time.Duration, afterFailure func(), kinds ...string) (attempts int32, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var started atomic.Int32
	addresses := make(map[string]string)
	for _, kind := range kinds {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		addresses[kind] = listener.Addr().String()
		go func() {
			if conn, err := listener.Accept(); err == nil {
				servers[kind](conn)
				_ = conn.Close()
			}
		}()
	}
	err = Race(ctx, kinds, headStart, func(kind string) error {
		started.Add(1)
		conn, err := net.Dial("tcp", addresses[kind])
		if err != nil {
			return err
		}
		err = Handshake(ctx, conn, func() error {
			_, err := conn.Read(make([]byte, 1))
			return err
		})
		if err != nil {
			if !errors.Is(conn.Close(), net.ErrClosed) {
				t.Error("a failed handshake has left its connection open")
			}
			afterFailure()
			return fmt.Errorf("%s: %w", kind, err)
		}
		cancel()
		return conn.Close()
	})
	return started.Load(), err
}

func TestAFailureStartsTheNextAttemptAndAWinnerEndsTheRace(t *testing.T) {
	attempts, err := race(t.Context(), t, time.Hour, "hangs up", "answers", "is silent")
	require.NoError(t, err)
	require.EqualValues(t, 2, attempts)
}

func TestASilentAddressHasOnlyItsHeadStart(t *testing.T) {
	_, err := race(t.Context(), t, time.Millisecond, "is silent", "answers")
	require.NoError(t, err)
}

func TestErrorsComeInTheOrderOfTheTargets(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	_, err := raceWithHook(ctx, t, 0, func() { cancel(errors.New("too late")) }, "is silent", "hangs up")
	require.EqualError(t, err, "is silent: too late\nhangs up: EOF")
}

func TestAnAttemptThatNeverStartedIsNoSuccess(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := race(ctx, t, time.Hour, "is silent", "answers")
	require.ErrorIs(t, err, context.Canceled)
}

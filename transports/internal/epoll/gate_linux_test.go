package epoll

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func newEventGate(t *testing.T) (g *Gate, signal func()) {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	require.NoError(t, err)
	g, err = NewGate(fd)
	require.NoError(t, err)
	t.Cleanup(func() {
		g.Close()
		require.NoError(t, unix.Close(fd))
	})
	return g, func() {
		_, err := unix.Write(fd, []byte{1, 0, 0, 0, 0, 0, 0, 1})
		require.NoError(t, err)
	}
}

func startWait(g *Gate) <-chan error {
	ended := make(chan error, 1)
	go func() { ended <- g.Wait() }()
	for !g.Waiting() {
		runtime.Gosched()
	}
	return ended
}

func TestWhatEndsAWait(t *testing.T) {
	g, signal := newEventGate(t)
	for _, end := range []func(){g.Interrupt, g.Shut, signal} {
		ended := startWait(g)
		end()
		require.NoError(t, <-ended)
	}

	g, _ = newEventGate(t)
	ended := startWait(g)
	g.Close()
	require.Error(t, <-ended)
	g.Shut()
	require.Error(t, g.Wait())
}

func TestEventsPassFromAWaitUntilShut(t *testing.T) {
	g, signal := newEventGate(t)
	passes := func() (ready bool) {
		require.NoError(t, g.conn.Control(func(set uintptr) { ready = hasEvent(set) }))
		require.Equal(t, ready, g.Admits())
		return ready
	}
	signal()
	require.False(t, passes())
	require.NoError(t, g.Wait())
	require.True(t, passes())
	g.Shut()
	require.False(t, passes())
}

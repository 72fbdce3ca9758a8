package sockets

import (
	"bytes"
	"io"
	"net"
	"os"
	"os/signal"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func pair(t *testing.T) (a, b net.Conn) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	open := func(fd int) net.Conn {
		file := os.NewFile(uintptr(fd), "socket")
		conn, err := net.FileConn(file)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	return open(fds[0]), open(fds[1])
}

func TestAPeerThatHasGoneRaisesNoSignal(t *testing.T) {
	raises := func(write func(io.Writer, []byte) (int, error)) bool {
		ours, theirs := pair(t)
		require.NoError(t, theirs.Close())
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, unix.SIGPIPE)
		_, err := write(ours, []byte{0})
		signal.Stop(signals) // which first delivers those that have been raised
		require.ErrorIs(t, err, unix.EPIPE)
		return len(signals) > 0
	}
	require.True(t, raises(io.Writer.Write))
	require.False(t, raises(Write))
}

func TestWritesThatOutgrowTheBufferDoNotMix(t *testing.T) {
	const writers, size = 4, 1 << 20
	ours, theirs := pair(t)
	var writing sync.WaitGroup
	defer writing.Wait()
	for i := range writers {
		writing.Go(func() { _, _ = Write(ours, bytes.Repeat([]byte{byte(i)}, size)) })
	}
	got := make([]byte, writers*size)
	_, err := io.ReadFull(theirs, got)
	require.NoError(t, err)
	require.Len(t, slices.Compact(got), writers)
}

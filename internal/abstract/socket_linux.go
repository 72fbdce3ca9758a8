package abstract

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/liveness"
)

// ErrQueueFull says that a listener takes no calls.
var ErrQueueFull = errors.New("the peer is silent, and the queue of its socket is full")

// Address returns the address of the socket.
func (n Name) Address() *net.UnixAddr {
	return &net.UnixAddr{Net: "unix", Name: fmt.Sprintf("@mpigo-%x", n[:])}
}

// Dial connects to the socket, and waits up to timeout for room in its queue. It fails at
// once if the socket is in another network namespace, as each has abstract names of its own.
func (n Name) Dial(ctx context.Context, timeout time.Duration) (*net.UnixConn, error) {
	ctx, cancel := liveness.WithTimeout(ctx, timeout, ErrQueueFull)
	defer cancel()
	for shortage := time.Duration(0); ; {
		switch conn, err := net.DialUnix("unix", nil, n.Address()); {
		case err == nil:
			return conn, nil
		case fault.OutOfDescriptors(err) && shortage < liveness.MaxShortage(timeout):
			shortage += BackOffTime
		case !errors.Is(err, unix.EAGAIN):
			return nil, fmt.Errorf("the peer's socket is out of reach: %w", err)
		}
		if err := BackOff(ctx); err != nil {
			return nil, err
		}
	}
}

// Accept returns the next call. It fails if ctx has ended and the listener is closed, or if
// a caller has waited for a descriptor for as long as [liveness.MaxShortage] allows.
func Accept(ctx context.Context, listener *net.UnixListener, timeout time.Duration) (*net.UnixConn, error) {
	for shortage := time.Duration(0); ; {
		conn, err := listener.AcceptUnix()
		if err == nil {
			return conn, nil
		}
		if err := BackOff(ctx); err != nil {
			return nil, err
		}
		// The kernel looks for a descriptor before it looks for a connection.
		shortage += BackOffTime
		if !Polls(listener, unix.POLLIN) {
			shortage = 0
		} else if shortage >= liveness.MaxShortage(timeout) {
			return nil, err
		}
	}
}

// Owner returns the process at the other end. Its ID is 0 if our PID namespace does not hold it.
func Owner(conn *net.UnixConn) (owner *unix.Ucred, err error) {
	raw, _ := conn.SyscallConn() // it fails only for a nil connection
	if err := raw.Control(func(fd uintptr) {
		owner, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	}); err != nil {
		return nil, err
	}
	return owner, os.NewSyscallError("getsockopt", err)
}

// BackOffTime is how long BackOff pauses.
const BackOffTime = 5 * time.Millisecond

// BackOff pauses before another attempt at something for which Linux has no event.
func BackOff(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(BackOffTime):
		return nil
	}
}

// Polls reports whether a socket has an event now.
func Polls(socket syscall.Conn, event int16) (has bool) {
	raw, _ := socket.SyscallConn() // it fails only for a nil socket
	_ = raw.Control(func(fd uintptr) {
		fds := []unix.PollFd{{Fd: int32(fd), Events: event}}
		_, err := unix.Poll(fds, 0)
		has = err == nil && fds[0].Revents&event != 0
	})
	return has
}

package abstract

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/sockets"
)

// ErrInFlight says that Linux takes no more descriptors until some have been received.
var ErrInFlight = errors.New(`this user has more descriptors in flight on Unix sockets than "ulimit -n" allows`)

// WriteRights writes a message that carries descriptors. It waits while too many are
// in flight. They may be another program's, so it gives up after timeout.
func WriteRights(ctx context.Context, conn *net.UnixConn, timeout time.Duration, message []byte, fds ...int) error {
	ctx, cancel := liveness.WithTimeout(ctx, timeout, ErrInFlight)
	defer cancel()
	for {
		if _, err := sockets.WriteMsg(conn, message, unix.UnixRights(fds...)); !errors.Is(err, unix.ETOOMANYREFS) {
			return err
		}
		if err := BackOff(ctx); err != nil {
			return err
		}
	}
}

// ReadRights reads a message of up to size bytes. It carries count descriptors, or none if
// the other end has sent none. Any other number is an error.
func ReadRights(conn *net.UnixConn, size, count int) (message []byte, fds []int, err error) {
	message, oob := make([]byte, size), make([]byte, unix.CmsgSpace(4*count))
	n, oobn, flags, _, err := conn.ReadMsgUnix(message, oob)
	if err != nil {
		return nil, nil, err
	}
	if oobn == 0 && flags&unix.MSG_CTRUNC == 0 {
		return message[:n], nil, nil
	}
	// Whatever does not parse shows as a wrong count.
	controls, _ := unix.ParseSocketControlMessage(oob[:oobn])
	for i := range controls {
		rights, _ := unix.ParseUnixRights(&controls[i])
		fds = append(fds, rights...)
	}
	if len(fds) != count {
		for _, fd := range fds {
			_ = unix.Close(fd)
		}
		err := fmt.Errorf("%d of the peer's %d descriptors have arrived", len(fds), count)
		if flags&unix.MSG_CTRUNC != 0 && len(fds) < count {
			// The kernel drops those that would pass the limit, and reports no error (unix(7)).
			err = fmt.Errorf("%w: %w", err, unix.EMFILE)
		}
		return nil, nil, err
	}
	return message[:n], fds, nil
}

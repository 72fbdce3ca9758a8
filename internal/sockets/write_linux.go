package sockets

import (
	"cmp"
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func write(conn socket, p []byte) (int, error) { return WriteMsg(conn, p, nil) }

// WriteMsg writes all of p, with the control messages in oob on its first byte.
func WriteMsg(conn syscall.Conn, p, oob []byte) (written int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var failure error
	// RawConn.Write holds the write lock until the function has returned true.
	err = raw.Write(func(fd uintptr) (done bool) {
		for written < len(p) && failure == nil {
			n, err := unix.SendmsgN(int(fd), p[written:], oob, nil, unix.MSG_NOSIGNAL)
			switch {
			case err == nil:
				written, oob = written+n, nil
			case errors.Is(err, unix.EAGAIN):
				return false
			case !errors.Is(err, unix.EINTR):
				failure = os.NewSyscallError("sendmsg", err)
			}
		}
		return true
	})
	return written, cmp.Or(failure, err)
}

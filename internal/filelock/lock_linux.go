package filelock

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lock takes one that belongs to the open file, and not to the process. A length of 0 has no end.
func lock(file *os.File, exclusive bool, start, length int64) error {
	l := unix.Flock_t{Type: unix.F_RDLCK, Start: start, Len: length}
	if exclusive {
		l.Type = unix.F_WRLCK
	}
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	if err := conn.Control(func(fd uintptr) { err = unix.FcntlFlock(fd, unix.F_OFD_SETLK, &l) }); err != nil {
		return err
	}
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return ErrLocked
	}
	return err
}

//go:build verbs && linux && cgo

// Package ibv implements package device with libibverbs, and holds all of the transport's cgo and unsafe.
package ibv

// #cgo LDFLAGS: -libverbs
// #include <infiniband/verbs.h>
import "C"

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// failed describes the failure of a call that sets errno, as not every provider does.
func failed(call string, errno error) error {
	if errno == nil {
		errno = errors.New("failed")
	}
	return os.NewSyscallError(call, errno)
}

// check describes the result of a call that returns 0 or an errno, which some
// providers negate.
func check(call string, result C.int) error {
	if result == 0 {
		return nil
	}
	return os.NewSyscallError(call, syscall.Errno(max(result, -result)))
}

// A notifier waits in Go's netpoller for a descriptor that libibverbs owns.
type notifier struct{ file *os.File }

func newNotifier(fd C.int) (notifier, error) {
	if err := unix.SetNonblock(int(fd), true); err != nil {
		return notifier{}, os.NewSyscallError("fcntl", err)
	}
	own, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return notifier{}, os.NewSyscallError("fcntl", err)
	}
	return notifier{os.NewFile(uintptr(own), "verbs events")}, nil
}

// await calls take, which reads the descriptor by the named call, until it gives
// anything but EAGAIN. It allocates only if it fails.
func (n notifier) await(call string, take func() (result C.int, errno error)) error {
	raw, err := n.file.SyscallConn()
	if err != nil {
		return err
	}
	var result C.int
	var errno error
	err = raw.Read(func(uintptr) bool {
		result, errno = take()
		return result == 0 || !errors.Is(errno, unix.EAGAIN) && !errors.Is(errno, unix.EINTR)
	})
	if err != nil || result == 0 {
		return err
	}
	return failed(call, errno)
}

// interrupt makes the current wait, and all later ones, fail. Any goroutine may
// call it at any time.
func (n notifier) interrupt() { _ = n.file.Close() }

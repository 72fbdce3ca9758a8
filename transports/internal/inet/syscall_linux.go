package inet

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// None of these calls waits, so they go past the scheduler, which would otherwise
// hand the caller's processor to another thread during a long copy. The collector
// cannot stop the world meanwhile, so maxCopy keeps each one short.
const maxCopy = 1 << 20

func recv(fd int, p []byte) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(unix.SYS_RECVFROM,
		uintptr(fd), uintptr(unsafe.Pointer(&p[0])), uintptr(min(len(p), maxCopy)), 0, 0, 0)
	return int(n), errno
}

// send writes the start of head and then body, which are not both empty.
func send(fd int, head, body []byte) (int, syscall.Errno) {
	if len(head) == 0 {
		head, body = body, nil
	}
	if len(body) == 0 || len(head) >= maxCopy {
		n, _, errno := syscall.RawSyscall6(unix.SYS_SENDTO,
			uintptr(fd), uintptr(unsafe.Pointer(&head[0])), uintptr(min(len(head), maxCopy)), unix.MSG_NOSIGNAL, 0, 0)
		return int(n), errno
	}
	parts := [2]unix.Iovec{{Base: &head[0]}, {Base: &body[0]}}
	parts[0].SetLen(len(head))
	parts[1].SetLen(min(len(body), maxCopy))
	message := unix.Msghdr{Iov: &parts[0], Iovlen: 2}
	n, _, errno := syscall.RawSyscall(unix.SYS_SENDMSG, uintptr(fd), uintptr(unsafe.Pointer(&message)), unix.MSG_NOSIGNAL)
	return int(n), errno
}

package gate

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Peek fills events with those of an epoll set that are ready now, and returns how many. It never
// waits, so it goes past the scheduler.
func Peek(epoll int, events []unix.EpollEvent) int {
	n, _, errno := syscall.RawSyscall6(unix.SYS_EPOLL_PWAIT,
		uintptr(epoll), uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(n)
}

// Control changes the entry of a descriptor in an epoll set.
func Control(epoll, op, fd int, events uint32) error {
	return os.NewSyscallError("epoll_ctl", unix.EpollCtl(epoll, op, fd, &unix.EpollEvent{Events: events, Fd: int32(fd)}))
}

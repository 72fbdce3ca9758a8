package sctp

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/transports/internal/inet"
)

// The sockets are of the one-to-one style of RFC 6458, which package net takes for
// TCP's. Each is bound to one address: unbound, it would offer the peer all of the
// host's as further paths, docker0 included.

// maxMessage fits 16 KiB with the kernel's overhead. The receiver is charged for
// whole allocations, and drops what exceeds its buffer even if its window is open.
const maxMessage = 15000

// probe says why the kernel has no SCTP, or describes it. Each write is one
// message, which is refused unless it fits the send buffer whole.
func probe() (inet.Protocol, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, unix.IPPROTO_SCTP)
	if errors.Is(err, unix.EPROTONOSUPPORT) || errors.Is(err, unix.ESOCKTNOSUPPORT) {
		return inet.Protocol{}, fmt.Errorf(`this kernel has no SCTP; "modprobe sctp" may load it: %w`, err)
	} else if err != nil {
		return inet.Protocol{}, fmt.Errorf("cannot make an SCTP socket: %w", err)
	}
	defer unix.Close(fd) //nolint:errcheck // it holds no data
	buffer, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_SNDBUF)
	protocol := inet.Protocol{Name: name, Listen: listen, Dial: dial, MaxWrite: min(buffer/2, maxMessage)}
	return protocol, os.NewSyscallError("getsockopt", err)
}

func sockaddr(at netip.AddrPort) (family int, _ unix.Sockaddr) {
	if at.Addr().Is4() {
		return unix.AF_INET, &unix.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())}
	}
	return unix.AF_INET6, &unix.SockaddrInet6{Addr: at.Addr().As16(), Port: int(at.Port())}
}

// open returns a socket that is bound to at, and on which start has been called.
func open(at netip.AddrPort, start func(fd int) error) (*os.File, error) {
	family, address := sockaddr(at)
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, unix.IPPROTO_SCTP)
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	err = tune(fd)
	if err == nil {
		err = os.NewSyscallError("bind "+at.String(), unix.Bind(fd, address))
	}
	if err == nil {
		err = start(fd)
	}
	if err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), name), nil
}

func listen(at netip.AddrPort) (net.Listener, error) {
	file, err := open(at, func(fd int) error { return os.NewSyscallError("listen", unix.Listen(fd, unix.SOMAXCONN)) })
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // the listener has a duplicate
	return net.FileListener(file)
}

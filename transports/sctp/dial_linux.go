package sctp

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func dial(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
	if !from.IsValid() {
		var err error
		from, err = source(to)
		if err != nil {
			return nil, err
		}
	}
	file, err := open(netip.AddrPortFrom(from, 0), func(fd int) error {
		_, address := sockaddr(to)
		if err := unix.Connect(fd, address); !errors.Is(err, unix.EINPROGRESS) {
			return os.NewSyscallError("connect", err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // the connection has a duplicate
	if err := awaitConnection(ctx, file); err != nil {
		return nil, err
	}
	return net.FileConn(file)
}

// source asks the routing table which address leads to a peer. It sends nothing.
func source(to netip.AddrPort) (netip.Addr, error) {
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(to))
	if err != nil {
		return netip.Addr{}, err
	}
	from := conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap()
	return from, conn.Close()
}

func awaitConnection(ctx context.Context, file *os.File) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = file.SetWriteDeadline(time.Unix(1, 0)) })() // it fails once closed
	var outcome error
	err = raw.Write(func(fd uintptr) bool {
		var ready int
		for outcome = unix.EINTR; errors.Is(outcome, unix.EINTR); {
			ready, outcome = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, 0)
		}
		if ready > 0 {
			var errno int
			errno, outcome = unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_ERROR)
			if errno != 0 {
				outcome = unix.Errno(errno)
			}
		}
		return ready != 0
	})
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return os.NewSyscallError("connect", outcome)
}

package inet

import (
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/transports/internal/epoll"
)

// A rawSocket is a non-blocking descriptor in a reactor.
type rawSocket struct {
	fd      int
	reactor *reactor
	channel *channel
	outer   socket      // what the channel uses: this, or TLS over it
	wanted  atomic.Bool // the channel has more to write
}

// adopt keeps a duplicate of conn's descriptor. Closing conn takes the socket
// away from the netpoller, and leaves it non-blocking.
func (r *reactor) adopt(conn net.Conn, c *channel) (socket, error) {
	s := &rawSocket{reactor: r, channel: c}
	s.outer = s
	if secured, is := conn.(*handshake.TLSConn); is {
		conn, s.outer = secured.NetConn(), newTLSSocket(secured, s)
	}
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return nil, err
	}
	var dupErr error
	err = raw.Control(func(fd uintptr) { s.fd, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	err = errors.Join(err, os.NewSyscallError("fcntl", dupErr))
	if err != nil {
		return nil, err
	}
	if err := r.add(s); err != nil {
		return nil, errors.Join(err, unix.Close(s.fd))
	}
	_ = conn.Close() // the duplicate keeps the socket open
	return s.outer, nil
}

// serve is safe on a closed socket, whose channel admits no reader or writer.
func (s *rawSocket) serve(readable, writable bool) bool {
	wrote := writable && s.channel.resume()
	return readable && s.channel.receive(s.outer) || wrote
}

func (*rawSocket) blocks() bool { return false }

func (s *rawSocket) read(p []byte) (int, error) {
	n, errno := recv(s.fd, p)
	if n == 0 && errno == 0 || errno == unix.ECONNRESET {
		s.interrupt() // or it would be ready for as long as the other connection takes to end
		return 0, io.EOF
	}
	return outcome("recv", n, errno)
}

func (*rawSocket) buffered() bool { return false }

func (s *rawSocket) write(head, body []byte) (int, error) {
	n, errno := send(s.fd, head, body)
	return outcome("send", n, errno)
}

func outcome(call string, n int, errno syscall.Errno) (int, error) {
	switch errno {
	case 0:
		return n, nil
	case unix.EAGAIN, unix.EINTR:
		return 0, nil
	}
	return 0, os.NewSyscallError(call, errno)
}

func (s *rawSocket) wantResume(want bool) error {
	if s.wanted.Swap(want) == want {
		return nil
	}
	events := uint32(unix.EPOLLIN)
	if want {
		events |= unix.EPOLLOUT
	}
	err := epoll.Control(s.reactor.set, unix.EPOLL_CTL_MOD, s.fd, events)
	if errors.Is(err, unix.ENOENT) { // read has come to the end
		return errHungUp
	}
	return err
}

// behind must not use recv, which would take a pending error from the reader.
func (s *rawSocket) behind() bool {
	unread, err := unix.IoctlGetUint32(s.fd, unix.SIOCINQ)
	return err == nil && unread > 0
}

func (s *rawSocket) interrupt() { s.reactor.remove(s) }

func (s *rawSocket) close() { _ = unix.Close(s.fd) } // the channel has ended already

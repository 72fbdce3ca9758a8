package inet

import (
	"net"
	"os"
	"sync"
	"time"
)

// A reserve is a descriptor that a module holds back, so that it can take one more
// connection when the process has run out. The handshake then tells a stranger
// from a peer. The engine fails to adopt a peer's connection for the same lack, so
// this process reports its limit instead of seeming silent to the dialer.
type reserve struct {
	mu   sync.Mutex
	file *os.File // nil while it cannot be had
}

// open holds a descriptor back, unless one is.
func (s *reserve) open() (err error) {
	if s.file == nil {
		s.file, err = os.Open(os.DevNull)
	}
	return err
}

func (s *reserve) close() {
	_ = s.file.Close() // it holds no data, or is nil
	s.file = nil
}

// accept gives the descriptor up for a connection that is waiting. There may be
// none, since the kernel looks for a descriptor before it looks for a connection.
func (s *reserve) accept(listener *net.TCPListener) (net.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.close()
	defer s.open() //nolint:errcheck // the next call tries again
	if err := listener.SetDeadline(time.Now().Add(acceptPause)); err != nil {
		return nil, err
	}
	defer listener.SetDeadline(time.Time{}) //nolint:errcheck // it fails only once the listener is closed
	return listener.Accept()
}

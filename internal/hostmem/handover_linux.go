package hostmem

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/abstract"
	"github.com/mpigo/mpigo/internal/dial"
	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/internal/memfd"
	"github.com/mpigo/mpigo/internal/sockets"
)

// A process that attaches calls the creator's socket, and both prove that they know the
// ticket's secret. The creator then sends one byte with the descriptor, or without it if
// too many are in flight.

const (
	// forever is the timeout for a peer. If it has failed, the caller ends the context.
	forever = time.Duration(math.MaxInt64)
	// inFlightTimeout is how long the creator waits for Linux to take the descriptor.
	inFlightTimeout = 10 * time.Second
	// maxForeign is how many calls from other users are kept open.
	maxForeign = 16
)

func (t *Ticket) credentials() handshake.Credentials {
	return handshake.Credentials{Secret: t.Secret[:], Purpose: "window", Timeout: forever}
}

// A server hands a segment's descriptor to the holders of its ticket.
type server struct {
	ticket     Ticket
	file       memfd.File
	listener   *net.UnixListener
	cancel     context.CancelFunc
	goroutines sync.WaitGroup
}

func serve(file memfd.File, size int) (*server, error) {
	s := &server{ticket: Ticket{Socket: abstract.NewName(), Size: int64(size)}, file: file}
	_, _ = rand.Read(s.ticket.Secret[:]) // it never fails
	listener, err := net.ListenUnix("unix", s.ticket.Socket.Address())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.listener, s.cancel = listener, cancel
	s.goroutines.Go(func() { s.accept(ctx) })
	return s, nil
}

func (s *server) stop() {
	s.cancel()
	_ = s.listener.Close()
	s.goroutines.Wait()
}

// accept answers each call on a goroutine of its own, so a caller that stalls delays nobody.
// Other users cannot tie up descriptors: each of their calls ends an older one.
func (s *server) accept(ctx context.Context) {
	defer s.listener.Close() //nolint:errcheck // callers that cannot be answered must not wait
	var foreign []*net.UnixConn
	for {
		conn, err := abstract.Accept(ctx, s.listener, forever)
		if err != nil {
			return
		}
		if owner, err := abstract.Owner(conn); err != nil || int(owner.Uid) != os.Geteuid() {
			if foreign = append(foreign, conn); len(foreign) > maxForeign {
				_ = foreign[0].Close()
				foreign = foreign[1:]
			}
		}
		s.goroutines.Go(func() { s.answer(ctx, conn) })
	}
}

// answer leaves it to the caller to report a failure.
func (s *server) answer(ctx context.Context, conn *net.UnixConn) {
	defer conn.Close() //nolint:errcheck // what was written is in the caller's queue
	_ = dial.Handshake(ctx, conn, func() error {
		if _, err := s.ticket.credentials().Accept(conn); err != nil {
			return err
		}
		err := abstract.WriteRights(ctx, conn, inFlightTimeout, []byte{0}, int(s.file))
		if errors.Is(err, abstract.ErrInFlight) {
			_, err = sockets.Write(conn, []byte{0})
		}
		return err
	})
}

// fetch returns the descriptor of a ticket's segment. It calls again if the creator hangs up.
func fetch(ctx context.Context, t Ticket) (memfd.File, error) {
	for {
		conn, err := t.Socket.Dial(ctx, forever)
		if errors.Is(err, unix.ECONNREFUSED) {
			return 0, fmt.Errorf("its creator has ended, has run out of descriptors or is in another network namespace: %w", err)
		} else if err != nil {
			return 0, err
		}
		file, err := request(ctx, conn, t)
		if !hungUp(err) {
			return file, err
		}
		if err := abstract.BackOff(ctx); err != nil {
			return 0, err
		}
	}
}

func request(ctx context.Context, conn *net.UnixConn, t Ticket) (memfd.File, error) {
	defer conn.Close() //nolint:errcheck // the answer has been read
	var fds []int
	err := dial.Handshake(ctx, conn, func() (err error) {
		if _, err = t.credentials().Dial(conn); err == nil {
			_, fds, err = abstract.ReadRights(conn, 1, 1)
		}
		return err
	})
	switch {
	case len(fds) > 0: // even if ctx has just ended
		return memfd.File(fds[0]), nil
	case err == nil:
		return 0, abstract.ErrInFlight
	}
	return 0, err
}

func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, unix.ECONNRESET) || errors.Is(err, unix.EPIPE)
}

package oob

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/dial"
	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/internal/sockets"
)

// maxOutput is the most text in one frame, so that a failure need not wait for
// the whole of a long write.
const maxOutput = 64 << 10

// A member is a process's end of the connection.
type member struct {
	conn     net.Conn // a write is whole, whichever goroutines make one
	reader   *bufio.Reader
	identity bootstrap.Identity
	welcome  Welcome

	exchanged bool          // Exchange has been called
	published chan [][]byte // the cards of each exchange
	over      chan struct{} // closed when the job has ended
	outliving chan struct{} // signalled when the launcher has agreed to that

	mu       sync.Mutex
	abort    func(error)
	died     func(process int, reason error)
	describe func() string
	own      error // the first given to Fail
	ended    bool
	cause    error // the job's
	// terminating says that the job had been sent a signal to end by the time it failed.
	terminating bool
}

// joinAttempts bounds how often a process dials a launcher that hangs up on it.
// One does so after handshakeTimeout if the process was stopped in mid-handshake.
const joinAttempts = 3

// Join connects a process to its launcher, to which it may be silent for timeout.
// The connection lasts as long as the process. If it breaks, orphaned is called
// and then the job is aborted. The result may be a Simulator.
func Join(ctx context.Context, t Ticket, timeout time.Duration, orphaned func(error)) (bootstrap.Bootstrap, error) {
	m, err := connect(ctx, t)
	for attempts := 1; attempts < joinAttempts && handshake.HungUp(err); attempts++ {
		m, err = connect(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	if m.welcome.SendHeartbeats {
		go m.beat(timeout)
	}
	go func() {
		err := fmt.Errorf("lost the connection to mpirun-go: %w", m.listen())
		orphaned(err)
		m.end(err, false)
	}()
	if m.welcome.Simulation != nil {
		return simulator{m}, nil
	}
	return m, nil
}

// connect returns a member that the launcher has welcomed.
func connect(ctx context.Context, t Ticket) (*member, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", t.address.String())
	if err != nil {
		return nil, fmt.Errorf("cannot reach mpirun-go, whose network a container must share: %w", err)
	}
	m := &member{
		conn: conn, reader: bufio.NewReader(conn), published: make(chan [][]byte, bootstrap.MaxExchanges), over: make(chan struct{}),
		outliving: make(chan struct{}, 1),
	}
	if err := dial.Handshake(ctx, conn, func() error { return m.greet(t) }); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("cannot join the job of mpirun-go: %w", err))
	}
	return m, nil
}

func (m *member) greet(t Ticket) error {
	if _, err := credentials(t.secret, t.process).Dial(m.conn); err != nil {
		return err
	}
	f, err := readFrame(m.reader)
	switch {
	case err != nil:
		return err
	case f.kind == kindEnd:
		refusal, err := unmarshalCause(f.body)
		if err != nil {
			return err
		}
		return refusal
	case f.kind != kindWelcome:
		return f.unexpected()
	}
	w, err := parseWelcome(f)
	if err == nil {
		m.identity, m.welcome = w.identity(t), w
	}
	return err
}

// listen follows the launcher until the connection breaks.
func (m *member) listen() error {
	var cards [][]byte
	for {
		f, err := readFrame(m.reader)
		switch {
		case err != nil:
			return err
		case f.kind == kindCard && len(m.published) < cap(m.published):
			cards = append(cards, f.body)
			if len(cards) == m.identity.Processes {
				m.published <- cards
				cards = nil
			}
		case f.kind == kindEnd && len(f.body) == 0:
			m.end(nil, false)
		case f.kind == kindEnd:
			cause, err := unmarshalCause(f.body)
			if err != nil {
				return err
			}
			m.mu.Lock()
			m.terminating = f.number&endTerminating != 0
			m.mu.Unlock()
			m.end(cause, f.number&endOwn != 0)
		case !m.handleNotice(f):
			return f.unexpected()
		}
	}
}

// send's error may be dropped, because a broken connection ends the job through listen.
func (m *member) send(f frame) error {
	_, err := sockets.Write(m.conn, f.appendTo(nil))
	return err
}

func (m *member) Identity() bootstrap.Identity { return m.identity }

func (m *member) Exchange(ctx context.Context, card []byte) ([][]byte, error) {
	if len(card) > maxBody {
		return nil, fmt.Errorf("this process's card has %d bytes, and the limit is %d", len(card), maxBody)
	}
	if m.exchanged && !m.welcome.RepeatsExchange {
		return nil, errors.New("mpirun-go is too old for this program's transports; build both with one version of mpigo")
	}
	m.exchanged = true
	_ = m.send(frame{kindCard, 1, card})
	select {
	case cards := <-m.published:
		return cards, nil
	case <-m.over:
		return nil, m.cause
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (m *member) Stdout(rank int) io.Writer {
	if !m.welcome.SendOutput {
		return nil
	}
	return rankOutput{m, rank}
}

type rankOutput struct {
	member *member
	rank   int
}

func (o rankOutput) Write(text []byte) (n int, err error) {
	for piece := range slices.Chunk(text, maxOutput) {
		if err := o.member.send(frame{kindOutput, uint32(o.rank), piece}); err != nil {
			return n, fmt.Errorf("cannot send output to mpirun-go: %w", err)
		}
		n += len(piece)
	}
	return n, nil
}

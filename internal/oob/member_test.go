package oob

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/bootstrap"
)

// serve welcomes each process as the one rank of a job, and hands over its link.
func serve(t *testing.T) (*Listener, <-chan *Link) {
	listener, err := Listen("secret")
	require.NoError(t, err)
	t.Cleanup(listener.Close)
	links := make(chan *Link, 1)
	go func() {
		_ = listener.Serve(func(_ int, link *Link) {
			link.Welcome(Welcome{Job: "job", Processes: 1, Size: 1, Ranks: bootstrap.RankSet{{Count: 1, Step: 1}}})
			links <- link
		})
	}()
	return listener, links
}

func join(t *testing.T, orphaned func(error)) (bootstrap.Bootstrap, *Link) {
	listener, links := serve(t)
	ticket, err := ParseTicket(listener.Ticket(0).Encode())
	require.NoError(t, err)
	process, err := Join(t.Context(), ticket, time.Minute, orphaned)
	require.NoError(t, err)
	link := <-links
	t.Cleanup(link.Close)
	return process, link
}

func TestFinishReturnsTheProcessesOwnError(t *testing.T) {
	process, link := join(t, func(error) {})
	own := errors.New("boom")
	process.Fail(own)
	process.Fail(errors.New("later"))
	report, err := link.Receive()
	require.NoError(t, err)
	require.EqualError(t, report.(Failed).Cause, "boom")
	link.End(report.(Failed).Cause, true)
	require.Same(t, own, process.Finish())
}

func TestABrokenLinkAbortsTheJob(t *testing.T) {
	orphaned, aborted := make(chan error, 1), make(chan error, 1)
	process, link := join(t, func(err error) { orphaned <- err })
	link.Close()
	_, err := process.Exchange(t.Context(), []byte("card"))
	require.ErrorContains(t, err, "lost the connection to mpirun-go")
	process.Notify(func(cause error) { aborted <- cause })
	require.Equal(t, []error{err, err, err}, []error{<-orphaned, <-aborted, process.Finish()})
}

// publish has the one process of a job exchange a card.
func publish(t *testing.T, process bootstrap.Bootstrap, link *Link, card string) {
	go func() {
		if report, err := link.Receive(); err == nil {
			Publish([]Card{report.(Card)}, []*Link{link})
		}
	}()
	cards, err := process.Exchange(t.Context(), []byte(card))
	require.NoError(t, err)
	require.Equal(t, [][]byte{[]byte(card)}, cards)
}

func TestEachExchangeHasItsOwnCards(t *testing.T) {
	process, link := join(t, func(error) {})
	process.(*member).welcome.RepeatsExchange = true
	publish(t, process, link, "first")
	publish(t, process, link, "second")
}

func TestASecondExchangeDoesNotWaitForALauncherThatIgnoresIt(t *testing.T) {
	process, link := join(t, func(error) {})
	publish(t, process, link, "first")
	link.Close()
	_, err := process.Exchange(t.Context(), []byte("second"))
	require.ErrorContains(t, err, "mpirun-go is too old")
}

func TestStrangersAreDropped(t *testing.T) {
	listener, links := serve(t)
	ticket := listener.Ticket(0)
	require.True(t, ticket.address.Addr().IsLoopback())

	silent, err := net.Dial("tcp", ticket.address.String())
	require.NoError(t, err)
	defer func(c io.Closer) { _ = c.Close() }(silent)
	other := ticket
	other.secret = "another job's"
	_, err = Join(t.Context(), other, time.Minute, nil)
	require.ErrorContains(t, err, "not a process of this job")
	require.Empty(t, links)

	_, err = Join(t.Context(), ticket, time.Minute, func(error) {})
	require.NoError(t, err)
	(<-links).Close()
}

func TestABadTicketIsNotShown(t *testing.T) {
	for _, text := range []string{"hush", "127.0.0.1:1,x,hush", "127.0.0.1:1,-1,hush", "nowhere,0,hush", "127.0.0.1:1,0,"} {
		_, err := ParseTicket(text)
		require.ErrorContains(t, err, TicketVariable)
		require.NotContains(t, err.Error(), "hush")
	}
}

func TestHeartbeatsAreAskedForAndEndWithTheJob(t *testing.T) {
	listener, err := Listen("secret")
	require.NoError(t, err)
	defer listener.Close()
	links := make(chan *Link, 1)
	go func() {
		_ = listener.Serve(func(process int, link *Link) {
			link.Welcome(Welcome{Processes: 2, Size: 2, Ranks: bootstrap.SetOf(process), SendHeartbeats: process == 1})
			links <- link
		})
	}()
	for process, want := range [][]Report{{Finished{}}, {Watch{time.Minute, os.Getpid()}, Finished{}, Watch{0, os.Getpid()}}} {
		member, err := Join(t.Context(), listener.Ticket(process), time.Minute, func(error) {})
		require.NoError(t, err)
		link := <-links
		defer link.Close()
		for _, report := range want {
			if report == (Finished{}) {
				go func() { _ = member.Finish() }()
			}
			got, err := link.Receive()
			require.NoError(t, err)
			require.Equal(t, report, got)
			if report == (Finished{}) {
				link.End(nil, false)
			}
		}
	}
}

// A launcher hangs up on a process that is stopped in mid-handshake for long enough.
func TestAProcessThatIsHungUpOnDialsAgain(t *testing.T) {
	listener, err := Listen("secret")
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.socket.Accept(); err == nil {
			_ = conn.Close()
		}
		_ = listener.Serve(func(_ int, link *Link) { link.Welcome(Welcome{Processes: 1, Size: 1, Ranks: bootstrap.SetOf(0)}) })
	}()
	_, err = Join(t.Context(), listener.Ticket(0), time.Minute, func(error) {})
	require.NoError(t, err)
}

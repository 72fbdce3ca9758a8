package rendezvous

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/transports"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience is a timeout that no test reaches.
const patience = time.Minute

// newJob returns a config whose address is free. A connection from its port keeps the system from
// choosing that for anything else.
func newJob(t *testing.T, processes int) Config {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	dialed, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	accepted, err := listener.Accept()
	require.NoError(t, errors.Join(err, listener.Close()))
	t.Cleanup(func() { require.NoError(t, errors.Join(accepted.Close(), dialed.Close())) })
	return Config{
		Address: listener.Addr().String(), Processes: processes, Secret: []byte("sixteen or more bytes"), Host: "here",
		LaunchTimeout: patience, PeerTimeout: patience,
	}
}

// A waiter is a client in Init.
type waiter struct {
	*Client
	cancel context.CancelFunc
	done   chan error
}

func begin(ctx context.Context, config Config, process int) waiter {
	config.Process = process
	ctx, cancel := context.WithCancel(ctx)
	w := waiter{New(config), cancel, make(chan error, 1)}
	go func() {
		_, err := w.Init(ctx)
		if err != nil {
			w.Withdraw(err)
		}
		w.done <- err
	}()
	return w
}

// seat returns a process that is known to be present, since its twin has been refused.
func seat(t *testing.T, config Config, process int) waiter {
	a, b := begin(t.Context(), config, process), begin(t.Context(), config, process)
	select {
	case err := <-a.done:
		require.ErrorContains(t, err, "given twice")
		return b
	case err := <-b.done:
		require.ErrorContains(t, err, "given twice")
		return a
	}
}

func requireStart(t *testing.T, all ...waiter) {
	for _, w := range all {
		require.NoError(t, <-w.done)
	}
	for _, w := range all {
		w.Finalize(t.Context())
	}
}

func TestEachFenceSharesWhatAllHavePut(t *testing.T) {
	config := newJob(t, 64)
	config.Encryption = transports.EncryptAll
	var all errgroup.Group
	for process := range config.Processes {
		w := begin(t.Context(), config, process)
		all.Go(func() error {
			if err := <-w.done; err != nil {
				return err
			}
			defer w.Finalize(t.Context())
			if _, encrypted := w.link.conn.(*handshake.TLSConn); encrypted != (process > 0) {
				return fmt.Errorf("process %d has a %T", process, w.link.conn)
			}
			for _, key := range []string{"first", "second"} {
				if _, err := w.Get(t.Context(), 0, key); err == nil {
					return errors.New("it has got what nobody has put")
				}
				if err := errors.Join(w.Put(t.Context(), key, fmt.Append(nil, key, process)), w.Fence(t.Context())); err != nil {
					return err
				}
				for other := range config.Processes {
					if got, err := w.Get(t.Context(), other, key); string(got) != fmt.Sprint(key, other) {
						return fmt.Errorf("it has got %q from process %d: %w", got, other, err)
					}
				}
			}
			return nil
		})
	}
	require.NoError(t, all.Wait())
}

func TestAnyProcessMayComeAgain(t *testing.T) {
	config := newJob(t, 4)
	zero := begin(t.Context(), config, 0)
	one, two := seat(t, config, 1), seat(t, config, 2)
	for _, w := range []waiter{two, zero} {
		w.cancel()
		err := <-w.done
		require.ErrorIs(t, err, context.Canceled)
		require.ErrorContains(t, err, "process 3 never came")
	}
	requireStart(t, one, begin(t.Context(), config, 3), begin(t.Context(), config, 2), begin(t.Context(), config, 0))
}

// An expiring is a context whose deadline passes when it is cancelled.
type expiring struct{ done chan struct{} }

func (expiring) Deadline() (time.Time, bool) { return time.Time{}, false }
func (expiring) Value(any) any               { return nil }
func (e expiring) Done() <-chan struct{}     { return e.done }

func (e expiring) Err() error {
	select {
	case <-e.done:
		return context.DeadlineExceeded
	default:
		return nil
	}
}

func TestProcessThatNeverComesIsNamedInEveryProcess(t *testing.T) {
	t.Parallel()
	config, deadline := newJob(t, 4), expiring{make(chan struct{})}
	zero := begin(deadline, config, 0)
	one, three := seat(t, config, 1), seat(t, config, 3)
	close(deadline.done)
	for _, w := range []waiter{zero, one, three} {
		require.ErrorContains(t, <-w.done, "process 2 never came")
	}

	config.LaunchTimeout = 100 * time.Millisecond
	require.EqualError(t, <-begin(t.Context(), config, 0).done, "processes 1-3 never came; the launch_timeout of 100ms has run out")
}

func TestSilentProcessZeroIsDialedAgain(t *testing.T) {
	t.Parallel()
	config := newJob(t, 2)
	config.PeerTimeout = pace.Brief(time.Second)
	listener, err := net.Listen("tcp", config.Address)
	require.NoError(t, err)
	one := begin(t.Context(), config, 1)
	conn, err := listener.Accept()
	require.NoError(t, errors.Join(err, listener.Close()))
	_, _, _ = config.credentials().Server(conn) // process 1 must come again whether or not this is in time
	_, _ = io.Copy(io.Discard, conn)
	require.NoError(t, conn.Close())
	requireStart(t, one, begin(t.Context(), config, 0))
}

func TestStrangersDoNotHoldUpTheJob(t *testing.T) {
	config := newJob(t, 3)
	zero := begin(t.Context(), config, 0)
	one := seat(t, config, 1)
	for _, text := range []string{"", "GET /healthz HTTP/1.1\r\nHost: example\r\n\r\n"} {
		conn, err := net.Dial("tcp", config.Address)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = io.WriteString(conn, text)
		require.NoError(t, err)
	}
	requireStart(t, zero, one, begin(t.Context(), config, 2))
}

func TestBindAddress(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1:7": "127.0.0.1:7", "[::1]:7": "[::1]:7", "localhost:7": "localhost:7",
		"solver-0.solver:7": ":7", "192.0.2.1:7": ":7", ":7": ":7",
	} {
		require.Equal(t, want, bindAddress(address))
	}
}

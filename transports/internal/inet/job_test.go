package inet

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/transports"
)

const (
	testSecret = "the secret of this test's job"
	patience   = 30 * time.Second
)

// brief is a timeout for the tests that sit it out.
var brief = pace.Brief(time.Second)

// A process has one inbox for all peers, which counts what arrives.
type process struct {
	transports.Inbox
	index   int
	modules []transports.Module
	arrived atomic.Int64
	signal  chan struct{}
	lost    chan error
	room    []byte
}

func newProcess(index int) *process {
	return &process{index: index, signal: make(chan struct{}, 1), lost: make(chan error, 64), room: make([]byte, 1<<20)}
}

func openProcess(t testing.TB, transport transports.Transport, index int, timeout time.Duration) *process {
	p := newProcess(index)
	p.open(t, transport, p, timeout)
	return p
}

func (p *process) open(t testing.TB, transport transports.Transport, sink transports.Sink, timeout time.Duration) {
	var err error
	p.modules, err = transport.Open(transports.Config{
		Process: p.index, Processes: 8, OneMachine: true, Secret: []byte(testSecret), Timeout: timeout, Sink: sink,
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		for _, m := range p.modules {
			require.NoError(t, m.Close())
		}
	})
}

func (p *process) From(int) transports.Inbox { return p }
func (p *process) Lost(err error)            { p.lost <- err }

func (p *process) Send(transports.Header, []byte) error {
	p.arrived.Add(1)
	select {
	case p.signal <- struct{}{}:
	default:
	}
	return nil
}

func (p *process) Place(_ transports.Header, size int) ([]byte, error) { return p.room[:size], nil }

func (p *process) Placed(h transports.Header, _ int, err error) {
	if err == nil {
		_ = p.Send(h, nil)
	}
}

func (p *process) proc() transports.Proc {
	proc := transports.Proc{Index: p.index}
	for _, m := range p.modules {
		proc.Cards = append(proc.Cards, m.Card())
	}
	return proc
}

// add returns the first module's endpoint for peer.
func (p *process) add(t testing.TB, peer transports.Proc) *endpoint {
	reach, err := p.modules[0].AddProcs(t.Context(), []transports.Proc{peer})
	require.NoError(t, err)
	require.NoError(t, reach.Declined[0])
	return reach.Endpoints[0].(*endpoint)
}

// expect waits until n frames have arrived in all.
func (p *process) expect(t testing.TB, n int64) {
	t.Helper()
	for p.arrived.Load() < n {
		select {
		case <-p.signal:
		case err := <-p.lost:
			t.Fatal(err)
		case <-time.After(patience):
			t.Fatalf("%d of %d frames have arrived", p.arrived.Load(), n)
		}
	}
	require.Equal(t, n, p.arrived.Load())
}

func ping(t testing.TB, e *endpoint) { require.NoError(t, e.Send(transports.Header{}, nil)) }

package rdma

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports"
)

// A checker is a module and the inbox of all its peers. It overwrites all memory that
// it is handed back, so that the race detector sees any later use.
type checker struct {
	*Module
	t               *testing.T
	pattern         []byte // every stream is a prefix of it
	running         *sync.WaitGroup
	closing, closed atomic.Bool
	places          sync.Map // by header
}

func (c *checker) From(int) transports.Inbox                     { return c }
func (c *checker) Stream(transports.Header, []byte, func(error)) { panic("not for a transport") }

func (c *checker) Lost(err error) {
	assert.False(c.t, c.closed.Load())
	assert.NotErrorIs(c.t, err, errMessage)
}

func (c *checker) Send(transports.Header, []byte) error {
	assert.False(c.t, c.closed.Load())
	return nil
}

func (c *checker) Place(h transports.Header, size int) ([]byte, error) {
	dst := make([]byte, size)
	_, twice := c.places.LoadOrStore(h, dst)
	assert.False(c.t, twice)
	return dst, nil
}

func (c *checker) Placed(h transports.Header, size int, err error) {
	dst, _ := c.places.LoadAndDelete(h)
	assert.True(c.t, err != nil || bytes.Equal(dst.([]byte), c.pattern[:size]))
	clear(dst.([]byte))
}

func (c *checker) close() {
	if c.closing.Swap(true) { // a second Close waits on a mutex, which would stop the test's clock
		return
	}
	assert.NoError(c.t, c.Close())
	c.closed.Store(true)
	for h := range c.places.Range {
		c.t.Errorf("stream %v is never placed", h)
	}
}

// lose acts as a provider, which knows no peer of an endpoint that stopped before it could start.
func (c *checker) lose(e *endpoint) {
	c.mu.Lock()
	started := e.connection != nil
	c.mu.Unlock()
	if started {
		e.peer.Lose(errStopped)
	}
}

// call makes some calls of random kinds and sizes, each from the done of the last.
func (c *checker) call(e *endpoint, window extension.RemoteAddress, left int) {
	if left == 0 {
		c.running.Done()
		return
	}
	sizes := []int{1, 100, eagerLimit + 1, maxCopied, maxCopied + 1, len(c.pattern)}
	data, h := bytes.Clone(c.pattern[:sizes[rand.N(len(sizes))]]), transports.Header{rand.Uint64()}
	var ended atomic.Bool
	done := func(error) {
		assert.False(c.t, ended.Swap(true))
		clear(data)
		switch rand.N(200) {
		case 0:
			e.Abandon(errSilent)
		case 1:
			c.lose(e)
		case 2:
			c.running.Go(c.close)
		}
		c.call(e, window, left-1)
	}
	_ = e.Send(h, data[:min(len(data), eagerLimit)]) // the peer may be lost
	if i := rand.N(2 * len(operations)); i < len(operations) {
		operations[i](e, data, window, done)
	} else {
		e.Stream(h, data, done)
	}
}

// All call all, while registrations fail, peers are lost and modules close.
func TestEveryCallEndsOnceWhateverFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const processes, calls = 4, 8
		w, pattern := &wire{scarce: true}, noise(segmentSize+eagerLimit+1)
		job, peers, windows := make([]*checker, processes), make([]transports.Proc, processes), make([]extension.RemoteAddress, processes)
		var running sync.WaitGroup
		for i := range job {
			job[i] = &checker{t: t, pattern: pattern, running: &running}
			modules, err := w.Open(transports.Config{Process: i, Processes: processes, Secret: []byte("secret"), Timeout: time.Second, Sink: job[i]})
			require.NoError(t, err)
			job[i].Module = modules[0].(*Module)
			peers[i] = transports.Proc{Index: i, Cards: [][]byte{job[i].Card()}}
			windows[i], _, _ = job[i].Expose(make([]byte, len(pattern)))
		}
		for _, c := range job {
			reach, err := c.AddProcs(t.Context(), peers)
			require.NoError(t, err)
			for peer := range reach.Reached.EachSet() {
				for range 3 * streamLanes {
					running.Add(1)
					go c.call(reach.Endpoints[peer].(*endpoint), windows[peer], calls)
				}
			}
		}
		running.Wait()
		for _, c := range job {
			c.close()
		}
		require.Empty(t, w.regions)
	})
}

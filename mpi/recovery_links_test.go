package mpi_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/tcp"
)

// A faultyRail is TCP on which a test can break links and, with slow, hold back
// what process 2 sends to process 1.
type faultyRail struct {
	name  string
	slow  bool
	sinks sync.Map // by process

	mu       sync.Mutex
	released bool
	backlog  []func() error
}

func (r *faultyRail) Name() string { return r.name }

func (r *faultyRail) Open(config transports.Config) ([]transports.Module, error) {
	r.sinks.Store(config.Process, config.Sink)
	if r.slow && config.Process == 1 {
		config.Sink = slowSink{config.Sink, r}
	}
	return tcp.Transport{}.Open(config)
}

// cut has one process lose another.
func (r *faultyRail) cut(process, peer int) {
	sink, _ := r.sinks.Load(process)
	sink.(transports.Sink).From(peer).Lost(errors.New("the cable is cut"))
}

func (r *faultyRail) hold() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.released = false
}

func (r *faultyRail) release(t testing.TB) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.released = true
	for _, deliver := range r.backlog {
		require.NoError(t, deliver())
	}
	r.backlog = nil
}

type slowSink struct {
	transports.Sink
	rail *faultyRail
}

func (s slowSink) From(process int) transports.Inbox {
	if process == 2 {
		return slowInbox{s.Sink.From(process), s.rail}
	}
	return s.Sink.From(process)
}

type slowInbox struct {
	transports.Inbox
	rail *faultyRail
}

func (in slowInbox) Send(h transports.Header, payload []byte) error {
	r := in.rail
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.released {
		return in.Inbox.Send(h, payload)
	}
	payload = slices.Clone(payload)
	r.backlog = append(r.backlog, func() error { return in.Inbox.Send(h, payload) })
	return nil
}

func overRails(rails ...*faultyRail) []mpi.Option {
	opts := []mpi.Option{mpi.WithRecovery()}
	var names []string
	for _, rail := range rails {
		opts, names = append(opts, mpi.WithTransport(rail)), append(names, rail.name)
	}
	return append(opts, mpi.WithParam("transports", strings.Join(names, ",")))
}

// Messages for rank 1 take the second rail. The news takes the first, and also comes
// from rank 0 in the verdict.
func TestNewsOfAFailureDoesNotOvertakeAMessage(t *testing.T) {
	slow := &faultyRail{name: "second", slow: true}
	placed(3, 3, 1, overRails(&faultyRail{name: "first"}, slow)...).pass(t, func(t testing.TB, world *mpi.Comm) {
		switch world.Rank() {
		case 0:
			require.True(t, agreed(t, world, true))
			require.NoError(t, mpi.Ssend(world, []int{}, 1, 0))
			slow.release(t)
		case 1:
			require.Len(t, world.Route(2), 2)
			buf := make([]int32, short)
			last, nudge := mpi.Irecv(world, buf, 2, 0), mpi.Irecv(world, []int{}, 0, 0)
			require.True(t, agreed(t, world, true))
			require.Equal(t, []int{2}, world.AckFailed())
			require.NoError(t, mpi.WaitAll(last, nudge))
			requirePattern(t, buf, 2)
		case 2:
			send(t, world, 2, short, 1, 0)
			perishIf(true)
		}
	})
}

// Rank 0 refuses rank 1's part of a collective because of a failure that rank 1 has
// not heard of.
func TestRefusalDoesNotOvertakeTheNewsOfAFailure(t *testing.T) {
	slow := &faultyRail{name: "only", slow: true}
	placed(3, 3, 1, append(overRails(slow), mpi.WithParam("coll_gather", "linear"))...).pass(t, func(t testing.TB, world *mpi.Comm) {
		perishIf(world.Rank() == 2)
		if world.Rank() == 0 {
			awaitFailure(t, world, 2)
			for range 20 {
				expect(t, world, 0, short, 1, 0)
			}
			slow.release(t)
			return
		}
		var chatter sync.WaitGroup
		defer chatter.Wait()
		chatter.Go(func() {
			for range 20 {
				assert.NoError(t, mpi.Ssend(world, pattern(0, short), 0, 0))
			}
		})
		require.ErrorIs(t, mpi.Gather(world, pattern(0, long), nil, 0), mpi.ErrProcFailed)
		require.Equal(t, []int{2}, world.AckFailed())
	})
}

func TestLostProcessEndsAJobOfRun(t *testing.T) {
	rail := &faultyRail{name: "only"}
	err := placed(3, 3, 1, overRails(rail)...).run(t.Context(), t, func(world *mpi.Comm) error {
		if world.Rank() == 0 {
			rail.cut(0, 1)
		}
		assert.ErrorIs(t, errorOf(world.Shrink()), mpi.ErrAborted)
		return nil
	})
	require.ErrorContains(t, err, "the cable is cut")
}

func init() {
	programs["broken link"] = func() {
		rail := &faultyRail{name: "only"}
		mpi.Main(func(world *mpi.Comm) error {
			if _, err := world.Agree(true); err == nil && world.Rank() < 2 {
				rail.cut(world.Rank(), 1-world.Rank())
			}
			for c := world; ; {
				ok, err := c.Agree(c.Barrier() == nil)
				if err != nil {
					return err
				}
				if ok {
					_, err = fmt.Fprintln(world.Stdout(), c.Size(), world.Failed())
					return err
				}
				if c, err = c.Shrink(); err != nil {
					return err
				}
			}
		}, overRails(rail)...)
	}
}

func TestLauncherKillsOneEndOfABrokenLink(t *testing.T) {
	parallel(t)
	mpirun := buildMpirun(t)
	for range 5 {
		stdout, stderr, status := mpirun.run(t, "broken link", "", "-n", "4", "--ranks-per-process", "1")
		require.Zero(t, status, stderr)
		require.Contains(t, []string{strings.Repeat("3 [0]\n", 3), strings.Repeat("3 [1]\n", 3)}, stdout, stderr)
		require.Regexp(t, `^[^\n]*signal 9[^\n]*the cable is cut[^\n]*the job goes on\n$`, stderr)
	}
}

//go:build linux

package shm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/internal/memfd"
	"github.com/mpigo/mpigo/transports"
)

func TestDeclinedUnasked(t *testing.T) {
	job, procs := openJob(t, 4, never)
	procs[1].Host, procs[2].Cards, procs[3].Cards = "there", nil, [][]byte{{accepted}}
	job[0].add(t, procs)
	for i, reason := range []string{"this process", "another host", "no shared memory", "malformed"} {
		require.ErrorContains(t, job[0].reach.Declined[i], reason)
	}
}

// elsewhere returns a process as it would look from another place.
func elsewhere(p *process) transports.Proc {
	proc := p.proc()
	proc.Cards = [][]byte{card{name: p.card.name, place: place{1}}.marshal()}
	return proc
}

func TestSocketInAnotherPlaceIsTried(t *testing.T) {
	job, procs := openJob(t, 3, never)
	procs[1], procs[2] = elsewhere(job[1]), elsewhere(job[2])
	require.NoError(t, job[2].Close())
	wire(t, job[:2], procs)
	greet(t, job[0], job[1])
	require.ErrorContains(t, job[0].reach.Declined[2], "out of reach")
}

func TestFailureToAttachIsALossOnBothSides(t *testing.T) {
	for i := range 4 {
		failing, from := i/2, i%2
		job, procs := openJob(t, 2, never)
		job[failing].config.Processes = 1 // so that any offer has too many FIFOs
		wire(t, job, procs)
		require.NoError(t, job[from].to(1-from).Send(transports.Header{}, nil))
		require.ErrorIs(t, <-job[failing].lost, errOffer)
		require.ErrorContains(t, <-job[1-failing].lost, "it has refused: "+errOffer.Error())
	}
}

func TestFirstUseOfAPeerThatIsGoneIsALoss(t *testing.T) {
	for from := range 2 {
		for reason, leave := range map[string]func(*process){
			"out of reach":      func(p *process) { require.NoError(t, p.Close()) },
			errReleased.Error(): func(p *process) { p.DelProcs(p.reach.Endpoints[from:][:1]) },
		} {
			job, procs := openJob(t, 2, never)
			wire(t, job, procs)
			leave(job[1-from])
			require.NoError(t, job[from].to(1-from).Send(transports.Header{}, nil))
			require.ErrorContains(t, <-job[from].lost, reason)
		}
	}
}

func TestRefusalKeepsItsErrorNumber(t *testing.T) {
	var wire bytes.Buffer
	require.NoError(t, writeVerdict(&wire, nil))
	require.NoError(t, writeVerdict(&wire, fmt.Errorf("accept: %w", unix.EMFILE)))
	require.NoError(t, readVerdict(&wire))
	err := readVerdict(&wire)
	require.ErrorIs(t, err, unix.EMFILE)
	require.EqualError(t, err, "it has refused: accept: too many open files")
}

func TestStrangersGetNothing(t *testing.T) {
	job, procs := openJob(t, 2, never)
	wire(t, job, procs)
	dial := func() *net.UnixConn {
		conn, err := job[1].card.name.Dial(t.Context(), never)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	dropped := func(conn net.Conn) {
		got, _ := io.ReadAll(conn)
		require.Empty(t, got)
	}
	mute, babbler, outsider := dial(), dial(), dial()
	_, err := babbler.Write(make([]byte, 100))
	require.NoError(t, err)
	dropped(babbler)
	_, err = handshake.Credentials{Secret: []byte("another job's"), Purpose: "shm", Timeout: never}.Dial(dial())
	require.ErrorIs(t, err, handshake.ErrStranger)
	_, err = handshake.Credentials{Secret: job[1].config.Secret, Purpose: "shm", Index: 7, Timeout: never}.Dial(outsider)
	require.NoError(t, err)
	dropped(outsider)

	greet(t, job[0], job[1])
	require.NoError(t, job[1].Close())
	dropped(mute)
}

func TestFramesWaitForAPeerThatAddsLater(t *testing.T) {
	for early := range 2 {
		job, procs := openJob(t, 2, never)
		job[early].add(t, procs)
		for i := range uint64(100) {
			require.NoError(t, job[early].to(1-early).Send(transports.Header{i}, nil))
		}
		job[1-early].add(t, procs)
		for i := range uint64(100) {
			require.Equal(t, transports.Header{i}, <-job[1-early].arrived)
		}
	}
}

func TestCloseEndsAnAttachment(t *testing.T) {
	for present := range 2 {
		job, procs := openJob(t, 2, never)
		job[present].add(t, procs)
		done := make(chan error, 1)
		job[present].to(1-present).Stream(transports.Header{}, []byte{1}, func(err error) { done <- err })
		require.NoError(t, job[present].Close())
		require.ErrorIs(t, <-done, errClosed)
		require.Empty(t, job[present].lost)
		_, err := job[present].AddProcs(t.Context(), procs)
		require.ErrorIs(t, err, errClosed)
	}
}

func TestReleaseMeetsFirstUseFromBothEnds(t *testing.T) {
	t.Run("start the netpoller", func(t *testing.T) { pair(t) })
	before := costOf(t, nil)
	for round := range 200 {
		job, procs := openJob(t, 2, never)
		wire(t, job, procs)
		leaving, staying := job[round%2], job[1-round%2]
		var all sync.WaitGroup
		for i, p := range job {
			all.Add(1)
			all.Go(func() { p.reach.Endpoints[1-i].Stream(transports.Header{}, []byte{1}, func(error) { all.Done() }) })
		}
		for range round { // so that the rounds meet different steps
			runtime.Gosched()
		}
		if round/2%2 == 0 {
			leaving.DelProcs(leaving.reach.Endpoints[staying.config.Process:][:1])
		} else {
			require.NoError(t, leaving.Close())
		}
		all.Wait()
		require.Error(t, <-staying.lost)
		require.NoError(t, errors.Join(leaving.Close(), staying.Close()))
		require.Empty(t, leaving.lost)
	}
	require.Equal(t, before, costOf(t, nil))
}

func TestAllPairsBeginAtOnceAndAddingTwice(t *testing.T) {
	const n = 20
	job, procs := openJob(t, n, never)
	wire(t, job, procs)
	var all sync.WaitGroup
	for _, from := range job {
		first := from.reach
		from.add(t, procs)
		for i, to := range job {
			if from != to {
				require.Same(t, first.Endpoints[i], from.reach.Endpoints[i])
				all.Go(func() { _ = from.to(i).Send(transports.Header{uint64(from.config.Process)}, nil) })
			}
		}
	}
	all.Wait()
	for _, to := range job {
		senders := make(map[uint64]bool)
		for range n - 1 {
			senders[(<-to.arrived)[0]] = true
		}
		require.Len(t, senders, n-1)
		require.Empty(t, to.lost)
	}
}

// A cost is what the modules of a job hold.
type cost struct{ descriptors, mappedBytes, allocatedBytes int }

func costOf(t *testing.T, job []*process) (c cost) {
	entries, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	maps, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	for _, p := range job {
		var stat unix.Stat_t
		require.NoError(t, unix.Fstat(int(p.segment.File), &stat))
		c.allocatedBytes += int(stat.Blocks) * 512
	}
	for line := range strings.Lines(string(maps)) {
		if strings.Contains(line, segmentName) {
			var start, end uint64
			_, err := fmt.Sscanf(line, "%x-%x", &start, &end)
			require.NoError(t, err)
			c.mappedBytes += int(end - start)
		}
	}
	c.descriptors = len(entries)
	return c
}

func TestOnlyPeersInUseCostAnything(t *testing.T) {
	if enabled, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/shmem_enabled"); regexp.MustCompile(`\[(always|force|within_size)`).Match(enabled) {
		t.Skip("segments have huge pages")
	}
	t.Run("start the netpoller", func(t *testing.T) { pair(t) })
	for _, n := range []int{3, 30} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			before := costOf(t, nil)
			job, procs := openJob(t, n, never)
			wire(t, job, procs)
			// The connections that have served their purpose are closed with no event.
			holds := func(want cost) {
				t.Helper()
				require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Equal(c, want, costOf(t, job)) }, time.Minute, time.Millisecond)
			}
			page := os.Getpagesize()
			idle := cost{before.descriptors + 4*n, n * page, n * page}
			holds(idle)
			require.Equal(t, (n-1)*peerSize(n-1), job[0].reserve.size)

			// In a ring each process has two peers, whatever its length.
			for i, p := range job {
				greet(t, p, job[(i+1)%n])
			}
			g, peers := geometryFor(n-1), 2*n
			holds(cost{idle.descriptors + 2*peers, idle.mappedBytes + peers*(page+2*g.fifoSize()), idle.allocatedBytes + peers*g.sizeWith(g.arenaAtFirst())})
			job[0].reserve.mu.Lock()
			defer job[0].reserve.mu.Unlock()
			require.Equal(t, (n-3)*peerSize(n-1), job[0].reserve.size)
		})
	}
}

func TestUnusedEndpointsTakeLittleHeap(t *testing.T) {
	const n = 1024
	p, other := openProcess(t, 0, n, never), openProcess(t, 1, n, never).proc()
	procs := make([]transports.Proc, n)
	for i := range procs {
		procs[i], procs[i].Index = other, i
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	p.add(t, procs)
	p.DelProcs(p.reach.Endpoints[1:])
	runtime.ReadMemStats(&after)
	require.Less(t, int(after.TotalAlloc-before.TotalAlloc)/n, 400)
	require.ErrorIs(t, p.reach.Endpoints[1].Send(transports.Header{}, nil), errReleased)
}

func TestSegmentMustBeSealedAndWhole(t *testing.T) {
	fd, err := unix.MemfdCreate("unsealed", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	require.NoError(t, err)
	defer memfd.File(fd).Close()
	require.ErrorContains(t, segment{memfd.File(fd)}.check(0), "not sealed")
	for _, limit := range []int{2, 33} {
		s, err := newSegment()
		require.NoError(t, err)
		defer s.Close()
		require.NoError(t, s.seal(limit))
		for senders := range limit + 1 {
			require.NoError(t, s.check(senders))
		}
		require.ErrorContains(t, s.check(1000), "bytes instead of")
	}
}

func FuzzCardAndOffer(f *testing.F) {
	f.Add(card{}.marshal())
	f.Add(append([]byte{3, 0, 0, 0, 2}, make([]byte, 19)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := parseCard([][]byte{data}); err == nil {
			require.Equal(t, data, c.marshal())
		}
		const processes = 1024
		if o, err := parseOffer(data, processes); err == nil {
			g := geometryFor(int(o.Senders))
			require.LessOrEqual(t, g.offset(int(o.FIFO)+1), g.offset(int(o.Senders)))
			require.GreaterOrEqual(t, g.frameSize, geometryFor(processes-1).frameSize)
			require.GreaterOrEqual(t, int(g.frameSize), transports.MinEagerLimit)
		}
	})
}

//go:build linux

package shm

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/transporttest"
)

func TestConformance(t *testing.T) {
	for _, singleCopy := range []bool{true, false} {
		t.Run(fmt.Sprint("SingleCopy=", singleCopy), func(t *testing.T) {
			transporttest.RunWithTimeout(t, Transport{SingleCopy: singleCopy}, brief)
		})
	}
}

func TestCloseLeavesNothing(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	descriptors := func() int {
		entries, err := os.ReadDir("/proc/self/fd")
		require.NoError(t, err)
		return len(entries)
	}
	segments := func() int {
		maps, err := os.ReadFile("/proc/self/maps")
		require.NoError(t, err)
		return bytes.Count(maps, []byte(segmentName))
	}
	t.Run("start the netpoller", func(t *testing.T) { pair(t) })
	before := descriptors()

	t.Run("use", func(t *testing.T) {
		openProcess(t, 0, 2, never) // is never wired up
		job, procs := openJob(t, 3, never)
		connect(t, job, procs)
		require.Positive(t, segments())
		job[0].DelProcs(job[0].reach.Endpoints[1:2])
	})
	require.Equal(t, before, descriptors())
	require.Zero(t, segments())
}

func TestRetiredAddressesGoWithTheirModule(t *testing.T) {
	// It is so large that nothing else will come to fill the whole range.
	b, err := unix.Mmap(-1, 0, 256<<20, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	require.NoError(t, err)
	owner := new(module)
	mapping(b).retire(owner)
	runtime.GC()
	mapping(b).controlPage().armed.Store(1)
	runtime.KeepAlive(owner)
	eventually(t, func() bool {
		runtime.GC()
		return unix.Msync(b, unix.MS_ASYNC) != nil
	})
}

func TestCloseAmidSendAndPoll(t *testing.T) {
	for range 20 {
		job, procs := openJob(t, 2, never)
		var frames atomic.Int64
		for _, p := range job {
			p.frame = func(transports.Header, []byte) error {
				frames.Add(1)
				return nil
			}
		}
		connect(t, job, procs)
		var all sync.WaitGroup
		for i, p := range job {
			all.Go(func() {
				for payload := make([]byte, 1000); p.to(1-i).Send(transports.Header{}, payload) == nil; runtime.Gosched() {
					p.Poll()
					p.Watch()
					p.Unwatch()
				}
			})
		}
		eventually(t, func() bool { return frames.Load() > 100 })
		require.NoError(t, job[0].Close())
		all.Wait()
	}
}

func TestLastFramesComeBeforeTheLoss(t *testing.T) {
	a, b := pair(t)
	// With the consumer taken, nothing is delivered until the peer has ended.
	in := &b.to(0).in
	b.to(0).awaitTurn(nil)
	const frames = 500
	for range frames {
		require.NoError(t, a.to(1).Send(transports.Header{}, nil))
	}
	require.NoError(t, a.Close())
	eventually(t, func() bool { return len(*b.live.Load()) == 0 })
	in.giveBack()
	require.ErrorIs(t, <-b.lost, errEnded)
	require.Len(t, b.arrived, frames)
}

func TestReleaseOfAnUnusedEndpointIsNoLoss(t *testing.T) {
	job, procs := openJob(t, 2, never)
	wire(t, job, procs)
	for i, p := range job {
		p.DelProcs(p.reach.Endpoints[1-i:][:1])
	}
	require.Empty(t, job[0].lost)
	require.Empty(t, job[1].lost)
}

func TestReleaseOfAnEndpointInUseIsALoss(t *testing.T) {
	a, b := pair(t)
	a.DelProcs(a.reach.Endpoints[1:])
	require.ErrorIs(t, <-b.lost, errEnded)
}

func TestDoorbellIsArmedOnceNobodyPolls(t *testing.T) {
	a, b := pair(t)
	armed := func() bool { return b.bell.armed.Load() != 0 }
	eventually(t, armed)
	for armed() {
		b.Poll()
		greet(t, a, b)
	}
	eventually(t, armed)
}

func TestSendAndPollDoNotAllocate(t *testing.T) {
	job, procs := openJob(t, 2, never)
	job[1].frame = func(transports.Header, []byte) error { return nil }
	connect(t, job, procs)
	for _, size := range []int{8, 1000} {
		payload := make([]byte, size)
		require.Zero(t, testing.AllocsPerRun(100, func() {
			_ = job[0].to(1).Send(transports.Header{}, payload)
			job[1].Poll()
		}))
	}
}

func TestPayloadsBeyondTheLimitsAreRefused(t *testing.T) {
	a, b := pair(t)
	require.ErrorContains(t, a.to(1).Send(transports.Header{}, make([]byte, a.Info().EagerLimit+1)), "above the limit")
	for _, size := range []int{0, transports.MaxStream + 1} {
		var err error
		a.to(1).Stream(transports.Header{}, make([]byte, size), func(e error) { err = e })
		require.ErrorContains(t, err, "not within")
	}
	greet(t, a, b)
}

func TestFramesOvertakeAStream(t *testing.T) {
	job, procs := openJob(t, 2, never)
	a, b := job[0], job[1]
	b.placed = func(h transports.Header, _ error) { b.arrived <- h }
	connect(t, job, procs)
	b.to(0).awaitTurn(nil)
	a.to(1).Stream(transports.Header{1}, make([]byte, transports.MaxStream), func(error) {})
	require.NoError(t, a.to(1).Send(transports.Header{2}, make([]byte, 4000)))
	b.to(0).in.giveBack()
	require.Equal(t, []transports.Header{{2}, {1}}, []transports.Header{<-b.arrived, <-b.arrived})
}

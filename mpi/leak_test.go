package mpi_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mpigo/mpigo/mpi"
)

// outcomes are jobs that end in different ways, each with work left undone.
var outcomes = map[string]func(world *mpi.Comm, cancel func()) error{
	"success": func(*mpi.Comm, func()) error { return nil },
	"error":   func(*mpi.Comm, func()) error { return errBoom },
	"panic":   func(*mpi.Comm, func()) error { return explode("oh no") },
	"cancel":  func(_ *mpi.Comm, cancel func()) error { cancel(); return nil },
}

func runUntidily(t *testing.T, j job, end func(*mpi.Comm, func()) error) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_ = j.run(ctx, t, func(world *mpi.Comm) error {
		left, right := neighbours(world)
		mpi.Irecv(world.WithContext(t.Context()), make([]int32, 1), left, 1).Done()
		mpi.Isend(world, make([]int32, 5000), right, 2)
		if err := collectiveCalls["Alltoall"](world, 5000); err != nil || world.Rank() != 1 {
			return err
		}
		return end(world, cancel)
	})
}

// held lists the process's descriptors, and its shared mappings.
func held(t *testing.T) (resources []string) {
	if runtime.GOOS != "linux" {
		return nil
	}
	entries, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	for _, entry := range entries {
		if target, err := os.Readlink("/proc/self/fd/" + entry.Name()); err == nil {
			resources = append(resources, entry.Name()+" "+target)
		}
	}
	mappings, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	for line := range strings.Lines(string(mappings)) {
		if strings.HasSuffix(strings.Fields(line)[1], "s") {
			resources = append(resources, line)
		}
	}
	return resources
}

func TestRunLeavesNothingBehind(t *testing.T) {
	// A finalizer must not close what a job has forgotten.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	// Go's poller opens its own descriptors on first use.
	r, w, err := os.Pipe()
	require.NoError(t, errors.Join(err, r.Close(), w.Close()))

	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		for name, end := range outcomes {
			goroutines, before := goleak.IgnoreCurrent(), held(t)
			runUntidily(t, j, end)
			require.Subset(t, before, held(t), name)
			require.NoError(t, goleak.Find(goroutines), name)
		}
	})
}

func TestFinishedJobsHoldNoMemory(t *testing.T) {
	eachJob(t, []int{crowd()}, func(t *testing.T, j job) {
		const jobs = 20
		runUntidily(t, j, outcomes["success"])
		before := liveHeap()
		for range jobs / len(outcomes) {
			for _, end := range outcomes {
				runUntidily(t, j, end)
			}
		}
		require.Less(t, liveHeap()-before, int64(jobs*j.ranks*2<<10))
	})
}

func TestAJobThatHasEndedKeepsNoBuffer(t *testing.T) {
	eachJob(t, []int{3}, func(t *testing.T, j job) {
		buf := make([]int32, 4*long)
		kept := weak.Make(&buf[0])
		j.pass(t, func(t testing.TB, c *mpi.Comm) {
			require.NoError(t, mpi.Gather(c, buf[3*long:], either(c.Rank() == 1, nil, buf[:3*long]), 1))
		})
		buf = nil
		runtime.GC()
		runtime.GC() // pools keep their contents through one collection
		require.True(t, kept.Value() == nil)
	})
}

// A pool that referred to a job would keep it for two collections. The heap of a program that runs
// many short jobs would then be mostly those that have ended.
func TestAJobThatHasEndedIsGarbage(t *testing.T) {
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		out := new(strings.Builder)
		kept, goroutines := weak.Make(out), goleak.IgnoreCurrent()
		j.opts = []mpi.Option{mpi.WithStdout(out)}
		require.NoError(t, j.run(t.Context(), t, func(c *mpi.Comm) error {
			left, right := neighbours(c)
			buf := int32s(long)
			reqs := []mpi.Request{mpi.Irecv(c, buf, left, 0)}
			return errors.Join(mpi.Bsend(c, int32s(long), right, 0), errorOfBoth(mpi.WaitAny(reqs)),
				mpi.Allreduce(c, buf, buf, mpi.Sum), c.Sleep(time.Microsecond))
		}))
		j.opts = nil
		require.NoError(t, goleak.Find(goroutines)) // the last of them end a moment after the job
		runtime.GC()
		require.True(t, kept.Value() == nil)
	})
}

func TestALargeCollectiveLeavesNoScratchBuffer(t *testing.T) {
	alone(2).pass(t, func(t testing.TB, world *mpi.Comm) {
		buf := make([]byte, 8<<20)
		require.NoError(t, world.Barrier())
		before := liveHeap()
		require.NoError(t, world.Barrier())
		require.NoError(t, mpi.Alltoall(world, buf, buf))
		next := mpi.Irecv(world, buf, world.Rank(), 0) // a matcher refers to its latest receive until the next
		require.NoError(t, errors.Join(mpi.Send(world, buf[:0], world.Rank(), 0), mpi.WaitAll(next)))
		require.NoError(t, world.Barrier())
		require.Less(t, liveHeap()-before, int64(len(buf)/4))
		require.NoError(t, world.Barrier())
		runtime.KeepAlive(buf)
	})
}

package mpisim_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// transfers returns the body in which each pair's first rank sends size bytes to its second, all at once.
func transfers(size int, pairs ...[2]int) body {
	return func(c *mpi.Comm) error {
		var reqs []mpi.Request
		for _, pair := range pairs {
			if c.Rank() == pair[0] {
				reqs = append(reqs, mpi.Isend(c, make([]byte, size), pair[1], 0))
			}
			if c.Rank() == pair[1] {
				reqs = append(reqs, mpi.Irecv(c, make([]byte, size), pair[0], 0))
			}
		}
		return mpi.WaitAll(reqs...)
	}
}

func TestMessagesTakeTheirTime(t *testing.T) {
	const handshake = 20*µs + 32 // an RTS and a CTS
	incast := [][2]int{{1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}, {6, 0}, {7, 0}, {8, 0}}
	switches := mpisim.Platform{Bandwidth: 1e9, HostsPerSwitch: 2, UplinkBandwidth: 5e8, UplinkLatency: 3 * µs}
	memory := mpisim.Platform{RanksPerHost: 4, Latency: ms, MemoryLatency: µs, MemoryBandwidth: 1e9}
	for name, c := range map[string]struct {
		platform mpisim.Platform
		size     int
		pairs    [][2]int
		want     time.Duration
	}{
		"eager":                 {cluster, 1000, [][2]int{{0, 1}}, 11 * µs},
		"rendezvous":            {cluster, 10 * mb, [][2]int{{0, 1}}, handshake + 10*ms + 10*µs},
		"both directions":       {cluster, 1000, [][2]int{{0, 1}, {1, 0}}, 11 * µs},
		"one after the other":   {cluster, 1000, [][2]int{{0, 1}, {0, 1}}, 12 * µs},
		"to itself":             {cluster, mb, [][2]int{{0, 0}}, 0},
		"incast":                {cluster, 10 * mb, incast, handshake + 7*32 + 80*ms + 10*µs},
		"latency alone":         {mpisim.Platform{Latency: ms}, 1000, incast, ms},
		"bandwidth alone":       {mpisim.Platform{Bandwidth: 1e6}, 1000, incast, 8 * ms},
		"under one switch":      {switches, 1000, [][2]int{{0, 1}, {2, 3}}, µs},
		"through an uplink":     {switches, 1000, [][2]int{{0, 2}, {1, 3}}, 7 * µs},
		"memory is shared":      {memory, 1000, [][2]int{{0, 1}, {2, 3}}, 3 * µs},
		"each host has its own": {memory, 1000, [][2]int{{0, 1}, {4, 5}}, 2 * µs},
		"overhead":              {mpisim.Platform{Latency: 10 * µs, Overhead: µs}, 8, incast, 19 * µs},
		"zero":                  {mpisim.Platform{}, mb, incast, 0},
	} {
		t.Run(name, func(t *testing.T) {
			result := run(t, mpisim.Config{Ranks: 9, Platform: c.platform}, transfers(c.size, c.pairs...))
			assert.Equal(t, c.want, result.Elapsed)
			assert.EqualValues(t, len(c.pairs), result.Messages)
			assert.EqualValues(t, len(c.pairs)*c.size, result.Bytes)
		})
	}
}

func TestJitterIsBoundedAndKeepsTheOrder(t *testing.T) {
	seen := make(map[time.Duration]bool)
	for seed := range uint64(20) {
		result := run(t, mpisim.Config{Ranks: 2, Seed: seed, Platform: mpisim.Platform{Latency: ms, Jitter: ms}}, func(c *mpi.Comm) (err error) {
			for tag := range 5 {
				if c.Rank() == 0 {
					err = errors.Join(err, send(c, 1, tag))
					continue
				}
				status, recvErr := mpi.Recv[byte](c, nil, 0, mpi.AnyTag)
				assert.Equal(t, tag, status.Tag)
				err = errors.Join(err, recvErr)
			}
			return err
		})
		assert.InDelta(t, 1500*µs, result.Elapsed, float64(500*µs))
		seen[result.Elapsed] = true
	}
	assert.Greater(t, len(seen), 10)
}

func TestSleepMovesTheClock(t *testing.T) {
	for seed := range uint64(50) {
		result := run(t, mpisim.Config{Ranks: 4, Seed: seed}, func(c *mpi.Comm) error {
			start, own := c.Now(), time.Duration(c.Rank()+1)*time.Hour
			err := c.Sleep(own)
			assert.Equal(t, own, c.Now().Sub(start))
			err = errors.Join(err, c.Barrier())
			assert.Equal(t, 4*time.Hour, c.Now().Sub(start))
			return err
		})
		require.Equal(t, 4*time.Hour, result.Elapsed)
	}
}

func TestTheClockStopsAtItsLimit(t *testing.T) {
	const limit = time.Duration(1<<63 - 1)
	result := run(t, mpisim.Config{Ranks: 2, Platform: platforms["everything"]}, func(c *mpi.Comm) error {
		return errors.Join(c.Sleep(limit), c.Sleep(limit), transfers(mb, [2]int{0, 1})(c))
	})
	assert.Equal(t, limit, result.Elapsed)
}

func TestCommunicationOverlapsSleep(t *testing.T) {
	result := run(t, mpisim.Config{Ranks: 8, Platform: cluster}, func(c *mpi.Comm) error {
		buf := make([]float64, mb/8)
		req := mpi.Iallreduce(c, buf, buf, mpi.Sum)
		_, _, err := req.Test()
		return errors.Join(err, c.Sleep(time.Second), wait(req))
	})
	assert.InDelta(t, time.Second, result.Elapsed, float64(µs))
}

func TestMatchesFollowTheClock(t *testing.T) {
	job := func(delay time.Duration) func(func(string)) body {
		return func(note func(string)) body {
			return roles(noteSources(note, 2), func(c *mpi.Comm) error { return errors.Join(c.Sleep(delay), send(c, 0, 0)) },
				func(c *mpi.Comm) error { return send(c, 0, 0) })
		}
	}
	assert.Equal(t, []string{"21"}, outcomes(t, cluster, 3, job(1)))
	assert.Equal(t, []string{"12", "21"}, outcomes(t, cluster, 3, job(0)), "the seed breaks ties")
}

func TestLoopsThatPollMakeProgress(t *testing.T) {
	late := func(c *mpi.Comm) error { return errors.Join(c.Sleep(time.Minute), send(c, 0, 0)) }
	for name, poller := range map[string]body{
		"Test": func(c *mpi.Comm) error { return poll(mpi.Irecv[byte](c, nil, 1, 0)) },
		"Iprobe": func(c *mpi.Comm) error {
			for {
				if _, found, err := c.Iprobe(1, 0); found || err != nil {
					return errors.Join(err, recv(c, 1, 0))
				}
			}
		},
		"TestEach": func(c *mpi.Comm) error {
			for reqs := []mpi.Request{mpi.Irecv[byte](c, nil, 1, 0)}; ; {
				for _, result := range mpi.TestEach(reqs) {
					return result.Err
				}
			}
		},
		"a goroutine": func(c *mpi.Comm) error { return poll(c.Go(func() error { return recv(c, 1, 0) })) },
	} {
		for _, p := range []mpisim.Platform{{}, cluster} {
			for seed := range uint64(3) {
				result := run(t, mpisim.Config{Ranks: 100, Seed: seed, Platform: p}, roles(poller, late))
				require.Equal(t, time.Minute+p.Latency, result.Elapsed, name)
			}
		}
	}
}

func TestALoopThatPollsBetweenItsWorkTakesNoLonger(t *testing.T) {
	result := run(t, mpisim.Config{Ranks: 2, Platform: cluster, Faults: []mpisim.Fault{{Rank: 0, At: time.Hour}}}, func(c *mpi.Comm) (err error) {
		for i := 0; i < 10_000 && err == nil; i++ {
			c.Now()
			_, _, err = c.Iprobe(mpi.AnySource, 0)
		}
		return err
	})
	assert.Equal(t, 10_000*50*time.Nanosecond, result.Elapsed)
}

func TestMessagesThatTakeNoTimeDoNotStopTheClock(t *testing.T) {
	for _, p := range []mpisim.Platform{{}, {RanksPerHost: 2, Latency: µs}} {
		run(t, mpisim.Config{Ranks: 3, Platform: p}, serverUntilStopped(10*µs))
	}
}

func TestALoopThatWatchesTheClockEnds(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		result := run(t, mpisim.Config{Ranks: 100, Platform: p}, func(c *mpi.Comm) (err error) {
			if c.Rank() > 1 {
				return nil
			}
			for deadline := c.Now().Add(time.Second); err == nil && c.Now().Before(deadline); {
				_, _, err = c.Iprobe(mpi.AnySource, 0)
			}
			return err
		})
		assert.InDelta(t, time.Second, result.Elapsed, float64(ms))
	})
}

func TestALoopThatReadsAWindowMakesProgress(t *testing.T) {
	for name, read := range map[string]func(*mpi.Win[int64]) (int64, error){
		"FetchAndOp": func(w *mpi.Win[int64]) (int64, error) { return w.FetchAndOp(0, 0, 0, mpi.Sum) },
		"Get": func(w *mpi.Win[int64]) (int64, error) {
			var v [1]int64
			err := w.Get(v[:], 0, 0)
			return v[0], err
		},
		"Flush": func(w *mpi.Win[int64]) (int64, error) { return w.Local()[0], w.Flush(0) },
	} {
		onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
			result := run(t, mpisim.Config{Ranks: 3, Platform: p}, func(c *mpi.Comm) error {
				w, err := mpi.AllocWin[int64](c, 1)
				if c.Rank() == 2 {
					err = errors.Join(err, c.Sleep(ms), w.Put([]int64{1}, 0, 0))
				}
				for v := int64(0); c.Rank() == 0 && v == 0 && err == nil; {
					v, err = read(w)
				}
				return errors.Join(err, w.Free())
			})
			assert.Less(t, result.Elapsed, 2*ms, name)
		})
	}
}

func TestOperationsOnWindowsCrossTheNetwork(t *testing.T) {
	p := cluster
	p.RanksPerHost = 2
	run(t, mpisim.Config{Ranks: 4, Platform: p}, func(c *mpi.Comm) error {
		w, err := mpi.AllocWin[byte](c, mb)
		require.NoError(t, err)
		assert.NotNil(t, w.Shared(c.Rank()^1))
		assert.Nil(t, w.Shared(c.Rank()^2))
		assert.Equal(t, mb, w.Len(c.Rank()^2))
		if c.Rank() == 0 {
			took := func(f func() error) time.Duration {
				start := c.Now()
				assert.NoError(t, f())
				return c.Now().Sub(start)
			}
			assert.Zero(t, took(func() error { return w.Put(make([]byte, 1000), 2, 0) }))
			assert.Equal(t, 21*µs, took(func() error { return w.Flush(2) }))
			assert.Equal(t, ms+20*µs+8, took(func() error { return w.Get(make([]byte, mb), 2, 0) }))
			assert.Equal(t, 20*µs, took(func() error { return w.Lock(2) }))
			assert.NoError(t, w.Unlock(2))
		}
		return w.Free()
	})
}

func TestTheJobSeesTheModelledMachine(t *testing.T) {
	p := cluster
	p.RanksPerHost = 4
	result := run(t, mpisim.Config{Ranks: 16, Platform: p}, func(c *mpi.Comm) error {
		if c.Rank() == 4 {
			assert.Equal(t, "host1", c.Hostname())
			assert.Equal(t, []mpi.Rail{{Transport: "simulated", Weight: 100, Device: "memory", First: true}}, c.Route(5))
			assert.Equal(t, "network", c.Route(3)[0].Device)
			groups := c.Subgroups()
			assert.Equal(t, []int{4, 5, 6, 7}, groups[0].Ranks)
			assert.Equal(t, []int{0, 4, 8, 12}, groups[len(groups)-1].Ranks)
		}
		return c.Barrier()
	})
	assert.Equal(t, 2*p.Latency, result.Elapsed, "only the four leaders cross the network")
}

func TestAnAgreementTakesARoundTrip(t *testing.T) {
	result := run(t, mpisim.Config{Ranks: 3, Platform: cluster}, func(c *mpi.Comm) error {
		_, err := c.Agree(true)
		return err
	})
	assert.Equal(t, 2*cluster.Latency, result.Elapsed)
}

func TestStatsAndTraceShowVirtualTime(t *testing.T) {
	var stats bytes.Buffer
	file := filepath.Join(t.TempDir(), "trace.json")
	run(t, mpisim.Config{Ranks: 2, Platform: cluster}, roles(
		func(c *mpi.Comm) error {
			return errors.Join(c.Sleep(77*time.Second), mpi.Send(c, make([]byte, 1000), 1, 0))
		},
		func(c *mpi.Comm) error { return wait(mpi.Irecv(c, make([]byte, 1000), 0, 0)) },
	), mpi.WithParam("stats", "on"), mpi.WithParam("trace", file), mpi.WithStdout(&stats))
	assert.Regexp(t, `Wait .*77`, stats.String())
	assert.Contains(t, stats.String(), "simulated network")
	trace, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Contains(t, string(trace), `"dur":77000011`)
}

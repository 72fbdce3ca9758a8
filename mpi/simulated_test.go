package mpi_test

import (
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

var seeds = flag.Uint64("seeds", either[uint64](underRace, 2, 1), "how many the searched layout tries")

// timed is a platform with every kind of link and delay.
var timed = mpisim.Platform{
	RanksPerHost: 2, Latency: 2 * time.Microsecond, Bandwidth: 1e9, MemoryLatency: 100 * time.Nanosecond, MemoryBandwidth: 1e10,
	HostsPerSwitch: 2, UplinkLatency: time.Microsecond, UplinkBandwidth: 1e9, Jitter: time.Microsecond, Overhead: 200 * time.Nanosecond,
}

// maxSimulatedRanks keeps the suite short. Package mpisim tests larger jobs.
const maxSimulatedRanks = 17

// eachSimulatedJob runs test on the layouts "searched", under some seeds, and "timed".
func eachSimulatedJob(t *testing.T, ranks int, test func(t *testing.T, j job), opts []mpi.Option) {
	t.Helper()
	if ranks > maxSimulatedRanks || *launcher != "" || *joinJob > 0 {
		return
	}
	run := func(name string, p mpisim.Platform, seed uint64) {
		if (*onlyLayout == "" || *onlyLayout == name) && !isLeftOut(t, name) {
			l := layout{name: name, simulation: &mpisim.Config{Ranks: ranks, Seed: seed, Platform: p}}
			t.Run(fmt.Sprintf("%s-%d-seed%d", name, ranks, seed), func(t *testing.T) { test(t, job{l, ranks, opts}) })
		}
	}
	// Each test has seeds of its own, so that the suite as a whole tries every kind of search.
	first := uint64(crc32.ChecksumIEEE([]byte(t.Name())) % 1000)
	for i := range *seeds {
		run("searched", mpisim.Platform{}, first+i)
	}
	run("timed", timed, first)
}

// A reason says why a test is kept off some simulated layouts, and holds their names.
type reason []string

var (
	// It calls from goroutines that go has started, or waits outside the library, as for Request.Done.
	usesPlainGo = reason{"searched", "timed"}
	// It checks the memory that calls take, or the ways of a real transport.
	testsARealJob = reason{"searched", "timed"}
	// It would add seconds to the suite.
	takesLong = reason{"searched", "timed"}
	// It relies on what the engine promises and MPI does not: that the size of a send decides whether it waits,
	// that the parameter check decides whether a collective does, or that what was sent earlier has arrived.
	reliesOnTheEngine = reason{"searched"}
)

var reasons sync.Map // by the name of a top-level test

// leaveOut keeps a top-level test off simulated layouts.
func leaveOut(t *testing.T, why reason) { reasons.Store(t.Name(), why) }

func isLeftOut(t *testing.T, layout string) bool {
	top, _, _ := strings.Cut(t.Name(), "/")
	why, ok := reasons.Load(top)
	return ok && slices.Contains(why.(reason), layout)
}

func (j job) simulate(ctx context.Context, b func(world *mpi.Comm) error) error {
	config := *j.simulation
	config.Ranks = j.ranks
	_, err := mpisim.Run(ctx, config, b, j.options()...)
	return err
}

func (j job) passSimulated(t *testing.T, b body) {
	t.Helper()
	err := j.run(context.Background(), t, func(world *mpi.Comm) error {
		b(t, world)
		return nil
	})
	if !t.Skipped() {
		require.NoError(t, err)
	}
}

// meetByBarrier is the meet of a simulated pair, whose ranks can wait only in the library.
func meetByBarrier(t testing.TB, c *mpi.Comm) func() {
	apart, err := c.Dup()
	require.NoError(t, err)
	return func() { require.NoError(t, apart.Barrier()) }
}

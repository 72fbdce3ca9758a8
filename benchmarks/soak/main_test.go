package main

import (
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestShortSoak(t *testing.T) {
	var out strings.Builder
	require.NoError(t, settings{seed: 1, jobs: 3 * jobsPerCensus, duration: time.Hour}.soak(&out))
	require.Contains(t, out.String(), "passed 30 jobs")
}

// collectRarely is for simulations, in which a collection changes no order of events. Those that -compare forces remain.
func collectRarely(t *testing.T) {
	percent := debug.SetGCPercent(400)
	t.Cleanup(func() { debug.SetGCPercent(percent) })
}

func compareSimulations(t *testing.T, first uint64, jobs int) {
	collectRarely(t)
	var out strings.Builder
	require.NoError(t, settings{seed: first, jobs: jobs, duration: time.Hour, simulated: true, compare: true}.soak(&out))
	require.Contains(t, out.String(), fmt.Sprintf("passed %d jobs", jobs))
}

func TestSimulationsRepeatThemselves(t *testing.T) { compareSimulations(t, 1, 10) }

func TestSimulationsWithFaults(t *testing.T) {
	collectRarely(t)
	require.NoError(t, settings{seed: 11, jobs: 10, duration: time.Hour, simulated: true, faults: true}.soak(io.Discard))
}

func TestSoakOfOneWorld(t *testing.T) {
	var out strings.Builder
	require.NoError(t, mpi.Run(t.Context(), 3, settings{jobs: 2, duration: time.Hour}.soakWorld, mpi.WithStdout(&out)))
	require.Equal(t, "passed 2 programs\n", out.String())
}

func TestWrongAndOvertakingMessagesAreFound(t *testing.T) {
	first, second := message{payload{1, 4}.of(0), 0, 0, 1}, message{payload{1, 4}.of(1), 0, 0, 2}
	take := func(anyTag bool, tag, count int, data []uint32) error {
		return (&inbox{first, second}).take(anyTag, mpi.Status{Tag: tag, Count: count}, data)
	}
	require.NoError(t, take(true, 1, 4, first.data()))
	require.NoError(t, take(false, 2, 4, second.data()))
	require.ErrorIs(t, take(true, 2, 4, second.data()), errOvertaken)
	require.ErrorIs(t, take(true, 1, 4, second.data()), errWrong)
	require.ErrorIs(t, take(true, 1, 3, first.data()), errWrong)
}

func TestAChangeOutsideAViewIsFound(t *testing.T) {
	p := payload{1, 2}
	require.NoError(t, array{all: []uint32{p.at(1), untouched, p.at(0)}, indices: []int{2, 0}}.check(p))
	require.ErrorIs(t, array{all: []uint32{p.at(1), 0, p.at(0)}, indices: []int{2, 0}}.check(p), errWrong)
	require.ErrorIs(t, array{all: []uint32{p.at(0), untouched, p.at(1)}, indices: []int{2, 0}}.check(p), errWrong)
}

func TestCensusFindsLeakedGoroutines(t *testing.T) {
	before, release := takeCensus(), make(chan struct{})
	defer close(release)
	for range 40 {
		go func() { <-release }()
	}
	require.True(t, takeCensus().exceeds(before))
}

func TestBadArguments(t *testing.T) {
	for _, line := range []string{"-for 0s", "-jobs -1", "-seed x", "extra", "-compare", "-faults", "-simulated -launched"} {
		_, err := parse(strings.Fields(line), io.Discard)
		require.Error(t, err, line)
	}
}

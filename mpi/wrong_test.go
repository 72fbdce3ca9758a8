package mpi_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/mpi"
)

var (
	checkOn  = mpi.WithParam("check", "on")
	checkOff = mpi.WithParam("check", "off")
	abortOn  = mpi.WithParam("deadlock", "abort")
)

// A batch runs subtests at once, as a job that deadlocks spends its time waiting.
// t.Parallel would run only one for each core.
type batch struct {
	t       *testing.T
	running sync.WaitGroup
}

func (b *batch) run(name string, test func(t *testing.T)) {
	b.running.Go(func() { b.t.Run(name, test) })
}

// eachLayout runs test for a job of four ranks, the fewest that use both transports
// of the mixed layout. The processes are virtual.
func (b *batch) eachLayout(name string, test func(t *testing.T, j job), opts ...mpi.Option) {
	const ranks = 4
	for _, l := range layouts {
		if l.suits(ranks) {
			b.run(name+"/"+l.name, func(t *testing.T) { test(t, job{l, ranks, opts}) })
		}
	}
}

// quicken shortens the waits of the deadlock watcher for the rest of a test.
func quicken(t *testing.T) { t.Cleanup(pace.Watch.Quicken()) }

// batches is held while a batch runs, as two at once could take more than 4,096 descriptors.
var batches sync.Mutex

func inBatch(t *testing.T, add func(b *batch)) {
	batches.Lock()
	defer batches.Unlock()
	defer pace.Watch.Quicken()()
	b := &batch{t: t}
	defer b.running.Wait()
	add(b)
}

func TestWrongProgramsGetTheirErrors(t *testing.T) {
	t.Parallel()
	require.GreaterOrEqual(t, len(mistakes), 40)
	for some := range slices.Chunk(mistakes, 8) { // all at once would take thousands of descriptors
		inBatch(t, func(b *batch) {
			for _, m := range some {
				b.eachLayout(m.name, func(t *testing.T, j job) {
					err := j.run(t.Context(), t, func(c *mpi.Comm) error { return m.program(c, true) })
					requireError(t, err, m.class, m.words...)
				}, m.options...)
			}
		})
	}
}

func TestCorrectedProgramsRaiseNoAlarm(t *testing.T) {
	parallel(t)
	for _, m := range mistakes {
		inBatch(t, func(b *batch) {
			b.eachLayout(m.name, func(t *testing.T, j job) {
				for _, check := range []mpi.Option{checkOn, checkOff} {
					j.opts = slices.Concat(m.options, []mpi.Option{check})
					require.NoError(t, j.run(t.Context(), t, func(c *mpi.Comm) error { return m.program(c, false) }))
				}
			})
		})
	}
}

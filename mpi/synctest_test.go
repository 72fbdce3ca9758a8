package mpi_test

import (
	"maps"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestJobRunsOnABubblesClock(t *testing.T) {
	for _, ranks := range fewAndMany() {
		bubble(t, func(t *testing.T) {
			start := time.Now()
			alone(ranks).pass(t, func(t testing.TB, world *mpi.Comm) {
				time.Sleep(time.Duration(world.Rank()) * time.Second)
				exercise(t, dup(t, world))
				require.Equal(t, time.Duration(ranks-1)*time.Second, time.Since(start))
			})
		})
	}
}

// synctest.Wait returns only once every goroutine of the job is durably blocked,
// so none of them can be using the processor.
func TestIdleJobBlocksAllItsGoroutines(t *testing.T) {
	calls := maps.Clone(blockers)
	for name, call := range collectiveCalls {
		calls[name] = func(c *mpi.Comm, _ int) error { return call(c, 1) }
		calls[name+" of many"] = func(c *mpi.Comm, _ int) error { return call(c, 5000) }
	}
	for name, call := range calls {
		t.Run(name, func(t *testing.T) {
			for _, ranks := range fewAndMany() {
				bubble(t, func(t *testing.T) {
					err := mpi.Run(t.Context(), ranks, func(world *mpi.Comm) error {
						if world.Rank() == ranks-1 {
							synctest.Wait()
							return errBoom
						}
						if err := call(world, ranks-1); world.Rank() == 0 {
							assert.ErrorIs(t, err, mpi.ErrAborted)
						}
						return nil
					})
					require.ErrorIs(t, err, errBoom)
				})
			}
		})
	}
}

// busy returns the goroutines of the library that run or are about to.
func busy() (stacks []string) {
	dump := make([]byte, 1<<20)
	for stack := range strings.SplitSeq(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
		state, _, _ := strings.Cut(stack, "\n")
		if strings.Contains(stack, "/mpigo/") && (strings.Contains(state, "runnable") || strings.Contains(state, "running")) {
			stacks = append(stacks, stack)
		}
	}
	return stacks[1:] // the first is the caller
}

// A job with a layout cannot run in a bubble, so this looks at its goroutines.
// One that spins for ever keeps the loop going until the watchdog names it.
func TestIdleJobComesToRestOnEveryLayout(t *testing.T) {
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		exercise(t, world)
		for calm := 0; world.Rank() == 0 && calm < 10; calm++ {
			runtime.Gosched()
			if len(busy()) > 0 {
				calm = -1
			}
		}
		require.NoError(t, world.Barrier())
	})
}

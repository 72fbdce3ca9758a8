package progress

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARankPollsOnlyWhileAThreadIsSpare(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	zero, one := twoRanks(t, Policy{Placement: Oversubscribed, Threads: 2})
	polls := func() (polls bool) {
		one.locked(func() { polls = one.hasSpareThread() })
		return polls
	}
	for !polls() {
		runtime.Gosched()
	}
	require.EqualValues(t, 1, one.fifos.Load())

	// Progress stays strong, although posters no longer drain for the rank.
	one.receive(1)
	require.True(t, zero.wait(t.Context(), All, zero.ssend(1)))

	defer keepThreadsBusy()()
	for range 2 * maxBusySamples * waitsPerYield {
		polls()
	}
	for range 4 * waitsPerSample {
		require.False(t, polls())
	}
}

// keepThreadsBusy keeps several goroutines waiting for a thread, until stop.
func keepThreadsBusy() (stop func()) {
	var over atomic.Bool
	var busy sync.WaitGroup
	for range 16 {
		busy.Go(func() {
			for !over.Load() {
				runtime.Gosched()
			}
		})
	}
	return func() {
		over.Store(true)
		busy.Wait()
	}
}

package inet

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/transports"
)

const longRun = promptSends + 6

// sendRun sends frames, each after a pause, and returns how many were held.
func sendRun(t *testing.T, e *endpoint, frames int, pause time.Duration) (held int) {
	for range frames {
		time.Sleep(pause)
		synctest.Wait() // a timer that is due now goes first, or it could write the frame before that is counted
		require.NoError(t, e.SendCoalesced(transports.Header{}, nil))
		e.frames.mu.Lock()
		if !e.frames.queue.empty() {
			held++
		}
		e.frames.mu.Unlock()
	}
	return held
}

func TestFramesAreHeldOnlyForASenderThatWaitsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, _ := fakeEndpoint(new(fakeSocket))
		held := func(frames int, between, after time.Duration) int {
			defer e.module.Flush()
			defer time.Sleep(after)
			return sendRun(t, e, frames, between)
		}
		const pause = 2 * maxPause
		require.Zero(t, held(longRun, 0, 0), "nothing is known yet")
		require.Equal(t, 6, held(longRun, 0, 0))
		require.Equal(t, 100, held(promptSends+100, maxPause/20, 0), "a run may outlast a pause")
		require.Zero(t, held(promptSends, pause, pause))
		require.Equal(t, 6, held(longRun, 0, pause), "a short run changes nothing")
		for range backOffRuns + 1 {
			require.Zero(t, held(longRun, 0, 0))
		}
		require.Equal(t, 1, held(longRun, pause, 0), "the first pause starts the back-off")
		require.Zero(t, held(longRun, 0, 0))
	})
}

func TestHeldFramesShareAWrite(t *testing.T) {
	for name, test := range map[string]struct {
		release func(t *testing.T, e *endpoint)
		extra   int // bytes
	}{
		"Flush": {func(_ *testing.T, e *endpoint) { e.module.Flush() }, 0},
		"Send":  {func(t *testing.T, e *endpoint) { ping(t, e) }, prefixSize},
		"size": {func(t *testing.T, e *endpoint) {
			require.NoError(t, e.SendCoalesced(transports.Header{}, make([]byte, maxHeld)))
		}, prefixSize + maxHeld},
		"time": {func(*testing.T, *endpoint) {
			time.Sleep(holdTime)
			synctest.Wait()
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := new(fakeSocket)
				e, _ := fakeEndpoint(s)
				sendRun(t, e, longRun, 0)
				for range 2 {
					e.module.Flush()
					s.writes = nil
					held := sendRun(t, e, longRun, 0)
					test.release(t, e)
					require.Equal(t, []int{held*prefixSize + test.extra}, s.writes[promptSends:])
				}
			})
		})
	}
}

package rdma

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/transports"
)

// withIdlePair runs test in a bubble, once b's goroutine sleeps. No time passes while send has a post a frame.
func withIdlePair(t *testing.T, test func(t *testing.T, b *process, send func())) {
	synctest.Test(t, func(t *testing.T) {
		a, b := startPair(t)
		time.Sleep(time.Second)
		test(t, b, func() {
			require.NoError(t, a.to[1].Send(transports.Header{}, nil))
			for synctest.Wait(); a.anyBusy.Load(); synctest.Wait() {
				a.Poll()
			}
		})
	})
}

func TestAPollOfLongAgoDelaysNothing(t *testing.T) {
	withIdlePair(t, func(t *testing.T, b *process, send func()) {
		b.Poll()
		time.Sleep(time.Second)
		send()
		require.Len(t, b.frames, 1)
	})
}

func TestWhatRanksLeaveIsTakenThoughTheyPoll(t *testing.T) {
	withIdlePair(t, func(t *testing.T, b *process, send func()) {
		b.Poll()
		send()
		b.Poll()
		send()
		require.Len(t, b.frames, 1, "the port is not armed")
		time.Sleep(checkInterval)
		synctest.Wait()
		require.Len(t, b.frames, 2)
	})
}

func TestALongPollKeepsThePort(t *testing.T) {
	withIdlePair(t, func(t *testing.T, b *process, send func()) {
		b.draining.Lock()
		send()
		time.Sleep(5*checkInterval + checkInterval/2)
		b.draining.Unlock()
		synctest.Wait()
		require.Empty(t, b.frames, "nobody has queued for it")
		next(t, b.frames)
	})
}

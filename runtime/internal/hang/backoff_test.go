package hang

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWaitAfterManyExaminations(t *testing.T) {
	settle := func(goroutines int, longest time.Duration) (wait time.Duration) {
		var p backoff
		p.restart(time.Now())
		for range 30 {
			wait = p.next(time.Now(), goroutines, longest)
		}
		return wait
	}
	require.Equal(t, maxWait, settle(100, maxWait))
	require.Equal(t, maxIdleWait, settle(100, maxIdleWait))
	require.Equal(t, 100*time.Second, settle(100_000, maxWait))
	require.Zero(t, settle(100, 0))
	synctest.Test(t, func(t *testing.T) { require.Zero(t, settle(100, maxWait)) })
}

func TestAMessageDoesNotBringACostlyProfileForward(t *testing.T) {
	var p backoff
	now := time.Now()
	p.restart(now)
	require.Equal(t, quietForProfile, p.untilProfile(now, 100))
	require.Equal(t, 10*time.Second, p.untilProfile(now, 100_000))
	p.profiled = now
	p.restart(now)
	require.Equal(t, 100*time.Second, p.untilProfile(now, 100_000))
}

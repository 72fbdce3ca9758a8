package deadlock

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// settle returns the wait after many examinations that each take cost.
func settle(cost, longest time.Duration) (wait time.Duration) {
	var p pace
	p.restart(time.Now())
	for range 30 {
		wait = p.after(time.Now().Add(-cost), time.Now(), longest)
	}
	return wait
}

func TestWaitAfterManyExaminations(t *testing.T) {
	require.GreaterOrEqual(t, settle(time.Second, maxWait), thrift*time.Second)
	require.Zero(t, settle(0, 0))
	synctest.Test(t, func(t *testing.T) { require.Zero(t, settle(0, maxWait)) })

	var p pace
	start := time.Now()
	p.restart(start)
	for _, want := range []time.Duration{time.Second, maxWait, maxWait} {
		require.Equal(t, want, p.after(start, start.Add(time.Millisecond), maxWait))
	}
}

func TestAMessageDoesNotBringACostlyProfileForward(t *testing.T) {
	var p pace
	start := time.Now()
	end := start.Add(time.Second)
	p.restart(start)
	require.Equal(t, quietForProfile, p.untilProfile(start))
	p.after(start, end, maxWait)
	p.restart(end)
	require.Equal(t, thrift*time.Second, p.untilProfile(end))
}

func TestOnlyABubblesClockIsSimulated(t *testing.T) {
	require.False(t, isSimulated(time.Now()))
	synctest.Test(t, func(t *testing.T) { require.True(t, isSimulated(time.Now())) })
}

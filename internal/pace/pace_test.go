package pace

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWaitsAreShortUntilTheLastRestore(t *testing.T) {
	require.Equal(t, time.Second, Watch.Of(time.Second))
	first, second := Watch.Quicken(), Watch.Quicken()
	first()
	require.Equal(t, time.Second/10, Watch.Of(time.Second))
	synctest.Test(t, func(t *testing.T) { require.Equal(t, time.Second, Watch.Of(time.Second)) })
	second()
	require.Equal(t, time.Second, Watch.Of(time.Second))
}

func TestOnlyTheQuickenedKindHasFewerRounds(t *testing.T) {
	defer Spin.Quicken()()
	require.EqualValues(t, 4, Spin.Count(48))
	require.EqualValues(t, 48, Watch.Count(48))
}

func TestOnlyABubblesClockIsSimulated(t *testing.T) {
	require.False(t, InBubble(time.Now()))
	synctest.Test(t, func(t *testing.T) { require.True(t, InBubble(time.Now())) })
}

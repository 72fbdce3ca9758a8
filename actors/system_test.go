package actors

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheActorSystemGivesTheCollectorLittleToMark(t *testing.T) {
	objects := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapObjects)
	}
	before := objects()
	defer runtime.KeepAlive(newSystem())
	require.Less(t, objects()-before, int64(5000))
}

package progress

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExtraThreadsAreHandedBackToWhoeverChoseGOMAXPROCS(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	t.Setenv("GOMAXPROCS", "")
	for _, byProgram := range []int{0, 3} {
		threads := defaultThreads() + byProgram
		runtime.GOMAXPROCS(threads)
		var count threadCount
		count.add()
		count.add()
		require.Equal(t, threads+2, runtime.GOMAXPROCS(0))
		require.Equal(t, byProgram == 0, count.automatic)
		count.remove()
		count.remove()
		require.Equal(t, threads, runtime.GOMAXPROCS(0))
	}
}

// Package ballast is for the project's tests that run thousands of short jobs. Their live heap is a few
// megabytes, so Go would collect it every few jobs, and keep giving pages back that it soon needs again.
package ballast

import (
	"cmp"
	"os"
	"runtime"
	"testing"

	"github.com/mpigo/mpigo/internal/race"
)

// size is never touched, so it takes no memory.
const size = 96 << 20

// Run is m.Run with a larger heap between collections, also in the programs that the tests start. A short
// job in a process of its own then needs no collection, which saves it over a quarter of its time. Under the race
// detector, whose job is to find faults and not to be quick, collections stay as frequent as ever.
func Run(m *testing.M) int {
	if !race.Enabled {
		defer runtime.KeepAlive(make([]byte, size))
		_ = os.Setenv("GOGC", cmp.Or(os.Getenv("GOGC"), "400")) // it fails only for a malformed name
	}
	return m.Run()
}

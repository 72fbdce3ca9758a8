// Package ballast is for the project's tests that run thousands of short jobs. Their live heap is a few
// megabytes, so Go would collect it every few jobs, and keep giving pages back that it soon needs again.
package ballast

import (
	"runtime"
	"testing"

	"github.com/mpigo/mpigo/internal/race"
)

// size is never touched, so it takes no memory.
const size = 96 << 20

// Run runs the tests with a larger heap between collections. Under the race detector, whose job is
// to find faults and not to be quick, collections stay as frequent as ever.
func Run(m *testing.M) {
	if !race.Enabled {
		defer runtime.KeepAlive(make([]byte, size))
	}
	m.Run()
}

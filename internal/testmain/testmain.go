// Package testmain is for the project's tests that run thousands of short jobs.
package testmain

import (
	"cmp"
	"flag"
	"os"
	"runtime"
	"strconv"
	"testing"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/internal/race"
)

// ballast is never touched, so it takes no memory. Without it the live heap is a few megabytes, so Go would
// collect it every few jobs, and keep giving pages back that it soon needs again.
const ballast = 96 << 20

// Run is m.Run with two changes that save time:
//
//   - The heap is larger between collections, also in the programs that the tests start. A short job in a process
//     of its own then needs no collection, which saves it over a quarter of its time.
//   - Ranks park sooner. They share the cores with other tests, so the rank that they poll for often has none.
//
// Benchmarks get only the first. The race detector, whose job is to find faults and not to be quick, gets none.
func Run(m *testing.M) int {
	if race.Enabled {
		return m.Run()
	}
	defer runtime.KeepAlive(make([]byte, ballast))
	_ = os.Setenv("GOGC", cmp.Or(os.Getenv("GOGC"), "400")) // it fails only for a malformed name
	if flag.Parse(); flag.Lookup("test.bench").Value.String() == "" {
		defer pace.Spin.Quicken()()
	}
	return m.Run()
}

// RunMany is Run with at least four parallel tests at once, unless -parallel says how many. It is for tests
// that often wait for a thread, a process or a timer, of which one for each core would leave cores idle.
func RunMany(m *testing.M) int {
	if !race.Enabled {
		_ = flag.Set("test.parallel", strconv.Itoa(max(runtime.GOMAXPROCS(0), 4))) // it fails only for an unknown name
	}
	return Run(m)
}

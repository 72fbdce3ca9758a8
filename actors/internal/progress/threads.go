package progress

import (
	"os"
	"runtime"
	"sync"
)

// extraThreads is shared by the jobs of the real process, as GOMAXPROCS is.
var extraThreads threadCount

// A threadCount raises GOMAXPROCS for a while. Setting that stops Go from following the process's
// CPU affinity and quota, so it is left to Go again afterwards, if it was before.
type threadCount struct {
	mu        sync.Mutex
	added     int
	base      int  // GOMAXPROCS without those
	automatic bool // base was Go's own choice
}

func (t *threadCount) add() {
	t.mu.Lock()
	defer t.mu.Unlock()
	threads := runtime.GOMAXPROCS(0)
	if t.added == 0 {
		t.base, t.automatic = threads, os.Getenv("GOMAXPROCS") == "" && threads == defaultThreads()
	}
	t.added++
	runtime.GOMAXPROCS(threads + 1)
}

func (t *threadCount) remove() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.added--
	if threads := runtime.GOMAXPROCS(0) - 1; t.added == 0 && t.automatic && threads == t.base {
		runtime.SetDefaultGOMAXPROCS()
	} else {
		runtime.GOMAXPROCS(threads)
	}
}

// defaultThreads sets GOMAXPROCS to Go's choice, which is the only way to learn it. Go does not say whether
// the program has set GOMAXPROCS, so a setting that equals this counts as none.
func defaultThreads() int {
	runtime.SetDefaultGOMAXPROCS()
	return runtime.GOMAXPROCS(0)
}

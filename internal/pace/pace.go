// Package pace lets the project's tests shorten the engine's fixed waits, which they would otherwise
// sit out. A user's program cannot change them.
package pace

import (
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/race"
)

// A Pace is that of one kind of wait. A test quickens only the kinds whose early end cannot fail it
// on a loaded machine.
type Pace struct {
	shorten   func(time.Duration) time.Duration
	quickened atomic.Int32
}

// The kinds of wait.
var (
	Watch    = Pace{shorten: tenth} // between the looks for a hang
	Grace    = Pace{shorten: tenth} // for a rank or a process to end by itself
	Shortage = Pace{shorten: tenth} // for a descriptor to become free
	Spin     = Pace{shorten: tenth} // that a rank spends polling before it parks
	Answer   = Pace{shorten: Brief} // for a live peer
)

func tenth(d time.Duration) time.Duration { return d / 10 }

// Emulated reports whether the tests have been told that the processor is, and so is many times slower.
func Emulated() bool { return os.Getenv("MPI_TEST_EMULATED") != "" }

// Brief returns what a test sits out in place of a timeout of d, within which a live peer must be heard. The
// race detector, or an emulated processor, makes peers too slow for a shorter one.
func Brief(d time.Duration) time.Duration {
	if race.Enabled || Emulated() {
		return d
	}
	return d / 4
}

// Quicken shortens the waits in the whole process, until each caller has called restore.
func (p *Pace) Quicken() (restore func()) {
	p.quickened.Add(1)
	return func() { p.quickened.Add(-1) }
}

// QuickenNamed is for a test's child process. It takes a list such as "watch,grace".
func QuickenNamed(list string) {
	for name, p := range map[string]*Pace{"watch": &Watch, "grace": &Grace, "shortage": &Shortage, "answer": &Answer} {
		if strings.Contains(list, name) {
			p.Quicken()
		}
	}
}

// Of returns how long to wait in place of d. In a synctest bubble that is always d, as waiting
// is free there.
func (p *Pace) Of(d time.Duration) time.Duration {
	if p.quickened.Load() == 0 || InBubble(time.Now()) {
		return d
	}
	return p.shorten(d)
}

// Count is Of for a wait that is counted in rounds.
func (p *Pace) Count(rounds int32) int32 {
	if p.quickened.Load() == 0 {
		return rounds
	}
	return int32(p.shorten(time.Duration(rounds)))
}

// InBubble reports whether now comes from the clock of a bubble, which has no monotonic reading.
func InBubble(now time.Time) bool { return now == now.Round(0) } //nolint:staticcheck // Equal ignores that reading

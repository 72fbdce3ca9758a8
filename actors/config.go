package actors

import (
	"math"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/internal/progress"
)

// Config describes one process's part of a job.
type Config struct {
	Process, Processes int
	Size               int   // ranks in the job
	Ranks              []int // those of this process, in rising order
	Placement          Placement
	Threads            int   // how many goroutines can run at once, or 0 if Go has more threads than cores
	EagerLimit         int   // the largest send that need not wait for its receive; 0 for none
	LinkEagerLimit     int   // likewise, to another process
	UnexpectedLimit    int64 // the memory for messages that wait for theirs, in bytes
	Recovery           bool  // the job outlives a rank's body that fails
	// Traffic, if not nil, counts the bytes that the ranks send to each process.
	Traffic []atomic.Int64
	Hooks   Hooks
}

// Hooks are told of a job's events. The job actor calls all but RankFailed, so they must not block.
type Hooks interface {
	// JobFailed gets the first cause.
	JobFailed(cause error)
	// RankFailed gets a failure in this process that the job outlives, on the rank's goroutine.
	RankFailed(failure error)
	// RankEnded gets each rank of this process that has ended, in whichever way.
	RankEnded(rank int)
	// ProcessDied follows MarkDead.
	ProcessDied()
}

// A Placement says how the ranks of a process lie on threads and cores.
type Placement = progress.Placement

// The placements.
const (
	Oversubscribed = progress.Oversubscribed
	SharedCores    = progress.SharedCores
	OwnCores       = progress.OwnCores
)

// CanShareCores says whether this system allows SharedCores.
const CanShareCores = progress.CanShareCores

// minLimitForFIFOs is the smallest UnexpectedLimit beside which a rank's FIFO, which is not
// charged to it, is negligible.
const minLimitForFIFOs = 4 << 20

// fifoShare gives the FIFOs of the process's ranks a quarter of UnexpectedLimit in addition to it.
func (c *Config) fifoShare() int { return int(min(c.UnexpectedLimit/4, math.MaxInt32)) / len(c.Ranks) }

func (c *Config) policy() progress.Policy {
	p := progress.Policy{Placement: c.Placement, Ranks: len(c.Ranks), FIFOs: c.UnexpectedLimit >= minLimitForFIFOs}
	if c.Processes == 1 {
		p.Threads = c.Threads
	}
	return p
}

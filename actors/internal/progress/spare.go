package progress

import (
	"runtime/metrics"
	"sync"
)

// A job of one process with more ranks than threads still has threads to spare
// while most of its ranks are parked. A busy rank that finds it so polls as if it had one
// to itself, until others are kept waiting.
const (
	waitsPerSample = 4096 // enough that a wrong guess costs about one percent
	waitsPerYield  = 256  // after which a rank that polls yields, even if no wait was long
	maxBusySamples = 8    // in a row that find a goroutine waiting for a thread
	maxFIFOs       = 64   // a rank keeps its FIFO, so this bounds their memory
)

// spareThread is a rank's state for that.
type spareThread struct {
	waits       uint32
	busySamples uint8
	hasFIFO     bool
}

// hasSpareThread counts a wait, and reports whether the rank may poll in it.
func (r *Rank) hasSpareThread() bool {
	r.spare.waits++
	switch polled := r.box.Polled(); {
	case !polled && r.spare.waits%waitsPerSample == 0:
		r.takeSpareThread()
	case polled && r.spare.waits%waitsPerYield == 0:
		// Ranks in step would otherwise keep their threads until they are preempted.
		r.keepSpareThread()
		r.box.Unlock()
		r.GiveWay()
		r.box.Lock()
	}
	return r.box.Polled()
}

func (r *Rank) takeSpareThread() {
	t, threads := &r.spare, r.policy.Threads
	if threads < 2 || !r.policy.FIFOs || !t.hasFIFO && r.fifos.Load() >= maxFIFOs || runnable() >= threads {
		return
	}
	// Senders must know to kick before any message can stay in the FIFO.
	if !t.hasFIFO {
		r.fifos.Add(1)
	}
	t.hasFIFO, t.busySamples = true, 0
	r.box.SetPolled(true)
}

// keepSpareThread looks for goroutines that wait for a thread, and reports whether the
// rank may poll on.
func (r *Rank) keepSpareThread() bool {
	r.spare.busySamples++
	if runnable() == 0 {
		r.spare.busySamples = 0
	}
	if r.spare.busySamples >= maxBusySamples {
		r.box.SetPolled(false)
	}
	return r.box.Polled()
}

// gauge is shared, because a sample of the caller's own would be allocated.
var gauge = struct {
	sync.Mutex
	samples []metrics.Sample
}{samples: []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}}

// runnable returns how many goroutines of the program wait for a thread.
func runnable() int {
	gauge.Lock()
	defer gauge.Unlock()
	metrics.Read(gauge.samples)
	return int(gauge.samples[0].Value.Uint64())
}

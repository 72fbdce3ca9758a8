package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/mpigo/mpigo/mpi/mpisim"
)

// A simulatedJob has a platform in place of a layout.
type simulatedJob struct {
	job
	platform mpisim.Platform
	compare  bool
}

// drawPlatform returns the zero one for two seeds in five.
func drawPlatform(seed uint64) mpisim.Platform {
	const µs = time.Microsecond
	random := rand.New(rand.NewPCG(seed, 2))
	if random.IntN(5) < 2 {
		return mpisim.Platform{}
	}
	p := mpisim.Platform{
		RanksPerHost: pick(random, 1, 1, 2, 3, 8), Latency: pick(random, µs, 20*µs), Bandwidth: pick(random, 0, 1e8, 1e10),
		MemoryLatency: pick(random, 0, µs/5), MemoryBandwidth: pick(random, 0, 1e10),
		Jitter: pick(random, 0, µs, 100*µs), Overhead: pick(random, 0, µs/2),
	}
	if random.IntN(2) == 0 {
		p.HostsPerSwitch, p.UplinkLatency, p.UplinkBandwidth = 1+random.IntN(3), pick(random, 0, 5*µs), pick(random, 0, 1e9)
	}
	return p
}

func (j simulatedJob) String() string {
	return fmt.Sprintf("%v (%d ranks on %+v, %v)", j.program, j.ranks, j.platform, j.params)
}

// An outcome is what equal runs have in common.
type outcome struct {
	mpisim.Result
	transcript uint64
}

func (j simulatedJob) run() error {
	if !j.compare {
		_, err := j.simulate(false)
		return err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var first outcome
	for i, threads := range []int{1, 1, 8, 8} {
		runtime.GOMAXPROCS(threads)
		o, err := j.simulate(i%2 == 1)
		switch {
		case err != nil:
			return fmt.Errorf("run %d: %w", i, err)
		case i == 0:
			first = o
		case o != first:
			return fmt.Errorf("run %d, at GOMAXPROCS %d, gives %+v, and the first gave %+v", i, threads, o, first)
		}
	}
	return nil
}

func (j simulatedJob) simulate(collects bool) (outcome, error) {
	ctx, cancel := j.context()
	defer cancel()
	j.transcript = &transcript{collects: collects}
	result, err := mpisim.Run(ctx, mpisim.Config{Ranks: j.ranks, Seed: j.seed, Platform: j.platform}, j.program.run, j.options()...)
	return outcome{result, j.transcript.digest}, err
}

// A transcript is a digest of what a simulated program has seen beside its matches: in which order and when its steps
// have ended, its polls have succeeded and its requests have completed. It needs no lock, as one goroutine runs at a time.
type transcript struct {
	digest             uint64
	notes, collections int
	collects           bool // the garbage now and then, which must not change the run
}

// note enters a number that the schedule has decided.
func (l *lane) note(n int) {
	t := l.transcript
	if t == nil {
		return
	}
	for _, word := range [...]int64{int64(n), int64(l.number), int64(l.comm.Rank()), l.comm.Now().UnixNano()} {
		t.digest = (t.digest ^ uint64(word)) * 0x100000001b3
	}
	if t.notes++; t.collects && t.notes == 16<<(2*t.collections) {
		t.collections++
		emptyPools()
	}
}

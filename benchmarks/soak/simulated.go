package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// A simulatedJob has a platform in place of a layout.
type simulatedJob struct {
	job
	platform       mpisim.Platform
	compare, kills bool

	faults   []mpisim.Fault
	recovers bool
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
	if j.kills {
		if err := j.drawFaults(); err != nil {
			return err
		}
	}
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
	config, opts := mpisim.Config{Ranks: j.ranks, Seed: j.seed, Platform: j.platform, Faults: j.faults}, j.options()
	if j.recovers {
		opts = append(opts, mpi.WithRecovery(), mpi.WithLogger(slog.New(slog.DiscardHandler)))
	}
	var wrong error // which a failure must not hide
	result, err := mpisim.Run(ctx, config, func(world *mpi.Comm) error {
		err := j.program.run(world)
		if errors.Is(err, errWrong) {
			wrong = cmp.Or(wrong, err)
		}
		return err
	}, opts...)
	if j.isFault(err) {
		err = nil
	}
	return outcome{result, j.transcript.digest}, cmp.Or(wrong, err)
}

// drawFaults kills one or two ranks within the time that the job takes without. The programs repair
// nothing, so under recovery each rank that meets a failure fails in turn.
func (j *simulatedJob) drawFaults() error {
	unharmed, err := j.simulate(false)
	random := rand.New(rand.NewPCG(j.seed, 3))
	j.recovers = random.IntN(4) > 0
	for range 1 + random.IntN(2) {
		j.faults = append(j.faults, mpisim.Fault{Rank: random.IntN(j.ranks), At: time.Duration(random.Int64N(int64(unharmed.Elapsed) + 1))})
	}
	return err
}

// isFault reports whether one of the faults is the cause of a job's error.
func (j simulatedJob) isFault(err error) bool {
	failure, _ := errors.AsType[*mpi.RankError](err)
	return failure != nil && !errors.Is(err, mpi.ErrDeadlock) && strings.Contains(err.Error(), "simulated fault") &&
		slices.ContainsFunc(j.faults, func(f mpisim.Fault) bool { return f.Rank == failure.Rank })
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

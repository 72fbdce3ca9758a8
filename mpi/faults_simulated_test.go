package mpi_test

import (
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// A faultSimulation is what the plan of a simulated run has beyond others.
type faultSimulation struct {
	platform mpisim.Platform
	faults   []mpisim.Fault
	params   [][2]string
	recovers bool
	skew     time.Duration // the most that a rank computes before a step
	dir      string
}

// faultParams holds the values of a parameter beside its default.
var faultParams = [][2]string{
	{"eager_limit", "0 1000 1MiB"},
	{"unexpected_limit", "0 16KiB"},
	{"coll_barrier", "tree dissemination"},
	{"coll_bcast", "tree scatter_allgather binomial"},
	{"coll_allreduce", "tree recursive_doubling ring rabenseifner"},
	{"coll_allgather", "tree recursive_doubling bruck ring"},
	{"coll_alltoall", "bruck pairwise scattered"},
}

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// newSimulatedFaultPlan is newFaultPlan with a platform, at times more ranks, and more kinds of step. It has no faults yet.
func newSimulatedFaultPlan(seed uint64, random *rand.Rand, dir string) *faultPlan {
	const µs = time.Microsecond
	s := &faultSimulation{recovers: random.IntN(8) > 0, skew: oneOf(random, 0, µs, 100*µs), dir: dir}
	if random.IntN(3) > 0 {
		s.platform = mpisim.Platform{
			RanksPerHost: oneOf(random, 1, 1, 2, 3), Latency: 10 * µs, Bandwidth: oneOf(random, 1e8, 1e10), MemoryLatency: µs / 5, MemoryBandwidth: 1e10,
			HostsPerSwitch: oneOf(random, 2, 100), UplinkLatency: 30 * µs, Jitter: oneOf(random, µs, 20*µs, 200*µs), Overhead: oneOf(random, 0, µs),
		}
	}
	for _, param := range faultParams {
		if random.IntN(4) == 0 {
			s.params = append(s.params, [2]string{param[0], oneOf(random, strings.Fields(param[1])...)})
		}
	}
	p := newFaultPlan(seed, false)
	p.simulation = s
	if p.length > 1000 && random.IntN(4) > 0 {
		p.length = 300 // checking long data takes most of the time, and eager_limit makes a rendezvous of short data too
	}
	if p.length < 1000 && random.IntN(4) == 0 {
		p.ranks += random.IntN(12)
	}
	for _, round := range p.rounds {
		for i := range round {
			if step := oneOf(random, simulatedSteps...); random.IntN(4) == 0 && (p.revokes || !step.needsRevoke) {
				round[i].faultStep = step
			}
		}
	}
	return p
}

// drawFaults may replace victims by up to four that are killed within a run that takes so long without any.
// A fault often follows the one before it closely, to meet the Agree or the Shrink that comes of that.
func (p *faultPlan) drawFaults(random *rand.Rand, length time.Duration) {
	s := p.simulation
	if s.platform == (mpisim.Platform{}) && (s.skew == 0 || random.IntN(2) == 0) || random.IntN(6) == 0 {
		return
	}
	p.victims = p.victims[:oneOf(random, 0, 0, 0, 1)]
	order := random.Perm(p.ranks)
	if random.IntN(3) == 0 {
		slices.Sort(order) // each is the next to lead
	}
	order = slices.DeleteFunc(order, func(rank int) bool { return !slices.Contains(p.survivors(), rank) })
	var at time.Duration
	for i, rank := range order[:1+random.IntN(min(4, len(order)-1))] {
		if within := time.Duration(random.Int64N(int64(length) + 1)); i > 0 && random.IntN(3) > 0 {
			at += within >> (2 + random.IntN(6))
		} else {
			at = within
		}
		p.victims, s.faults = append(p.victims, victim{rank: rank, how: "Fault"}), append(s.faults, mpisim.Fault{Rank: rank, At: at})
	}
}

// computes returns for how long a rank does so before a step.
func (s *faultSimulation) computes(salt, rank int) time.Duration {
	return s.skew * time.Duration((salt+1)*(rank+1)%7) / 6
}

// outlast lets a stray goroutine get some way. Where nothing takes time, a sleep would let it get as far as it can.
func (s *faultSimulation) outlast(stray mpi.Request, c *mpi.Comm, delay time.Duration) {
	if s.platform != (mpisim.Platform{}) {
		_ = c.Sleep(delay)
		return
	}
	for range delay % 23 {
		if _, done, _ := stray.Test(); done {
			return
		}
	}
}

// A faultOutcome is what equal runs have in common.
type faultOutcome struct {
	mpisim.Result
	output  string
	culprit int // without recovery
}

func (p *faultPlan) simulate(t *testing.T) (o faultOutcome) {
	t.Helper()
	var out strings.Builder
	s, opts := p.simulation, append(p.options(), mpi.WithStdout(&out), mpi.WithLogger(slog.New(slog.DiscardHandler)))
	for _, param := range s.params {
		opts = append(opts, mpi.WithParam(param[0], param[1]))
	}
	result, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: p.ranks, Seed: p.seed, Platform: s.platform, Faults: s.faults}, p.play(nil), opts...)
	o.Result, o.output = result, out.String()
	if s.recovers || len(p.victims) == 0 {
		require.NoError(t, err, "%v\n%s", p, &out)
		p.requireOneHistory(t, o.output)
	} else {
		var failure *mpi.RankError
		require.ErrorAs(t, err, &failure, "%v\n%s", p, &out)
		require.NotErrorIs(t, err, mpi.ErrDeadlock, p)
		require.NotContains(t, p.survivors(), failure.Rank, "%v\n%v", p, err)
		require.Empty(t, o.output, p)
		o.culprit = failure.Rank
	}
	files, err := os.ReadDir(s.dir)
	require.NoError(t, err)
	for _, file := range files {
		require.NotRegexp(t, `^\.`, file.Name(), "a draft is left by %v", p)
		require.NoError(t, os.Remove(filepath.Join(s.dir, file.Name())))
	}
	return o
}

// simulateFaults makes each run once without victims, and twice with them.
func simulateFaults(t *testing.T, first uint64, runs int) {
	dir := t.TempDir()
	eachFaultSeed(t, first, runs, func(t *testing.T, seed uint64) {
		defer watchdog(t)()
		goroutines, random := goleak.IgnoreCurrent(), rand.New(rand.NewPCG(seed, 1))
		p := newSimulatedFaultPlan(seed, random, dir)
		unharmed := *p
		unharmed.victims = nil
		p.drawFaults(random, unharmed.simulate(t).Elapsed)
		require.Equal(t, p.simulate(t), p.simulate(t), p)
		require.NoError(t, goleak.Find(goroutines), p)
	})
}

func TestFaultRunsInSimulation(t *testing.T) { simulateFaults(t, 1, 300) }

package mpi_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// A faultPlan is all that a seed decides about a run in which ranks are lost.
// The run has rounds of a few calls each, and every round ends in an Agree.
type faultPlan struct {
	seed       uint64
	ranks      int
	perProcess int // under mpirun-go; 0 under Run
	transport  string
	layout     int // under Run
	length     int
	check      bool
	revokes    bool // a rank that meets an error does
	rounds     [][]faultCall
	dissenters []int // by round, the rank of the world that says no, if there is one
	victims    []victim
	simulation *faultSimulation // nil unless the job is simulated
}

// A faultCall is a step, with a number that gives its root and data.
type faultCall struct {
	faultStep
	salt int
}

// A victim fails at one of its calls.
type victim struct {
	rank  int
	how   string // one of rankFailures, "kill", or "Fault", which comes at a time and not at a call
	kind  string // of the calls that count: "step", "Agree" or "Shrink"
	after int    // how many of them it survives
	// With a delay it fails so long after it has begun the call, and otherwise before.
	delay time.Duration
}

var rankFailures = []string{"error", "panic", "Goexit"}

func newFaultPlan(seed uint64, launched bool) *faultPlan {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	p := &faultPlan{
		seed: seed, ranks: 3 + random.IntN(5), layout: random.IntN(len(layouts)), transport: pick("shm", "tcp"),
		length: []int{short, 900, 20_001}[random.IntN(3)], check: random.IntN(4) == 0, revokes: random.IntN(2) == 0,
	}
	const rounds, calls = 4, 3
	for range rounds {
		var round []faultCall
		for len(round) < calls {
			if step := faultSteps[random.IntN(len(faultSteps))]; p.revokes || !step.needsRevoke {
				round = append(round, faultCall{step, random.IntN(1000)})
			}
		}
		p.rounds, p.dissenters = append(p.rounds, round), append(p.dissenters, random.IntN(2*p.ranks))
	}

	if launched {
		p.perProcess = 1 + random.IntN(2)
		p.ranks = max(p.ranks, 2*p.perProcess+1) // a process survives two others
	}
	order := random.Perm(p.ranks)
	if random.IntN(3) == 0 {
		slices.Sort(order) // the first arbiter, and then the next
		order[1] = max(p.perProcess, 1)
	}
	for _, rank := range order[:1+random.IntN(2)] {
		v := victim{rank: rank, how: pick(rankFailures...), kind: pick("step", "step", "Agree", "Shrink")}
		v.after = random.IntN(map[string]int{"step": rounds * calls, "Agree": rounds, "Shrink": 2}[v.kind])
		if launched && (p.victims == nil || random.IntN(4) > 0) {
			v.how = "kill"
		}
		if random.IntN(4) < either(v.how == "kill", 1, 3) {
			v.delay = time.Duration(1+random.IntN(500)) << random.IntN(13)
		}
		p.victims = append(p.victims, v)
	}
	return p
}

// survivors returns the ranks that must see the run through.
func (p *faultPlan) survivors() (ranks []int) {
	for rank := range p.ranks {
		if !slices.ContainsFunc(p.victims, func(v victim) bool {
			return v.rank == rank || v.how == "kill" && v.rank/p.perProcess == rank/p.perProcess
		}) {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

func (p *faultPlan) recovers() bool { return p.simulation == nil || p.simulation.recovers }

// mayRevoke reports whether ErrRevoked is a right outcome. A goroutine that outlives
// its rank inside a blocking collective revokes.
func (p *faultPlan) mayRevoke() bool {
	return p.revokes || slices.ContainsFunc(p.victims, func(v victim) bool { return v.how != "kill" && v.delay > 0 })
}

func (p *faultPlan) String() string {
	where := layouts[p.layout].name
	if p.perProcess > 0 {
		where = fmt.Sprintf("%s, %d in a process", p.transport, p.perProcess)
	} else if p.simulation != nil {
		where = fmt.Sprintf("%+v", *p.simulation)
	}
	var calls []string
	for _, call := range slices.Concat(p.rounds...) {
		calls = append(calls, call.name)
	}
	return fmt.Sprintf("-fault-seed %d: %d ranks on %s, length %d, check %v, revokes %v, calls %v, victims %+v",
		p.seed, p.ranks, where, p.length, p.check, p.revokes, calls, p.victims)
}

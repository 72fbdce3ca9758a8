package collectives

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/suggest"
)

// A rule is one row of the selection table: an algorithm, and where it is the
// best. The first row that applies wins, and the last applies everywhere.
type rule[F any] struct {
	name string
	run  F
	when condition
}

// A condition asks only about what all ranks agree on. Zero fields ask nothing.
type condition struct {
	// local is a need, so the row is passed over even when forced: all ranks are
	// in one process.
	local bool
	// With more ranks than cores the cost is the number of times that a rank
	// goes to sleep, and wide trees have each sleep once.
	crowded  bool
	minRanks int
	maxBytes int // of each rank's contribution
	maxTotal int // of all ranks'
}

var (
	barriers = []rule[func(c *Call)]{
		{"combining", barrierCombining, condition{local: true, crowded: true, minRanks: 3}},
		{"tree", barrierTree, condition{crowded: true, minRanks: 3}},
		{"dissemination", barrierDissemination, condition{}},
	}
	bcasts = []rule[func(c *Call, buf []byte, root int)]{
		{"tree", bcastTree, condition{crowded: true, maxBytes: 16 << 10}},
		{"binomial", bcastBinomial, condition{}},
	}
	reduces = []rule[func(c *Call, send, recv []byte, op Operator, root int)]{
		{"tree", reduceTree, condition{}},
	}
	allreduces = []rule[func(c *Call, send, recv []byte, op Operator)]{
		{"combining", allreduceCombining, condition{local: true, crowded: true, minRanks: 3, maxBytes: 8 << 10}},
		{"tree", allreduceTree, condition{crowded: true, minRanks: 3, maxBytes: 64 << 10}},
		{"recursive_doubling", allreduceDoubling, condition{maxBytes: 8 << 10}},
		{"rabenseifner", allreduceRabenseifner, condition{}},
	}
	gathers = []rule[func(c *Call, send, recv []byte, root int)]{
		{"linear", gatherLinear, condition{}},
	}
	allgathers = []rule[func(c *Call, send, recv []byte)]{
		{"combining", allgatherCombining, condition{local: true, crowded: true, minRanks: 3, maxTotal: 16 << 10}},
		{"tree", allgatherTree, condition{crowded: true, minRanks: 3}},
		{"bruck", allgatherBruck, condition{minRanks: 4, maxTotal: 80 << 10}},
		{"ring", allgatherRing, condition{}},
	}
	alltoalls = []rule[func(c *Call, send, recv []byte)]{
		{"scattered", alltoallScattered, condition{}},
	}
)

// Tunable lists the collectives whose algorithm can be forced.
var Tunable = [...]Name{Barrier, Bcast, Reduce, Allreduce, Gather, Allgather, Alltoall}

// Algorithms returns the names of the algorithms for one of Tunable.
func Algorithms(collective Name) []string {
	return [...][]string{
		Barrier: ruleNames(barriers), Bcast: ruleNames(bcasts), Reduce: ruleNames(reduces),
		Allreduce: ruleNames(allreduces), Gather: ruleNames(gathers), Allgather: ruleNames(allgathers),
		Alltoall: ruleNames(alltoalls),
	}[collective]
}

func ruleNames[F any](rules []rule[F]) []string {
	names := make([]string, len(rules))
	for i, r := range rules {
		names[i] = r.name
	}
	return names
}

// Forced says which row of the table, counted from 1, each collective must use.
// The zero value forces none.
type Forced [len(Tunable)]uint8

// Set forces an algorithm, or with "auto" none.
func (f *Forced) Set(collective Name, algorithm string) error {
	choices := append([]string{"auto"}, Algorithms(collective)...)
	row := slices.Index(choices, algorithm)
	if row < 0 {
		return fmt.Errorf("not one of %s; did you mean %q?", strings.Join(choices, ", "), suggest.Nearest(algorithm, choices))
	}
	f[collective] = uint8(row)
	return nil
}

func choose[F any](c *Call, collective Name, rules []rule[F], bytes int) F {
	engine, local := c.team.Engine, c.team.Local && c.members == nil
	if row := engine.Forced[collective]; row > 0 && (local || !rules[row-1].when.local) {
		return rules[row-1].run
	}
	for row := 0; ; row++ {
		if when := &rules[row].when; (local || !when.local) && (engine.Crowded || !when.crowded) && c.size >= when.minRanks &&
			(when.maxBytes == 0 || bytes <= when.maxBytes) && (when.maxTotal == 0 || bytes*c.size <= when.maxTotal) {
			return rules[row].run
		}
	}
}

// Barrier returns once every rank has entered it.
func (c *Call) Barrier() { choose(c, Barrier, barriers, 0)(c) }

// Bcast copies root's buf to every rank's.
func (c *Call) Bcast(buf []byte, root int) { choose(c, Bcast, bcasts, len(buf))(c, buf, root) }

// Reduce combines every rank's send in root's recv, which may be its send.
func (c *Call) Reduce(send, recv []byte, op Operator, root int) {
	choose(c, Reduce, reduces, len(send))(c, send, recv, op, root)
}

// Allreduce combines every rank's send in every rank's recv, which may be its send.
func (c *Call) Allreduce(send, recv []byte, op Operator) {
	choose(c, Allreduce, allreduces, len(send))(c, send, recv, op)
}

// Gather puts every rank's send in its block of root's recv, where root's may be already.
func (c *Call) Gather(send, recv []byte, root int) {
	choose(c, Gather, gathers, len(send))(c, send, recv, root)
}

// Allgather puts every rank's send in its block of every rank's recv, where its
// own may be already.
func (c *Call) Allgather(send, recv []byte) {
	choose(c, Allgather, allgathers, len(send))(c, send, recv)
}

// Alltoall puts block j of rank i's send in block i of rank j's recv, which may be its send.
func (c *Call) Alltoall(send, recv []byte) {
	choose(c, Alltoall, alltoalls, len(send)/c.size)(c, send, recv)
}

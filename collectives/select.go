package collectives

import (
	"cmp"
	"math"
	"slices"
)

// A when says where an algorithm is the best. Zero fields ask nothing.
type when struct {
	needs              traits // without these it is passed over even when forced
	is, isNot          traits
	minRanks           int
	minBytes, maxBytes int // of each rank's contribution
	maxTotal           int // of all ranks'
	orTotal            int // up to which maxBytes does not count
	orPair             int // likewise, of each of two ranks
}

// A condition is a when in the form that is quickest to test: no bound is zero,
// and the traits take one comparison.
type condition struct {
	when
	mask, want traits // the call's traits under mask must be want
}

func (w when) condition() condition {
	w.maxBytes, w.maxTotal = cmp.Or(w.maxBytes, math.MaxInt), cmp.Or(w.maxTotal, math.MaxInt)
	return condition{w, w.needs | w.is | w.isNot, w.needs | w.is}
}

// holds reports whether the condition holds for size ranks with so many bytes each.
func (w *condition) holds(facts traits, size, bytes int) bool {
	return facts&w.mask == w.want && size >= w.minRanks && bytes >= w.minBytes && bytes*size <= w.maxTotal &&
		(bytes <= w.maxBytes || bytes*size <= w.orTotal || size == 2 && bytes <= w.orPair)
}

// A table holds the algorithms of one collective. The first row that applies
// wins, and one applies everywhere.
type table[F any] struct {
	collective Name
	rows       []row[F]
}

type row[F any] struct {
	condition
	run F
}

// The names and conditions of each table's rows.
var (
	algorithms [len(Tunable)][]string
	conditions [len(Tunable)][]condition
)

// of begins the table of a collective.
func (t *table[F]) of(collective Name) *table[F] {
	t.collective = collective
	return t
}

// row appends an algorithm to the table.
func (t *table[F]) row(name string, run F, w when) *table[F] {
	algorithms[t.collective] = append(algorithms[t.collective], name)
	conditions[t.collective] = append(conditions[t.collective], w.condition())
	t.rows = append(t.rows, row[F]{w.condition(), run})
	return t
}

// firstRow returns the first row of a collective's table that can apply to some
// call on a communicator, so that no call tests the rows before it.
func firstRow(collective Name, size int, facts traits) uint8 {
	return uint8(slices.IndexFunc(conditions[collective], func(w condition) bool {
		return (facts&w.mask^w.want)&ofTopology == 0 && size >= w.minRanks
	}))
}

// choose returns the algorithm for the ranks that take part in c, each with so
// many bytes. It adds their traits to those of the arguments.
func (t *table[F]) choose(c *Call, bytes int, facts traits) F {
	facts |= c.traits
	if forced := c.topology.settings.Forced[t.collective]; forced > 0 && t.rows[forced-1].needs&^facts == 0 {
		return t.rows[forced-1].run
	}
	first := 0
	if c.members == nil {
		first = int(c.topology.firstRow[t.collective])
	}
	for i := first; ; i++ {
		if r := &t.rows[i]; r.holds(facts, c.size, bytes) {
			return r.run
		}
	}
}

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
	minChunk           int // of that divided by the ranks
	maxTotal           int // of all ranks'
	orTotal            int // up to which maxBytes does not count
	orPair             int // likewise, of each of two ranks
}

// holds reports whether w holds for size ranks with so many bytes each.
func (w *when) holds(facts traits, size, bytes int) bool {
	return facts&(w.is|w.isNot) == w.is && size >= w.minRanks && bytes >= max(w.minBytes, w.minChunk*size) && bytes*size <= w.maxTotal &&
		(bytes <= w.maxBytes || bytes*size <= w.orTotal || size == 2 && bytes <= w.orPair)
}

// A table holds the algorithms of one collective. The first row that applies
// wins, and one applies everywhere. An algorithm may have several, with the same needs.
type table[F any] struct {
	collective Name
	runs       []F
}

// The names and conditions of each table's rows.
var (
	algorithms [len(Tunable)][]string
	conditions [len(Tunable)][]when
)

// row appends an algorithm to the table.
func (t *table[F]) row(name string, run F, w when) *table[F] {
	w.is |= w.needs
	w.maxBytes, w.maxTotal = cmp.Or(w.maxBytes, math.MaxInt), cmp.Or(w.maxTotal, math.MaxInt)
	algorithms[t.collective] = append(algorithms[t.collective], name)
	conditions[t.collective] = append(conditions[t.collective], w)
	t.runs = append(t.runs, run)
	return t
}

// firstRow returns the first row of a collective's table that can apply to some
// call on a communicator, so that no call tests the rows before it.
func firstRow(collective Name, size int, facts traits) uint8 {
	return uint8(slices.IndexFunc(conditions[collective], func(w when) bool {
		return (facts&(w.is|w.isNot)^w.is)&ofTopology == 0 && size >= w.minRanks
	}))
}

// choose returns the algorithm for the ranks that take part in c, each with so
// many bytes. It adds their traits to those of the arguments.
func (t *table[F]) choose(c *Call, bytes int, facts traits) F {
	facts |= c.traits
	rows := conditions[t.collective]
	if forced := c.topology.settings.Forced[t.collective]; forced > 0 && rows[forced-1].needs&^facts == 0 {
		return t.runs[forced-1]
	}
	row := 0
	if c.members == nil {
		row = int(c.topology.firstRow[t.collective])
	}
	for !rows[row].holds(facts, c.size, bytes) {
		row++
	}
	return t.runs[row]
}

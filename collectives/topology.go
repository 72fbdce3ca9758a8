package collectives

// Settings hold for the whole job. Those that selection reads are the same in
// every process, so all ranks select the same algorithm.
type Settings struct {
	Forced         Forced
	Oversubscribed bool // some ranks have no core to themselves
	Cores          int  // of this process; only for algorithms that stay within it
	Check          bool // compare all arguments before each collective
}

// A Topology describes a communicator as one of its ranks sees it. It never changes.
type Topology struct {
	rank, size int
	hierarchy  *Hierarchy // nil if it is flat
	settings   *Settings
	traits     traits
	firstRow   [len(Tunable)]uint8 // of each table, the first that the traits and size allow
}

// NewTopology describes a communicator of size ranks. It is local if all of them are
// in one process, and flat if hierarchy is nil.
func NewTopology(rank, size int, isLocal bool, hierarchy *Hierarchy, settings *Settings) Topology {
	c := Topology{rank: rank, size: size, hierarchy: hierarchy, settings: settings, traits: groupTraits(size, settings)}
	if isLocal {
		c.traits |= local
	} else if hierarchy != nil {
		c.traits |= layered
		if hierarchy.sorted == nil && size >= minSharing*len(hierarchy.top.ranks) {
			c.traits |= sharedLinks
		}
	}
	for collective := range c.firstRow {
		c.firstRow[collective] = firstRow(Name(collective), size, c.traits)
	}
	return c
}

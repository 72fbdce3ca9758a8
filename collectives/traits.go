package collectives

// traits are the facts that selection goes by. All ranks agree on them.
type traits uint16

const (
	local   traits = 1 << iota // all ranks are in one process
	layered                    // they form subgroups on several levels
	// With more ranks than cores the cost is the number of times that a rank
	// parks, and in a wide tree each parks once.
	oversubscribed
	// The members of the top subgroup stand for runs of consecutive ranks, of at least
	// minSharing on average. In a flat algorithm the ranks of a run compete for one link.
	sharedLinks
	powerOfTwo // the number of ranks is a power of two
	blocking   // the call blocks, so its algorithm need not fit a schedule
	evenBlocks // all ranks have blocks of one length
	commutes   // the operator is at least Commutative
	anyOrder   // it is Unordered
	compact    // leaders need not pass on much more than one vector each
)

// ofTopology are the traits that hold for all calls on a communicator, or for none.
const ofTopology = local | layered | oversubscribed | sharedLinks | powerOfTwo

const minSharing = 8

// groupTraits returns the traits of any size ranks of a job.
func groupTraits(size int, settings *Settings) (facts traits) {
	if settings.Oversubscribed {
		facts |= oversubscribed
	}
	if size&(size-1) == 0 {
		facts |= powerOfTwo
	}
	return facts
}

// maxPartials is the most bytes of partial results with which a reduction is
// still bound by latency, and so gains from the hierarchy.
const maxPartials = 64 * kib

// reductionTraits returns the traits of c.op on a vector of so many bytes.
func (c *Call) reductionTraits(bytes int) traits {
	facts := traits(c.op.Freedom)
	if h := c.topology.hierarchy; h != nil && h.partials*bytes <= maxPartials {
		facts |= compact
	}
	return facts
}

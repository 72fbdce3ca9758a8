package collectives

import "slices"

// A Call is one rank's part in one collective. Its owner calls Init once, and
// Reset before each collective. A blocking collective then calls Enter and runs any
// number of algorithms, one after the other; a non-blocking one calls Start.
//
// The first error sticks and turns every later step into nothing, so that
// algorithms need not check for it.
//
// A Call is for one goroutine at a time, and must not be copied after Init. Once a
// collective is over, it refers to none of the caller's buffers.
type Call struct {
	messenger  Messenger
	topology   *Topology
	rank, size int   // among those that take part
	members    []int // their ranks in the communicator, or nil if all do
	traits     traits
	state      state
	op         Operator // of the reduction that is running
	err        error

	pending  int      // operations since the last wait
	payloads [][]byte // of those that borrow or allocate
	schedule schedule

	scratch []byte // the first used bytes are taken
	used    int
	peak    int   // the most that used has been
	starts  []int // of allgatherv's blocks

	own  Contribution
	held []*Contribution // as a combiner, on all levels
}

// A state says what becomes of the steps that an algorithm takes.
type state uint8

const (
	running   state = iota // they are executed
	starting               // they are executed, up to a wait that would block
	recording              // they are appended to the schedule
	failed                 // they are dropped
)

// Init binds the call to its messenger.
func (c *Call) Init(m Messenger) { c.messenger = m }

// Forget drops the reference of a call that is over to its communicator.
func (c *Call) Forget() { c.topology = nil }

// Reset readies the call for a collective on comm. The one before must be over.
func (c *Call) Reset(topology *Topology) {
	c.topology, c.rank, c.size, c.traits = topology, topology.rank, topology.size, topology.traits|blocking
	c.state, c.err, c.used = running, nil, 0
	c.payloads = c.payloads[:0] // a panic in an operator may have left some
}

// Enter begins a blocking collective. If the settings ask for a check, it holds a
// barrier whose messages depend on no argument, so that ranks which disagree about
// the collective are certain to exchange one.
func (c *Call) Enter() {
	if c.topology.settings.Check && c.messenger.Synchronizes() {
		barrierTree(c)
	}
}

// Err returns the first error that the call has met, if any. It need not be the
// Messenger's: AllgatherBlobs fails by itself on a malformed message, and its caller
// must then release the other ranks.
func (c *Call) Err() error { return c.err }

// Fail ends the call with err, unless it has failed already. It is for errors that
// the Messenger has not returned, such as a panic in an operator; the caller must
// clean up as the Messenger would have.
func (c *Call) Fail(err error) {
	if c.state == failed {
		return
	}
	c.state, c.err, c.pending = failed, err, 0
	c.own.in, c.own.out, c.held = nil, nil, c.held[:0]
	clear(c.payloads) // but keep the length, which the algorithm relies on
	c.schedule.drop()
}

// Among runs step as if the communicator held only ranks, which are in rising
// order and include the caller. Nil stands for all.
func (c *Call) Among(ranks []int, step func()) {
	all := c.traits
	if ranks != nil {
		c.rank, _ = slices.BinarySearch(ranks, c.topology.rank)
		c.size, c.members = len(ranks), ranks
		c.traits = all&blocking | groupTraits(len(ranks), c.topology.settings)
	}
	defer func() { c.rank, c.size, c.members, c.traits = c.topology.rank, c.topology.size, nil, all }()
	step()
}

// check fails the call if the Messenger has returned an error.
func (c *Call) check(err error) {
	if err != nil {
		c.Fail(err)
	}
}

// ahead returns the rank that is distance after this one on a ring, for a distance
// from 0 to the number of ranks.
func (c *Call) ahead(distance int) int {
	rank := c.rank + distance
	if rank >= c.size {
		rank -= c.size
	}
	return rank
}

// behind is ahead in the other direction.
func (c *Call) behind(distance int) int { return c.ahead(c.size - distance) }

// distance returns how far one rank is ahead of another on a ring.
func (c *Call) distance(from, to int) int {
	if to < from {
		to += c.size
	}
	return to - from
}

// member translates a rank among those that take part into one of the communicator.
func (c *Call) member(rank int) int {
	if c.members == nil {
		return rank
	}
	return c.members[rank]
}

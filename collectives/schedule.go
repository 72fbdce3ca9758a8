package collectives

// A schedule holds the steps that a non-blocking call has yet to execute, as in
// libNBC: Hoefler, Lumsdaine and Rehm (2007). It begins with a wait, and keeps its
// memory from one call to the next.
type schedule struct {
	steps []step // only those from next up to its length refer to buffers
	next  int
}

// A step is one deferred action. Its kind says which of the other fields count.
type step struct {
	kind      stepKind
	duplex    bool
	peer      int32 // a rank of the communicator
	dst, a, b []byte
	permute   permutation
	n         int
}

type stepKind uint8

const (
	waitStep    stepKind = iota
	sendStep             // a to peer
	recvStep             // dst from peer
	copyStep             // a to dst
	permuteStep          // a to dst, by permute with n
	reduceStep           // a and b to dst
	clearStep            // dst
)

// add appends a step for the caller to fill in.
func (s *schedule) add(kind stepKind) *step {
	last := len(s.steps)
	if last == cap(s.steps) {
		s.steps = append(s.steps, step{})
	}
	s.steps = s.steps[:last+1]
	added := &s.steps[last]
	added.kind = kind
	return added
}

// drop discards the steps that remain.
func (s *schedule) drop() {
	clear(s.steps[s.next:])
	s.steps, s.next = s.steps[:0], 0
}

// Start begins a non-blocking collective, in place of Enter and Run. It executes
// steps up to the first wait that would block, records the rest, and reports
// whether the collective is over, with or without an error. If not, Advance or
// Finish must follow, on any goroutine. They need the buffers, but neither a nor
// its lists of parts.
func (c *Call) Start(a *Arguments) (done bool) {
	if c.state == failed {
		return true
	}
	c.state, c.traits = starting, c.traits&^blocking
	c.Enter()
	c.Run(a)
	return c.state != recording
}

// Advance executes steps up to a wait that would block, and reports whether the
// collective is over.
func (c *Call) Advance() (done bool) { return c.execute(false) }

// Finish executes the remaining steps, and blocks where it must.
func (c *Call) Finish() { c.execute(true) }

// execute takes the steps of the schedule in order. An error empties the schedule.
func (c *Call) execute(block bool) (done bool) {
	s := &c.schedule
	for s.next < len(s.steps) {
		step := &s.steps[s.next]
		var err error
		switch step.kind {
		case waitStep:
			if !block && !c.messenger.Test() {
				return false
			}
			err = c.messenger.Wait()
		case sendStep:
			err = c.messenger.Send(int(step.peer), step.a, step.duplex)
		case recvStep:
			err = c.messenger.Recv(int(step.peer), step.dst, Copy)
		case copyStep:
			move(step.dst, step.a)
		case permuteStep:
			step.permute(step.dst, step.a, step.n)
		case reduceStep:
			c.op.Apply(step.dst, step.a, step.b)
		case clearStep:
			clear(step.dst)
		}
		if err != nil {
			c.Fail(err)
			break
		}
		step.dst, step.a, step.b = nil, nil, nil
		s.next++
	}
	s.steps, s.next = s.steps[:0], 0
	return true
}

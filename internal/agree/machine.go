package agree

import (
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/ranks"
)

// A World is what a machine knows of its job.
type World struct {
	Process int
	Owners  []int32 // the process of each rank
	// FaultTolerant says that a coordinator may die, or that a decision may arrive before the local
	// vote. The machine then keeps the last decision of each communicator, until the coordinator
	// has it forget that. Batch is how many decisions the coordinator collects for one such round.
	FaultTolerant bool
	Batch         int
	Live          func() []int
	Send          func(msg Message, processes ...int) // must not call the machine before it returns
	// Knowledge returns the Failed and Acknowledged of a tally among members.
	Knowledge func(members ranks.Set) (failed, acknowledged []int)
	// HasFreed reports whether the process has released the window of a communicator. Review must follow a change.
	HasFreed func(pml.Context) bool
}

// A Machine runs the protocol for one process. One goroutine at a time may call its methods.
type Machine struct {
	World
	coordinatorID int           // the process that this one takes for the coordinator
	ended         bitset.BitSet // ranks of this process
	undecided     map[Key]*localInstance
	awaiting      map[int][]*localInstance // the undecided, by the world rank of the first that they await
	decisions     map[pml.Context]*Tally   // the last of each communicator
	coordinator   coordinator
	steps         int // how often it has looked at an instance; tests bound it
}

// A localInstance is a process's state of an undecided instance in which it has members.
type localInstance struct {
	Instance
	awaited      []int32 // local members, as ranks of the communicator; advance drops those that have voted or ended
	voted        bitset.BitSet
	tally        Tally
	waiters      []func(*Tally)
	known, asked bool // the coordinator knows of the instance; it has requested the ballot
}

// New returns a machine.
func New(w World) *Machine {
	m := &Machine{
		World: w, undecided: make(map[Key]*localInstance), awaiting: make(map[int][]*localInstance),
		decisions: make(map[pml.Context]*Tally),
	}
	m.coordinator = coordinator{machine: m, undecided: make(map[Key]*ballotSet), inherited: make(map[Key]*Tally), handedOver: make(map[int]bool)}
	return m
}

// Vote adds a vote, which may have no voters, and arranges for decided to be called with the
// decision. All callers in a process get the same Tally and must not change it.
func (m *Machine) Vote(instance *Instance, vote *Tally, decided func(*Tally)) {
	if decision := m.decisions[instance.Comm]; decision != nil && decision.Key == instance.Key {
		decided(decision)
		return
	}
	local := m.localInstance(instance)
	for _, voter := range vote.Voters {
		local.voted.Set(uint(voter))
	}
	local.tally.add(vote)
	local.waiters = append(local.waiters, decided)
	m.advance(local)
}

// End says that a rank of this process will cast no more votes.
func (m *Machine) End(rank int) {
	m.ended.Set(uint(rank))
	awaiting := m.awaiting[rank]
	delete(m.awaiting, rank)
	for _, local := range awaiting {
		m.advance(local)
	}
}

// Review looks at an instance again, if there is one.
func (m *Machine) Review(key Key) {
	if local := m.undecided[key]; local != nil {
		m.advance(local)
	}
}

// MarkFailed tells the machine that a process has failed, so that World.Live has shrunk.
func (m *Machine) MarkFailed() {
	if first := m.Live()[0]; first != m.coordinatorID {
		m.coordinatorID = first
		m.Send(Message{Handover: &Handover{slices.Collect(maps.Values(m.decisions))}}, first)
		for _, local := range m.undecided {
			local.known, local.asked = false, false
			if len(local.waiters) == 0 {
				m.forget(local)
			} else {
				m.advance(local)
			}
		}
	}
	m.coordinator.progress()
}

// Read handles a message from a live process.
func (m *Machine) Read(from int, msg Message) {
	switch {
	case msg.Request != nil:
		local := m.localInstance(msg.Request)
		local.known, local.asked = true, true
		m.advance(local)
	case msg.Decision != nil:
		m.decide(msg.Decision)
	case msg.Sync:
		m.Send(Message{Synced: true}, from)
	case msg.Forget != nil:
		for _, key := range msg.Forget {
			if last := m.decisions[key.Comm]; last != nil && last.Key == key {
				delete(m.decisions, key.Comm)
			}
		}
	default:
		m.coordinator.read(from, msg)
	}
}

func (m *Machine) localInstance(instance *Instance) *localInstance {
	local := m.undecided[instance.Key]
	if local == nil {
		local = &localInstance{Instance: *instance, tally: Tally{Key: instance.Key}}
		for rank := range instance.Size {
			if int(m.Owners[instance.world(rank)]) == m.Process {
				local.awaited = append(local.awaited, int32(rank))
			}
		}
		m.undecided[instance.Key] = local
	}
	return local
}

func (m *Machine) advance(local *localInstance) {
	m.steps++
	if !local.known {
		local.known = true
		m.Send(Message{Open: &local.Instance}, m.coordinatorID)
	}
	m.stopAwaiting(local)
	if local.Freeing && m.HasFreed(local.Comm) {
		local.awaited = nil
	}
	for len(local.awaited) > 0 && (local.voted.Test(uint(local.awaited[0])) || m.ended.Test(uint(local.world(int(local.awaited[0]))))) {
		local.awaited = local.awaited[1:]
	}
	if len(local.awaited) > 0 {
		first := local.world(int(local.awaited[0]))
		m.awaiting[first] = append(m.awaiting[first], local)
	} else if local.asked {
		local.asked = false
		ballot := local.tally
		ballot.Failed, ballot.Acknowledged = m.Knowledge(local.members())
		m.Send(Message{Ballot: &ballot}, m.coordinatorID)
	}
}

// stopAwaiting takes local out of m.awaiting, if it is there.
func (m *Machine) stopAwaiting(local *localInstance) {
	if len(local.awaited) == 0 {
		return
	}
	first := local.world(int(local.awaited[0]))
	m.awaiting[first] = slices.DeleteFunc(m.awaiting[first], func(other *localInstance) bool { return other == local })
	if len(m.awaiting[first]) == 0 {
		delete(m.awaiting, first)
	}
}

func (m *Machine) forget(local *localInstance) {
	m.stopAwaiting(local)
	delete(m.undecided, local.Key)
}

func (m *Machine) decide(decision *Tally) {
	if last := m.decisions[decision.Comm]; m.FaultTolerant && (last == nil || last.Sequence < decision.Sequence) {
		m.decisions[decision.Comm] = decision
	}
	if local := m.undecided[decision.Key]; local != nil {
		m.forget(local)
		for _, decided := range local.waiters {
			decided(decision)
		}
	}
}

package comm

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/fault"
)

// A leaderCall is what the members of a process share during one call of ViaLeader.
type leaderCall[A, R any] struct {
	memberCount
	arguments []A
	result    R
}

type leaderCallKey struct {
	comm pml.Context
	tag  int
	name collectives.Name
}

// A memberCount counts the members of a process that are inside a call of ViaLeader.
type memberCount struct {
	mu      sync.Mutex // the leader holds it while it uses the members' buffers
	missing int
}

func (m *memberCount) add(members int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.missing -= members
}

func (m *memberCount) isComplete() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.missing == 0
}

// ViaLeader makes a blocking collective whose work is done by one rank of each process, its leader.
// Once the members of a process have all arrived, the leader calls lead with their arguments, in
// the order of their ranks. Each of them then gets the result.
//
// A failure or a context may let a member leave while lead runs. So lead may touch the members'
// buffers only within [Leader.Use].
func ViaLeader[A, R any](ctx context.Context, c *Comm, name collectives.Name, own A, lead func(*Leader, []A) R) (result R, err error) {
	l, members, index := c.layout, c.Size, c.Rank
	if l.inProcess != nil {
		members = len(l.inProcess)
		index, _ = slices.BinarySearch(l.inProcess, c.Rank)
	}
	if c.owner.checksOrder() {
		s := sequence{comm: c}
		if err := s.enter(name.String(), true); err != nil {
			return result, err
		}
		defer s.exit()
	}
	k := c.newCollective(ctx, &collectives.Description{Name: name}, untagged, false)
	key := leaderCallKey{c.ID, k.identity.Sequence, name}
	shared, found := l.leaderCalls.Load(key)
	if !found {
		shared, _ = l.leaderCalls.LoadOrStore(key, sync.OnceValue(func() *leaderCall[A, R] {
			return &leaderCall[A, R]{memberCount: memberCount{missing: members}, arguments: make([]A, members)}
		}))
	}
	f := shared.(func() *leaderCall[A, R])()
	f.arguments[index] = own
	f.add(1)

	k.call.Enter()
	// Empty messages tell the leader that all have arrived, and then the others that it is done.
	k.call.Among(l.inProcess, func() { k.call.Gather(nil, nil, 0) })
	if index == 0 {
		leader := &Leader{k, &f.memberCount}
		leader.awaitNotice()
		// Use finds out whether a member has left again since.
		if leader.Use(func() {}) == nil {
			f.result = lead(leader, f.arguments)
		}
	}
	bcastAmong(&k.call, l.inProcess, nil)

	err = k.end()
	if err != nil || index == 0 {
		f.add(-1)
		l.leaderCalls.Delete(key)
	}
	if err != nil {
		return result, err
	}
	return f.result, nil
}

// A Leader is the rank that works for its process in a call of ViaLeader. The processes are numbered
// in the order of their leaders' ranks. The first error of a method sticks, and is the call's.
type Leader struct {
	k       *collective
	members *memberCount
}

// Processes returns their number.
func (l *Leader) Processes() int { return max(len(l.k.comm.layout.leaders), 1) }

// Process returns the number of the leader's own.
func (l *Leader) Process() int {
	process, _ := slices.BinarySearch(l.k.comm.layout.leaders, l.k.comm.Rank)
	return process
}

// RankOf returns that of a process's leader.
func (l *Leader) RankOf(process int) int {
	if process == 0 {
		return 0
	}
	return l.k.comm.layout.leaders[process]
}

// HostOf returns a number for the host of a process.
func (l *Leader) HostOf(process int) int { return l.k.comm.Place(l.RankOf(process)).Host }

// Comm returns the leader's end of the communicator.
func (l *Leader) Comm() *Comm { return l.k.comm }

// Err returns the error of the call. It fails one whose context has ended, or that can no longer finish.
func (l *Leader) Err() error {
	k := l.k
	if k.call.Err() == nil {
		if err := cmp.Or(k.comm.Err(k.ctx), k.comm.Stop(k.identity.Sequence)); err != nil {
			k.call.Fail(k.abort(err))
		}
	}
	return k.call.Err()
}

// Use calls f, during which no member can leave, unless the call has failed. A member that wants
// to leave waits for f, which must therefore be brief, or wait only in Exchange.
func (l *Leader) Use(f func()) error {
	l.members.mu.Lock()
	defer l.members.mu.Unlock()
	if l.Err() == nil && l.members.missing > 0 {
		l.k.call.Fail(l.k.abort(fault.ErrRevoked))
	}
	err := l.k.call.Err()
	if err == nil {
		f()
	}
	return err
}

// Exchange sends and receives messages, whose peers are ranks, and waits for all of them.
func (l *Leader) Exchange(out, in []collectives.Edge) error {
	l.k.call.Run(&collectives.Arguments{Pattern: collectives.NeighborAlltoallv, Out: out, In: in})
	return l.k.call.Err()
}

// Decide gathers a value from each leader at process 0, which calls decide with them. All get the decision.
func Decide[V, D any](l *Leader, own V, decide func(all []V) D) (decision D, err error) {
	call, leaders := &l.k.call, l.k.comm.layout.leaders
	if err := l.Err(); err != nil {
		return decision, err
	}
	if leaders == nil {
		return decide([]V{own}), nil
	}
	call.Among(leaders, func() {
		var blob []byte
		blobs := call.GatherBlobs(encode(call, &own), 0)
		all := make([]V, len(blobs))
		for process, blob := range blobs {
			decode(call, blob, &all[process])
		}
		if l.Process() == 0 && l.Err() == nil {
			made := decide(all)
			blob = encode(call, &made)
		}
		decode(call, call.BcastBlob(blob, 0), &decision)
	})
	return decision, call.Err()
}

func encode[T any](call *collectives.Call, v *T) []byte {
	blob, err := datatype.EncodeBlob(datatype.For[T](), v)
	if err != nil {
		call.Fail(err)
	}
	return blob
}

func decode[T any](call *collectives.Call, blob []byte, v *T) {
	if call.Err() != nil {
		return
	}
	if err := datatype.DecodeBlob(datatype.For[T](), blob, v); err != nil {
		call.Fail(err)
	}
}

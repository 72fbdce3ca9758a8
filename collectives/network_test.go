package collectives

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/mpigo/mpigo/internal/typemap"
)

// A network connects the ranks of a test, which take turns in a random order. It
// is as strict as the contract of Messenger allows: a send completes only once its
// receive has started, a receive's buffer holds garbage until it is waited for,
// and neither buffer may change until then. It panics at a violation.
type network struct {
	eager  bool // sends complete at once, and nothing is lent, as between processes
	random *rand.Rand
	ranks  []*endpoint
	nodes  map[[2]int][]*endpoint // the arrivals, by home and level
	events int                    // grows with all progress
	err    error                  // once a rank has failed

	late  *endpoint // if set, it enters only once the others can go no further
	early int       // the ranks that have finished by then

	messages, bytes, contributions int
}

// An endpoint is one rank and its Messenger.
type endpoint struct {
	Call
	network *network
	self    int
	comm    Topology
	yield   func(struct{}) bool // nil where the rank must not block

	operations         []*operation // pending
	unexpected, posted []*operation // unmatched sends to the rank, and its unmatched receives

	contribution *Contribution // until it is dismissed
	holding      []*endpoint

	calls, failAt int // the call to the Messenger with this number fails
	broken        bool
}

type operation struct {
	source        int
	isSend        bool
	mode          Mode
	buf, snapshot []byte
	match         *operation
	returned      bool // of a Borrow
}

const garbage = 0xee

var errInjected, errRevoked = errors.New("injected"), errors.New("revoked")

func newNetwork(size int, local bool, h *Hierarchy, settings Settings) *network {
	n := &network{random: rand.New(rand.NewPCG(uint64(size), 0)), nodes: make(map[[2]int][]*endpoint)}
	for rank := range size {
		e := &endpoint{network: n, self: rank, comm: NewTopology(rank, size, local, h, &settings)}
		e.Init(e)
		n.ranks = append(n.ranks, e)
	}
	return n
}

// interleave calls step for random ranks until it has reported done for each.
func (n *network) interleave(step func(e *endpoint) (done bool)) {
	n.messages, n.bytes, n.contributions = 0, 0, 0
	live := slices.Clone(n.ranks)
	for _, e := range live {
		e.Reset(&e.comm)
	}
	for len(live) > 0 {
		before := n.events
		n.random.Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
		left := len(live)
		live = slices.DeleteFunc(live, func(e *endpoint) bool { return e != n.late && step(e) })
		switch {
		case n.events > before || len(live) < left:
		case n.late != nil:
			n.late, n.early = nil, len(n.ranks)-left
		default:
			panic(fmt.Sprintf("deadlock of %d ranks, among them %d", left, live[0].self))
		}
	}
	for _, e := range n.ranks {
		if n.err == nil && len(e.operations)+len(e.unexpected)+len(e.holding) > 0 {
			panic(fmt.Sprintf("rank %d has left something pending", e.self))
		}
	}
}

// run runs a blocking body on each rank.
func (n *network) run(body func(e *endpoint)) {
	resume := make([]func() (struct{}, bool), len(n.ranks))
	for rank, e := range n.ranks {
		resume[rank], _ = iter.Pull(func(yield func(struct{}) bool) {
			e.yield = yield
			body(e)
			e.yield = nil
		})
	}
	n.interleave(func(e *endpoint) bool {
		_, blocked := resume[e.self]()
		return !blocked
	})
}

// enter begins a call to the Messenger, which then waits for ready unless that is nil.
func (e *endpoint) enter(ready func() bool) error {
	n := e.network
	if e.broken {
		panic("the Messenger is used after an error")
	}
	e.calls++
	if e.calls == e.failAt {
		n.err, e.broken = errRevoked, true
		n.events++
		return errInjected
	}
	n.events++
	for ready != nil && n.err == nil && !ready() {
		if e.yield == nil {
			panic("a non-blocking call blocks")
		}
		e.yield(struct{}{})
	}
	n.events++
	e.broken = n.err != nil
	return n.err
}

// pair matches op with the first of candidates from the same source, or queues it.
func pair(op *operation, candidates, queue *[]*operation) {
	i := slices.IndexFunc(*candidates, func(other *operation) bool { return other.source == op.source })
	if i < 0 {
		*queue = append(*queue, op)
		return
	}
	op.match = (*candidates)[i]
	op.match.match = op
	*candidates = slices.Delete(*candidates, i, i+1)
}

func (e *endpoint) Send(to int, data typemap.Buffer, duplex bool) error {
	buf, err := data.Bytes, e.enter(nil)
	if err != nil {
		return err
	}
	if duplex && len(e.operations) == 1 && !e.operations[0].isSend && e.operations[0].source == to {
		panic("an exchange between two ranks starts its receive before its send")
	}
	n, op := e.network, &operation{source: e.self, isSend: true, buf: buf, snapshot: bytes.Clone(buf)}
	n.messages, n.bytes, e.operations = n.messages+1, n.bytes+len(buf), append(e.operations, op)
	pair(op, &n.ranks[to].posted, &n.ranks[to].unexpected)
	return nil
}

func (e *endpoint) Recv(from int, data typemap.Buffer, mode Mode) error {
	buf, err := data.Bytes, e.enter(nil)
	if err != nil {
		return err
	}
	if mode != Copy && e.traits&blocking == 0 {
		panic("a non-blocking call receives in another mode than Copy")
	}
	copy(buf, bytes.Repeat([]byte{garbage}, len(buf)))
	op := &operation{source: from, mode: mode, buf: buf}
	e.operations = append(e.operations, op)
	pair(op, &e.unexpected, &e.posted)
	if mode == CopyAndWait {
		return e.Wait()
	}
	return nil
}

func (op *operation) hasPayload() bool { return op.mode == Borrow || op.mode == Allocate }

func (e *endpoint) SendRecv(to int, out []byte, from int, in []byte) error {
	if err := e.Send(to, typemap.Contiguous(out), true); err != nil {
		return err
	}
	return e.Recv(from, typemap.Contiguous(in), CopyAndWait)
}

func (e *endpoint) Payloads(payloads [][]byte) error {
	err := e.enter(func() bool {
		return !slices.ContainsFunc(e.operations, func(op *operation) bool { return op.hasPayload() && op.match == nil })
	})
	if err != nil {
		return err
	}
	for _, op := range e.operations {
		if !op.hasPayload() {
			continue
		}
		switch {
		case op.mode == Allocate:
			payloads[0] = bytes.Clone(op.match.snapshot)
		case e.network.eager:
			copy(op.buf, op.match.snapshot)
			payloads[0] = op.buf
		default:
			payloads[0] = op.match.buf
		}
		payloads = payloads[1:]
	}
	if len(payloads) > 0 {
		panic("there are more payloads than receives")
	}
	return nil
}

func (e *endpoint) Test() bool {
	return e.network.err != nil || !slices.ContainsFunc(e.operations, func(op *operation) bool {
		if op.isSend && e.network.eager {
			return false
		}
		return op.match == nil || op.match.mode == Borrow && !op.match.returned
	})
}

func (e *endpoint) Wait() error {
	for _, op := range e.operations {
		op.returned = true
	}
	err := e.enter(e.Test)
	if err != nil {
		return err
	}
	for _, op := range e.operations {
		switch {
		case op.isSend || op.mode == Allocate:
		case len(op.buf) != len(op.match.buf):
			panic(fmt.Sprintf("rank %d expects %d bytes from %d, and gets %d", e.self, len(op.buf), op.source, len(op.match.buf)))
		case op.mode == Borrow:
		case bytes.Count(op.buf, []byte{garbage}) != len(op.buf):
			panic(fmt.Sprintf("a buffer has changed while rank %d was receiving into it", e.self))
		default:
			copy(op.buf, op.match.snapshot)
		}
	}
	for _, op := range e.operations {
		if op.isSend && !bytes.Equal(op.buf, op.snapshot) {
			panic(fmt.Sprintf("a buffer has changed while rank %d was sending it", e.self))
		}
	}
	e.operations = e.operations[:0]
	return nil
}

func (e *endpoint) Contribute(own *Contribution, held []*Contribution) ([]*Contribution, error) {
	err := e.enter(nil)
	if err != nil {
		return held, err
	}
	n, key := e.network, [2]int{own.Home, own.Level}
	n.contributions++
	e.contribution, n.nodes[key] = own, append(n.nodes[key], e)
	arrivals := n.nodes[key]
	if len(arrivals) < own.Count {
		return held, e.enter(func() bool { return e.contribution == nil })
	}
	delete(n.nodes, key)
	all := make([]*Contribution, own.Count)
	for _, other := range arrivals {
		all[other.contribution.Index] = other.contribution
	}
	e.holding = append(e.holding, arrivals...)
	return append(held, all...), nil
}

func (*endpoint) Synchronizes() bool { return true }

func (e *endpoint) Dismiss() {
	if e.broken {
		panic("the Messenger is used after an error")
	}
	for _, other := range e.holding {
		other.contribution = nil
	}
	e.holding = nil
	e.network.events++
}

package platform

import (
	"math"
	"time"
)

// Horizon is the latest time at which a flow ends, about 146 years. The sum
// of that and a platform's delays does not overflow.
const Horizon = time.Duration(1 << 62)

// A Network moves flows of bytes over a platform's links, which they share by
// max-min fairness. T identifies a flow to the caller. All arithmetic is on
// integers, so the times are the same on every machine. They are rounded to
// the nearest nanosecond, and include no latency.
//
// A time before an earlier call's counts as that call's. A Network is not safe
// for concurrent use.
type Network[T any] struct {
	platform Platform
	// Each slice has a link for each host or switch, or is nil if such links are unlimited.
	memory, hostOut, hostIn, switchOut, switchIn []link
	workPerByte                                  uint64

	solver
	owners []T // by flow.id
	free   []*flow
}

// NewNetwork returns an idle network for that many ranks. p must be valid.
func NewNetwork[T any](p Platform, ranks int) *Network[T] {
	// A rate is in bytes a second times 2^scale, and work in rate times nanoseconds.
	// The scale keeps every rate below 2^62, and workPerByte below 2^63.
	_, exponent := math.Frexp(max(p.Bandwidth, p.MemoryBandwidth, p.UplinkBandwidth))
	scale := min(62-exponent, 33)
	links := func(count int, bandwidth float64) []link {
		if bandwidth == 0 {
			return nil
		}
		return newLinks(count, uint64(math.Ldexp(bandwidth, scale)))
	}
	hosts := p.Hosts(ranks)
	switches := p.switchOf(hosts) + 1
	return &Network[T]{
		platform:    p,
		memory:      links(hosts, p.MemoryBandwidth),
		hostOut:     links(hosts, p.Bandwidth),
		hostIn:      links(hosts, p.Bandwidth),
		switchOut:   links(switches, p.UplinkBandwidth),
		switchIn:    links(switches, p.UplinkBandwidth),
		workPerByte: uint64(time.Second) << scale,
	}
}

// Start begins a flow from one rank to another. It returns false, and does
// nothing, if there are no bytes or no limited link is on their path.
func (n *Network[T]) Start(now time.Duration, source, dest, bytes int, owner T) (started bool) {
	if bytes <= 0 || source == dest {
		return false
	}
	path := n.appendPath(make([]*link, 0, maxHops), n.platform.Host(source), n.platform.Host(dest))
	if len(path) == 0 {
		return false
	}
	f := n.newFlow()
	n.owners[f.id] = owner
	n.advance(now)
	n.start(f, path, product(uint64(bytes), n.workPerByte))
	return true
}

// appendPath appends the limited links from one host to another.
func (n *Network[T]) appendPath(path []*link, from, to int) []*link {
	if from == to {
		if n.memory != nil {
			path = append(path, &n.memory[from])
		}
		return path
	}
	if n.hostOut != nil {
		path = append(path, &n.hostOut[from], &n.hostIn[to])
	}
	if n.switchOut != nil {
		if from, to := n.platform.switchOf(from), n.platform.switchOf(to); from != to {
			path = append(path, &n.switchOut[from], &n.switchIn[to])
		}
	}
	return path
}

func (n *Network[T]) newFlow() *flow {
	if f, ok := takeLast(&n.free); ok {
		return f
	}
	f := &flow{id: len(n.owners)}
	f.item = f
	n.owners = append(n.owners, *new(T))
	return f
}

// Next returns the time at which the next flow ends, if there is a flow. It
// brings the rates up to date, so it is cheapest to call it once, after all
// the starts and ends of an instant.
func (n *Network[T]) Next() (at time.Duration, ok bool) {
	n.solve()
	_, at, ok = n.first()
	return at, ok
}

// Pop removes a flow that has ended by now. A flow uses its links until it is
// popped. Flows that end together come in a fixed order, which need not be
// that of their starts.
func (n *Network[T]) Pop(now time.Duration) (owner T, ok bool) {
	n.advance(now)
	f, at, ok := n.first()
	if !ok || at > n.now {
		return owner, false
	}
	n.finish(f)
	n.free = append(n.free, f)
	owner, n.owners[f.id] = n.owners[f.id], *new(T)
	return owner, true
}

func takeLast[E any](list *[]*E) (last *E, ok bool) {
	n := len(*list)
	if n == 0 {
		return nil, false
	}
	last, *list = (*list)[n-1], (*list)[:n-1]
	return last, true
}

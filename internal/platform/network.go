package platform

import (
	"math"
	"slices"
	"time"
)

// Horizon is the latest time at which a flow ends, about 146 years.
const Horizon = time.Duration(1 << 62)

// A Network holds the flows in progress, which share links by max-min
// fairness. It is not safe for concurrent use.
type Network[T any] struct {
	p     Platform
	now   time.Duration
	flows []flow[T]
	stale bool
}

type link struct {
	kind, index int
	bandwidth   float64
}

type flow[T any] struct {
	owner      T
	path       []link
	left, rate float64
	end        time.Duration
}

// NewNetwork returns an idle network for that many ranks. p must be valid.
func NewNetwork[T any](p Platform, _ int) *Network[T] { return &Network[T]{p: p} }

// Start begins a flow. It returns false, and does nothing, if the bytes take no time.
func (n *Network[T]) Start(now time.Duration, source, dest, bytes int, owner T) (started bool) {
	from, to := n.p.Host(source), n.p.Host(dest)
	path := []link{{0, from, n.p.MemoryBandwidth}}
	if from != to {
		path = []link{{1, from, n.p.Bandwidth}, {2, to, n.p.Bandwidth}}
	}
	if a, b := n.p.switchOf(from), n.p.switchOf(to); a != b {
		path = append(path, link{3, a, n.p.UplinkBandwidth}, link{4, b, n.p.UplinkBandwidth})
	}
	path = slices.DeleteFunc(path, func(l link) bool { return l.bandwidth == 0 })
	if bytes == 0 || source == dest || len(path) == 0 {
		return false
	}
	n.advance(now)
	n.flows = append(n.flows, flow[T]{owner: owner, path: path, left: float64(bytes), end: math.MaxInt64})
	n.stale = true
	return true
}

func (n *Network[T]) advance(now time.Duration) {
	if now <= n.now {
		return
	}
	n.share()
	for i := range n.flows {
		n.flows[i].left -= float64(n.flows[i].rate * (now - n.now).Seconds())
	}
	n.now = now
}

// Next returns the time at which the next flow ends, if there is a flow.
func (n *Network[T]) Next() (at time.Duration, ok bool) {
	if len(n.flows) == 0 {
		return 0, false
	}
	n.share()
	return n.flows[0].end, true
}

// Pop removes a flow that has ended by now.
func (n *Network[T]) Pop(now time.Duration) (owner T, ok bool) {
	n.advance(now)
	if len(n.flows) == 0 || n.flows[0].end > now {
		return owner, false
	}
	owner, n.flows, n.stale = n.flows[0].owner, n.flows[1:], true
	return owner, true
}

func (n *Network[T]) share() {
	if !n.stale {
		return
	}
	n.stale = false
	used := map[link]float64{}
	var rising []*flow[T]
	for i := range n.flows {
		rising = append(rising, &n.flows[i])
	}
	for len(rising) > 0 {
		count := map[link]float64{}
		for _, f := range rising {
			for _, l := range f.path {
				count[l]++
			}
		}
		level := math.Inf(1)
		for _, f := range rising {
			f.rate = math.Inf(1)
			for _, l := range f.path {
				f.rate = min(f.rate, (l.bandwidth-used[l])/count[l])
			}
			level = min(level, f.rate)
		}
		rising = slices.DeleteFunc(rising, func(f *flow[T]) bool {
			if f.rate > level {
				return false
			}
			for _, l := range f.path {
				used[l] += level
			}
			f.end = n.now + time.Duration(min(math.Round(max(f.left, 0)/level*1e9), float64(max(Horizon-n.now, 0))))
			return true
		})
	}
	slices.SortStableFunc(n.flows, func(a, b flow[T]) int { return int(max(-1, min(1, a.end-b.end))) })
}

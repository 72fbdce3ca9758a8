package platform

import (
	"math"
	"slices"
	"time"
)

// A reference is a network written from the definition. It uses floating
// point, and fills all links again from nothing whenever it is asked.
type reference struct {
	Platform
	now   time.Duration
	flows []*referenceFlow
}

type referenceLink struct {
	kind      string
	index     int
	bandwidth float64
}

type referenceFlow struct {
	id         int
	path       []referenceLink
	left, rate float64 // in bytes, and bytes a second
}

func (r *reference) start(source, dest, bytes, id int) (started bool) {
	from, to := source/max(r.RanksPerHost, 1), dest/max(r.RanksPerHost, 1)
	path := []referenceLink{{"memory", from, r.MemoryBandwidth}}
	if from != to {
		path = []referenceLink{{"out", from, r.Bandwidth}, {"in", to, r.Bandwidth}}
	}
	if n := r.HostsPerSwitch; n > 0 && from/n != to/n {
		path = append(path, referenceLink{"up", from / n, r.UplinkBandwidth}, referenceLink{"down", to / n, r.UplinkBandwidth})
	}
	path = slices.DeleteFunc(path, func(l referenceLink) bool { return l.bandwidth == 0 })
	if bytes == 0 || source == dest || len(path) == 0 {
		return false
	}
	r.flows = append(r.flows, &referenceFlow{id: id, path: path, left: float64(bytes)})
	return true
}

// fill sets the rates by water-filling.
func (r *reference) fill() {
	used := map[referenceLink]float64{}
	for rising := slices.Clone(r.flows); len(rising) > 0; {
		count := map[referenceLink]float64{}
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
		rising = slices.DeleteFunc(rising, func(f *referenceFlow) bool {
			if f.rate > level {
				return false
			}
			for _, l := range f.path {
				used[l] += level
			}
			return true
		})
	}
}

// nanosecondsLeft returns the flow's time to its end at its present rate.
func (f *referenceFlow) nanosecondsLeft() float64 { return max(f.left, 0) / f.rate * 1e9 }

func (r *reference) advance(now time.Duration) {
	for _, f := range r.flows {
		f.left -= f.rate * (now - r.now).Seconds()
	}
	r.now = now
}

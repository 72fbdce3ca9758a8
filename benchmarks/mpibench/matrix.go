package main

import (
	"cmp"
	"iter"
	"slices"
)

// slowFactor is how many times the usual time a link may take. One at half its speed takes a little under twice that.
const slowFactor = 1.5

// A link is one direction between two hosts.
type link struct{ From, To int }

// A matrix holds a time for each link, by sender and then by receiver.
type matrix struct {
	hosts int
	times []float64
	alone []bool // the link was timed while no other was
}

func (m matrix) index(l link) int  { return l.From*m.hosts + l.To }
func (m matrix) at(l link) float64 { return m.times[m.index(l)] }

// links yields all but those of the hosts that are left out.
func (m matrix) links(leftOut map[int]bool) iter.Seq[link] {
	return func(yield func(link) bool) {
		for i := range m.times {
			if l := (link{i / m.hosts, i % m.hosts}); l.From != l.To && !leftOut[l.From] && !leftOut[l.To] && !yield(l) {
				return
			}
		}
	}
}

func (m matrix) percentile(p int, leftOut map[int]bool) float64 {
	var sorted []float64
	for l := range m.links(leftOut) {
		sorted = append(sorted, m.at(l))
	}
	slices.Sort(sorted)
	return percentile(sorted, p)
}

// slowest returns the links that take too long for a usual time, the slowest first.
func (m matrix) slowest(usual float64, leftOut map[int]bool) (links []link) {
	for l := range m.links(leftOut) {
		if m.at(l) > slowFactor*usual {
			links = append(links, l)
		}
	}
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(m.at(b), m.at(a)) })
	return links
}

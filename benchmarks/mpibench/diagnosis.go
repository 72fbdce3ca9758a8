package main

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/mpigo/mpigo/benchmarks/internal/stats"
)

// slowFactor is how many times the usual time a link may take. One at half its speed takes a little under twice that.
const slowFactor = 1.5

// maxNamedLinks keeps the verdict short. CSV and JSON mark every slow link.
const maxNamedLinks = 20

// A matrix holds a time from each host to each other, by sender and then by receiver.
type matrix struct {
	hosts int
	times []float64
}

func (m matrix) at(from, to int) float64 { return m.times[from*m.hosts+to] }

// links yields the sender and the receiver of every link.
func (m matrix) links() iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for i := range m.times {
			if from, to := i/m.hosts, i%m.hosts; from != to && !yield(from, to) {
				return
			}
		}
	}
}

// usual returns the time of a healthy link, as the 10th percentile. The median would not do: one slow host of three has most links.
func (m matrix) usual() float64 {
	var sorted []float64
	for from, to := range m.links() {
		sorted = append(sorted, m.at(from, to))
	}
	slices.Sort(sorted)
	return percentile(sorted, 10)
}

// A diagnosis says which hosts and links of a matrix are slow.
type diagnosis struct {
	matrix
	usual     float64
	slowHosts []slowHost
	isSlow    []bool // by host
}

type slowHost struct {
	host               int
	sending, receiving bool
	time               float64 // the median of its slow links
}

// diagnose calls a host slow if more than half of the links from it, or to it, are slow, and at least two. It takes the
// host with the most such links first, and then leaves its links out, as they say nothing of the hosts at their other ends.
func diagnose(m matrix) *diagnosis {
	d := &diagnosis{matrix: m, usual: m.usual(), isSlow: make([]bool, m.hosts)}
	out, in := make([]int, m.hosts), make([]int, m.hosts)
	for from, to := range m.links() {
		if d.slow(from, to) {
			out[from]++
			in[to]++
		}
	}
	for others := m.hosts - 1; ; others-- {
		most := func(links int) bool { return links >= 2 && 2*links > others }
		worst := -1
		for host := range m.hosts {
			if !d.isSlow[host] && (most(out[host]) || most(in[host])) && (worst < 0 || out[host]+in[host] > out[worst]+in[worst]) {
				worst = host
			}
		}
		if worst < 0 {
			return d
		}
		d.isSlow[worst] = true
		var times []float64
		for other := range m.hosts {
			if !d.isSlow[other] && d.slow(worst, other) {
				times, in[other] = append(times, m.at(worst, other)), in[other]-1
			}
			if !d.isSlow[other] && d.slow(other, worst) {
				times, out[other] = append(times, m.at(other, worst)), out[other]-1
			}
		}
		d.slowHosts = append(d.slowHosts, slowHost{worst, most(out[worst]), most(in[worst]), stats.Median(times)})
	}
}

func (d *diagnosis) slow(from, to int) bool { return d.at(from, to) > slowFactor*d.usual }

// blame returns what makes a link slow, or nothing.
func (d *diagnosis) blame(from, to int, labels []string) string {
	switch {
	case !d.slow(from, to):
		return ""
	case d.isSlow[from]:
		return "host " + labels[from]
	case d.isSlow[to]:
		return "host " + labels[to]
	}
	return "link"
}

// sentences names the slow hosts, and then the slowest of the links that no host explains.
func (d *diagnosis) sentences(labels []string) (all []string) {
	taking := func(time float64) string {
		return fmt.Sprintf("%.2f us, or %.1f times the usual %.2f us", time, time/d.usual, d.usual)
	}
	for _, h := range d.slowHosts {
		how := "send and to receive"
		if !h.receiving {
			how = "send"
		} else if !h.sending {
			how = "receive"
		}
		all = append(all, fmt.Sprintf("host %s is slow to %s: %s", labels[h.host], how, taking(h.time)))
	}
	var links [][2]int
	for from, to := range d.links() {
		if d.slow(from, to) && !d.isSlow[from] && !d.isSlow[to] {
			links = append(links, [2]int{from, to})
		}
	}
	slices.SortStableFunc(links, func(a, b [2]int) int { return cmp.Compare(d.at(b[0], b[1]), d.at(a[0], a[1])) })
	for _, l := range links[:min(len(links), maxNamedLinks)] {
		all = append(all, fmt.Sprintf("the link from %s to %s is slow: %s", labels[l[0]], labels[l[1]], taking(d.at(l[0], l[1]))))
	}
	if more := len(links) - maxNamedLinks; more > 0 {
		all = append(all, fmt.Sprintf("%d more links are slow", more))
	}
	if all == nil {
		all = append(all, fmt.Sprintf("no link takes more than %v times the usual %.2f us", slowFactor, d.usual))
	}
	return all
}

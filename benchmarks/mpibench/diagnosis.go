package main

import (
	"fmt"

	"github.com/mpigo/mpigo/benchmarks/internal/stats"
)

// usualPercentile gives the time of a healthy link. The median would not do, as one slow host of three has most links.
const usualPercentile = 10

// maxNamed keeps the verdict short. CSV and JSON mark every slow link.
const maxNamed = 20

// A diagnosis says which hosts and links of a matrix are slow.
type diagnosis struct {
	matrix
	hostsUsual, linksUsual float64 // the usual times by which hosts and links are judged
	slowHosts              []slowHost
	isSlow                 map[int]bool // by host
}

type slowHost struct {
	host int
	how  string
	time float64 // the median of its slow links
}

func diagnose(m matrix) *diagnosis {
	d := &diagnosis{matrix: m, hostsUsual: m.percentile(usualPercentile, nil), isSlow: map[int]bool{}}
	for host := range m.hosts {
		d.judge(host)
	}
	// In a network of several levels, the links between switches are slower than the others, and none is at fault.
	d.linksUsual = d.hostsUsual
	if rest, slow := m.hosts-len(d.slowHosts), len(m.slowest(d.hostsUsual, d.isSlow)); slow > rest && 4*slow > rest*(rest-1) {
		d.linksUsual = m.percentile(75, d.isSlow)
	}
	return d
}

// judge calls a host slow if all links from it are, or all links to it. One fast link shows that the fault lies elsewhere.
func (d *diagnosis) judge(host int) {
	var out, in []float64
	for other := range d.hosts {
		if l := (link{host, other}); other != host && d.exceeds(l, d.hostsUsual) {
			out = append(out, d.at(l))
		}
		if l := (link{other, host}); other != host && d.exceeds(l, d.hostsUsual) {
			in = append(in, d.at(l))
		}
	}
	var h slowHost
	switch all := max(d.hosts-1, 2); { // one link cannot tell which of its ends is slow
	case len(out) == all && len(in) == all:
		h = slowHost{host, "send and to receive", stats.Median(append(out, in...))}
	case len(out) == all:
		h = slowHost{host, "send", stats.Median(out)}
	case len(in) == all:
		h = slowHost{host, "receive", stats.Median(in)}
	default:
		return
	}
	d.slowHosts, d.isSlow[host] = append(d.slowHosts, h), true
}

// exceeds reports whether a link takes too long even by itself.
func (d *diagnosis) exceeds(l link, usual float64) bool {
	return d.alone[d.index(l)] && d.at(l) > slowFactor*usual
}

// blame returns what makes a link slow, or nothing.
func (d *diagnosis) blame(l link, labels []string) string {
	for _, host := range []int{l.From, l.To} {
		if d.isSlow[host] && d.exceeds(l, d.hostsUsual) {
			return "host " + labels[host]
		}
	}
	if d.exceeds(l, d.linksUsual) {
		return "link"
	}
	return ""
}

// sentences names the slow hosts, and then the slowest of the links that no host explains.
func (d *diagnosis) sentences(labels []string) (all []string) {
	taking := func(time, usual float64) string {
		return fmt.Sprintf("%.2f us, or %.1f times the usual %.2f us", time, time/usual, usual)
	}
	for _, h := range d.slowHosts {
		all = append(all, fmt.Sprintf("host %s is slow to %s: %s", labels[h.host], h.how, taking(h.time, d.hostsUsual)))
	}
	unconfirmed := 0
	for _, l := range d.slowest(d.linksUsual, d.isSlow) {
		if d.alone[d.index(l)] {
			all = append(all, fmt.Sprintf("the link from %s to %s is slow: %s", labels[l.From], labels[l.To], taking(d.at(l), d.linksUsual)))
		} else {
			unconfirmed++
		}
	}
	if more := len(all) - maxNamed; more > 0 {
		all = append(all[:maxNamed], fmt.Sprintf("%d more hosts or links are slow", more))
	}
	if unconfirmed > 0 {
		all = append(all, fmt.Sprintf("%d links were slow beside other pairs, and were too many to time alone", unconfirmed))
	}
	if all == nil {
		all = append(all, fmt.Sprintf("no link takes more than %v times the usual %.2f us", slowFactor, d.linksUsual))
	}
	if d.linksUsual != d.hostsUsual {
		all = append(all, fmt.Sprintf("the fastest links take %.2f us, but over a quarter are slower, as in a network of several levels", d.hostsUsual))
	}
	return all
}

package hosts

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/mpigo/mpigo/internal/bootstrap"
)

// A Mapping is a way to deal ranks over hosts. It counts one core on a host
// that has a slot for each, so the caller puts in the number once it is known.
type Mapping struct {
	ByNode        bool // one rank to each host in turn, not each host's slots in turn
	PerHost       int  // replaces the slots of every host, unless it is 0
	Oversubscribe bool
}

// Slots returns the size of a job that uses every slot, or one above the largest job.
func (m Mapping) Slots(all []Host) (n int) {
	for _, h := range all {
		n = min(n+cmp.Or(m.PerHost, h.least()), bootstrap.MaxRanks+1)
	}
	return n
}

// Count returns how many of size ranks each host gets. Those that are left when
// all slots are full go in turn to the hosts that may take more.
func (m Mapping) Count(all []Host, size int) ([]int, error) {
	slots, spare := make([]int, len(all)), make([]int, len(all))
	for i, h := range all {
		slots[i] = cmp.Or(m.PerHost, h.least())
		most := cmp.Or(h.Max, bootstrap.MaxRanks)
		switch {
		case slots[i] > most:
			return nil, fmt.Errorf("%d ranks on each host are more than the max_slots of %s, %d", slots[i], h.Name, most)
		case m.Oversubscribe || !h.Stated && m.PerHost == 0:
			spare[i] = most - slots[i]
		case h.Stated && slots[i] > h.Slots:
			return nil, fmt.Errorf("%d ranks on each host are more than the slots of %s, %d; ask for fewer, or add --oversubscribe",
				slots[i], h.Name, h.Slots)
		}
	}
	counts, first := make([]int, len(all)), fill
	if m.ByNode {
		first = spread
	}
	left := spread(counts, spare, first(counts, slots, size))
	switch {
	case left == 0:
		return counts, nil
	case !slices.ContainsFunc(indices(counts), func(i int) bool { return counts[i] != all[i].Max }):
		return nil, fmt.Errorf("%d ranks are more than the hosts' max_slots, %d in all", size, size-left)
	case m.PerHost > 0:
		return nil, fmt.Errorf("%d ranks are more than the slots that -N or -ppn gives, %d in all; ask for fewer, or add --oversubscribe",
			size, size-left)
	}
	return nil, fmt.Errorf("%d ranks are more than the hosts' slots, %d in all; ask for fewer, or add --oversubscribe", size, size-left)
}

// fill adds ranks to counts, one host after another, and returns those for which there is no room.
func fill(counts, room []int, ranks int) (left int) {
	for host := range room {
		taken := min(room[host], ranks)
		counts[host] += taken
		ranks -= taken
	}
	return ranks
}

// spread is like fill, but as even as the room allows, which it uses up.
func spread(counts, room []int, ranks int) (left int) {
	for open := withRoom(indices(room), room); ranks > 0 && len(open) > 0; open = withRoom(open, room) {
		share := max(ranks/len(open), 1)
		for _, host := range open {
			taken := min(share, room[host], ranks)
			counts[host] += taken
			room[host] -= taken
			ranks -= taken
		}
	}
	return ranks
}

// Order yields, from rank 0 on, a host and how many consecutive ranks it gets, until each has its count.
func (m Mapping) Order(counts []int) iter.Seq2[int, int] {
	return func(yield func(host, ranks int) bool) {
		room := slices.Clone(counts)
		for open := withRoom(indices(room), room); len(open) > 0; open = withRoom(open, room) {
			for _, host := range open {
				ranks := room[host]
				if m.ByNode && len(open) > 1 {
					ranks = 1
				}
				room[host] -= ranks
				if !yield(host, ranks) {
					return
				}
			}
		}
	}
}

func indices(of []int) []int {
	all := make([]int, len(of))
	for i := range all {
		all[i] = i
	}
	return all
}

func withRoom(hosts, room []int) []int {
	return slices.DeleteFunc(hosts, func(host int) bool { return room[host] == 0 })
}

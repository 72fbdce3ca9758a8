package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A setup is a system with one choice of its launcher's flags, which depend on the way and the ranks.
type setup struct {
	system   *system
	way      way
	flags    string
	ranks    []int
	measured bool // false for a named tuning that failed, or one that an interrupted run did not reach
}

// newSetups returns those that the sessions use, in the order of the systems.
func newSetups(systems []*system, sessions []session, measured samples) (setups []setup) {
	var runners []runner
	for _, h := range slices.Concat(sessions...) {
		runners = append(append(runners, h.ours...), h.peers...)
	}
	slices.SortFunc(runners, func(a, b runner) int {
		return cmp.Or(slices.Index(systems, a.system)-slices.Index(systems, b.system), cmp.Compare(a.way, b.way), a.ranks-b.ranks)
	})
	ran := map[runner]bool{}
	for c := range measured.values {
		ran[c.runner] = true
	}
	for _, r := range slices.Compact(runners) {
		i := slices.IndexFunc(setups, func(s setup) bool { return s.system == r.system && s.way == r.way && s.flags == r.flagLine() })
		if i < 0 {
			i, setups = len(setups), append(setups, setup{system: r.system, way: r.way, flags: r.flagLine()})
		}
		setups[i].ranks = append(setups[i].ranks, r.ranks)
		setups[i].measured = setups[i].measured || ran[r]
	}
	return setups
}

// flagLine is the flags of r's launcher, as a shell takes them.
func (r runner) flagLine() string {
	flags, _ := r.system.flags(r.way, r.ranks)
	return shellLine(flags)
}

// versions returns that of each MPI in the setups.
func versions(setups []setup) (facts []fact) {
	for _, s := range setups {
		if s.system.name != byHandName {
			facts = append(facts, fact{s.system.name, s.system.version})
		}
	}
	return slices.Compact(facts)
}

func setupsTable(setups []setup) table {
	t := newTable("setting", "way", "ranks", "the launcher's flags")
	for _, s := range setups {
		var notes, ranks []string
		if s.system.tuning.oneSided {
			notes = append(notes, "one-sided")
		}
		if !s.measured {
			notes = append(notes, "gave no figures")
		}
		for _, n := range s.ranks {
			ranks = append(ranks, strconv.Itoa(n))
		}
		name := entry{Text: strings.TrimSpace(s.system.name + " " + s.system.tuning.name), Note: strings.Join(notes, ", ")}
		t.add(name, plain(s.way), plain(strings.Join(ranks, ", ")), plain(cmp.Or(s.flags, "none")))
	}
	return t
}

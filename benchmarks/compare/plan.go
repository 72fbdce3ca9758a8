package main

import (
	"fmt"
	"slices"
	"strconv"
)

// A runner is a system, connected in one way, on a number of ranks.
type runner struct {
	system *system
	way    way
	ranks  int
}

func (r runner) String() string {
	return fmt.Sprintf("%d ranks of %s, %s", r.ranks, r.system.name, r.way)
}

// command returns the line that launches a program on r.
func (r runner) command(program ...string) []string {
	flags, _ := r.system.flags(r.way, r.ranks)
	return slices.Concat([]string{r.system.launcher}, flags, []string{"-n", strconv.Itoa(r.ranks)}, program)
}

// A heat is a job at one size, and the runners whose times are compared. Ours are two if
// both goroutines and shm are held against the peers' shared memory, and otherwise one.
type heat struct {
	job
	size        int
	ours, peers []runner
}

// order returns the runs of a round. Each peer runs once, next to a run of each of ours:
// P O P P O P with one of ours, and A P B P A P B with two. Odd rounds go backwards.
func (h *heat) order(round int) (runs []runner) {
	for i, peer := range h.peers {
		switch {
		case len(h.ours) == 2:
			runs = append(runs, h.ours[i%2], peer)
		case i%2 == 0:
			runs = append(runs, peer, h.ours[0])
		default:
			runs = append(runs, peer)
		}
	}
	if len(h.peers) == 0 {
		runs = slices.Clone(h.ours)
	} else if len(h.ours) == 2 {
		runs = append(runs, h.ours[len(h.peers)%2])
	}
	if round%2 == 1 {
		slices.Reverse(runs)
	}
	return runs
}

// A session is the heats that share one launch of each runner.
type session []*heat

// rounds returns the rounds that fall to one of the launches. A session whose launch
// takes seconds skips every other one. If its runs are themselves launches, it also
// has only one round in each.
func (s session) rounds(launch, launches, total int) (rounds []int) {
	if s[0].ranks >= slowToLaunch || s[0].needsOwnLaunch() {
		if launch%2 == 1 {
			return nil
		}
		launch, launches = launch/2, (launches+1)/2
	}
	if s[0].needsOwnLaunch() {
		return []int{launch}
	}
	for round := launch * total / launches; round < (launch+1)*total/launches; round++ {
		rounds = append(rounds, round)
	}
	return rounds
}

// slowToLaunch is the number of ranks from which a peer's launch takes seconds, and -brief leaves the peers out.
const slowToLaunch = 16

func (s settings) plan(rows []row, systems []*system) []session {
	type sessionKey struct {
		ranks    int
		way      way
		alone    bool
		oneSided bool
	}
	type heatKey struct {
		job
		size int
		way  way
	}
	var sessions []session
	indexes, heats := map[sessionKey]int{}, map[heatKey]*heat{}
	for _, r := range rows {
		peersWay := systems[len(systems)-1].takes(r.way)
		if r.byHand {
			peersWay = r.way
		}
		h := heats[heatKey{r.job, r.size, peersWay}]
		if h == nil {
			h = &heat{job: r.job, size: r.size, peers: s.peersOf(r, systems[1:])}
			heats[heatKey{r.job, r.size, peersWay}] = h
			key := sessionKey{r.ranks, peersWay, r.needsOwnLaunch(), r.isOneSided()}
			if _, ok := indexes[key]; !ok {
				indexes[key], sessions = len(sessions), append(sessions, nil)
			}
			sessions[indexes[key]] = append(sessions[indexes[key]], h)
		}
		if ours := (runner{systems[0], r.way, r.ranks}); !slices.Contains(h.ours, ours) {
			h.ours = append(h.ours, ours)
		}
	}
	return sessions
}

func (s settings) peersOf(r row, systems []*system) (peers []runner) {
	if s.brief && r.ranks >= slowToLaunch && !r.byHand {
		return nil
	}
	for _, system := range systems {
		way := system.takes(r.way)
		if _, ok := system.flags(way, r.ranks); ok && system.isPeerIn(r.job) {
			peers = append(peers, runner{system, way, r.ranks})
		}
	}
	return peers
}

// The time for each run, which sets how long a round takes.
const (
	tableTime     = "8ms"
	sweepTime     = "4ms"  // at 1ms the peers are not yet warm at 64 KiB, which flatters us by a fifth
	manyRanksTime = "40ms" // for more than 2 ranks, which may have to wait for time slices
)

// oneWindowFrom is the size from which the sweep times a single window of a stream. Its 64
// messages take milliseconds, and -t would run five windows at the least.
const oneWindowFrom = 512 * kib

// arguments returns the command line of mpibench and its twin for a run of h on r.
func (s settings) arguments(h *heat, r runner) []string {
	args := []string{h.test, "-format", "csv", "-sizes", strconv.Itoa(h.size)}
	if r.system.name == byHandName {
		args = append(args, "-packed")
	}
	if h.posted > 0 {
		args = append(args, "-posted", strconv.Itoa(h.posted))
	}
	if h.test == "latency" && h.ranks > 2 {
		args = append(args, "-idle")
	}
	switch {
	case s.brief:
		return append(args, "-c", "-i", "2", "-x", "0")
	case s.duration > 0:
		return append(args, "-t", s.duration.String())
	case h.sweep && (h.test == "bw" || h.test == "bibw") && h.size >= oneWindowFrom:
		return append(args, "-i", "1", "-x", "0")
	case h.sweep:
		return append(args, "-t", sweepTime)
	case h.ranks > 2:
		return append(args, "-t", manyRanksTime)
	}
	return append(args, "-t", tableTime)
}

package hang

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/ranks"
)

// A dump is the wait state of one process, as it is sent to the coordinator or a Reporter.
type dump struct {
	Parked           []actors.Parked
	Outside          []outsideRank
	Members          map[pml.Context]members
	Returned, Failed []int
	Unreceived       []pml.Unreceived
	Cancelled        []pml.Unreceived
	Locks            []osc.HeldLock
	Others           map[string]int // as in stacks.Survey
}

// members is the wire form of a ranks.Set.
type members struct {
	Size int
	List []int32
}

func newDump(job actors.Inspector, f *snapshot) *dump {
	s := &dump{Parked: f.Parked, Outside: f.outside, Members: make(map[pml.Context]members), Returned: f.Returned, Locks: f.Locks, Others: f.others}
	slices.SortStableFunc(s.Parked, byRankAndLine)
	for id, set := range f.Members {
		s.Members[id] = members{set.Size(), set.Members()}
	}
	for _, failure := range job.Failures.Known().List() {
		s.Failed = append(s.Failed, failure.Rank)
	}
	s.Unreceived, s.Cancelled = append(job.Waiting(), job.Dropped().Some()...), job.Dropped().Cancelled()
	return s
}

// A report merges the dumps of a job's processes.
type report struct {
	dump
	parts  []*dump  // one for each process
	silent []string // the processes that have sent no dump
}

func (r *report) add(s *dump) {
	if r.Members == nil {
		r.Members, r.Others = make(map[pml.Context]members), make(map[string]int)
	}
	r.parts = append(r.parts, s)
	r.Parked, r.Unreceived = append(r.Parked, s.Parked...), append(r.Unreceived, s.Unreceived...)
	r.Returned, r.Failed = append(r.Returned, s.Returned...), append(r.Failed, s.Failed...)
	r.Outside, r.Cancelled = append(r.Outside, s.Outside...), append(r.Cancelled, s.Cancelled...)
	r.Locks = append(r.Locks, s.Locks...)
	maps.Copy(r.Members, s.Members)
	for place, count := range s.Others {
		r.Others[place] += count
	}
}

func byRankAndLine(a, b actors.Parked) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Site.Line, b.Site.Line))
}

func (r *report) normalize() {
	slices.SortStableFunc(r.Parked, byRankAndLine)
	slices.SortStableFunc(r.Unreceived, func(a, b pml.Unreceived) int {
		return cmp.Or(cmp.Compare(a.Dest, b.Dest), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Comm, b.Comm))
	})
	slices.SortFunc(r.Outside, func(a, b outsideRank) int { return cmp.Compare(a.Rank, b.Rank) })
	slices.Sort(r.Returned)
	slices.Sort(r.Failed)
	r.Failed = slices.Compact(r.Failed)
	r.Returned = slices.DeleteFunc(r.Returned, func(rank int) bool { return has(r.Failed, rank) })
	r.findHolders()
}

func has(sorted []int, rank int) bool {
	_, found := slices.BinarySearch(sorted, rank)
	return found
}

// states returns a line for each set of ranks that are in one state.
func (r *report) states() []string {
	lines := slices.Concat(limit(fold(r.Parked), maxStates, "other calls"), limit(foldOutside(r.Outside), maxStates/2, "other lines"))
	for _, set := range []struct {
		ranks []int
		state string
	}{{r.Returned, "returned"}, {r.Failed, "failed"}} {
		if len(set.ranks) > 0 {
			lines = append(lines, ranks.Describe(set.ranks)+": "+set.state)
		}
	}
	if _, world := r.Members[pml.World]; len(r.Members) > 1 || len(r.Members) == 1 && !world {
		lines = append(lines, numbering)
	}
	if slices.ContainsFunc(r.Parked, func(p actors.Parked) bool { return p.Call == collectives.FreeWin.String() }) {
		lines = append(lines, deferredFree)
	}
	return lines
}

// The most lines of each kind, so that any report fits on a screen.
const (
	maxStates = 16
	maxHints  = 4
)

func limit(lines []string, most int, what string) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most-1], fmt.Sprintf("and %d %s", len(lines)-most+1, what))
}

func section(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString("\n  " + line)
	}
	return text.String()
}

const (
	numbering    = "(all ranks are numbered as in the world)"
	deferredFree = "(a window's Free is a collective, so one that is deferred may be holding back its rank's error or panic)"
	sendsWait    = "A send waits for its receive above eager_limit, or once unexpected_limit is used up; Isend and Sendrecv avoid that."
	caveat       = "If a time.AfterFunc, or a goroutine that no rank started, was going to send, set the parameter deadlock to off, or to report."
)

// verdict returns the error with which to end an idle job, or nil if the job might go on. A
// quiescent job is ended without proof. The report must be normalized.
func (r *report) verdict(quiescent bool) *fault.Portable {
	if why := r.collectiveMismatch(); why != "" {
		return fault.Classify("deadlock: "+why+r.details(), fault.ErrDeadlock, fault.ErrMismatch)
	}
	if why := r.waitForEndedRank(); why != "" {
		return fault.Classify("deadlock: "+why+r.details(), fault.ErrDeadlock)
	}
	if quiescent {
		return fault.Classify(r.explain("deadlock: "+r.rootCause())+"\n"+caveat, fault.ErrDeadlock)
	}
	return nil
}

// suspect describes an idle job that might go on. The report must be normalized.
func (r *report) suspect() string { return r.explain("suspected deadlock: " + r.rootCause()) }

func (r *report) explain(headline string) string {
	if r.waitsToSend() {
		return headline + r.details() + "\n" + sendsWait
	}
	return headline + r.details()
}

// progress describes a job that may only be slow.
func (r *report) progress() string {
	r.normalize()
	return "what the ranks are doing:" + r.details()
}

func (r *report) details() string {
	var silent, others []string
	for _, name := range r.silent {
		silent = append(silent, name+": no answer")
	}
	for _, place := range slices.SortedFunc(maps.Keys(r.Others), func(a, b string) int {
		return cmp.Or(cmp.Compare(r.Others[b], r.Others[a]), cmp.Compare(a, b))
	}) {
		others = append(others, fmt.Sprintf("%d other %s in %s", r.Others[place], plural(r.Others[place], "goroutine"), place))
	}
	return section(r.states()) + section(limit(silent, maxHints, "other processes")) +
		section(limit(others, maxHints, "other places")) + section(limit(r.nearMatches(), maxHints, "other near matches")) +
		section(limit(r.cancelledSends(), maxHints, "other cancelled sends"))
}

// cancelledSends lists those that a receive is waiting for.
func (r *report) cancelledSends() (lines []string) {
	for _, u := range r.Cancelled {
		first, _ := slices.BinarySearchFunc(r.Parked, u.Dest, func(p actors.Parked, rank int) int { return cmp.Compare(p.Rank, rank) })
		accepts := func(w actors.Wait) bool { return isReceive(w) && differences(u.Dest, w, u) == 0 }
		for i := first; i < len(r.Parked) && r.Parked[i].Rank == u.Dest; i++ {
			if slices.ContainsFunc(r.Parked[i].Waits, accepts) {
				lines = append(lines, fmt.Sprintf("%v, but cancelled that by returning without a Wait", u))
				break
			}
		}
	}
	return lines
}

func plural(count int, noun string) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

func (r *report) waitsToSend() bool {
	return slices.ContainsFunc(r.Parked, func(p actors.Parked) bool {
		return p.Call == p.Waits[0].Call && p.Call != "Sendrecv" && p.Waits[0].Mode == pml.Send && !isCollective(p.Waits[0])
	})
}

func isCollective(w actors.Wait) bool { return w.Collective != pml.Collective{} }

func isGoroutine(w actors.Wait) bool { return w.Mode == pml.Go }

func isReceive(w actors.Wait) bool {
	return w.Mode > pml.Ssend && w.Mode < pml.Access && !isCollective(w)
}

// nearMatches lists the unreceived messages that differ from what a rank waits
// for in just one of destination, source, tag and communicator.
func (r *report) nearMatches() (lines []string) {
	if !slices.ContainsFunc(r.Parked, func(p actors.Parked) bool { return slices.ContainsFunc(p.Waits, isReceive) }) {
		return nil
	}
	byDest, bySource := make(map[int][]pml.Unreceived), make(map[int][]pml.Unreceived)
	for _, u := range r.Unreceived {
		if u.Comm.IsCollective() {
			continue
		}
		byDest[u.Dest] = append(byDest[u.Dest], u)
		if len(bySource[u.Source]) < maxHints {
			bySource[u.Source] = append(bySource[u.Source], u)
		}
	}
	seen := make(map[pml.Unreceived]bool)
	for _, p := range r.Parked {
		for _, w := range p.Waits {
			for _, u := range slices.Concat(byDest[p.Rank], bySource[w.Peer]) {
				if isReceive(w) && !seen[u] && differences(p.Rank, w, u) == 1 {
					seen[u], lines = true, append(lines, fmt.Sprintf("nearly a match for rank %d: %v", p.Rank, u))
				}
			}
		}
	}
	return lines
}

func differences(rank int, w actors.Wait, u pml.Unreceived) (count int) {
	for _, differs := range [...]bool{
		rank != u.Dest, w.Comm != u.Comm, w.Peer != pml.AnySource && w.Peer != u.Source, w.Tag != pml.AnyTag && w.Tag != u.Tag,
	} {
		if differs {
			count++
		}
	}
	return count
}

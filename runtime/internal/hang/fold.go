package hang

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/internal/stacks"
)

// maxVariants is how many lines one call at one site may take.
const maxVariants = 4

// fold returns a line for each set of ranks whose calls, which are in the order
// of the ranks, read alike.
func fold(parked []actors.Parked) (lines []string) {
	type place struct {
		call string
		site stacks.Site
	}
	parked = slices.DeleteFunc(slices.Clone(parked), func(p actors.Parked) bool { return p.Background })
	for _, calls := range groupBy(parked, func(p actors.Parked) place { return place{p.Call, p.Site} }) {
		variants, wording := groupBy(calls, withAbsolutePeers), withAbsolutePeers
		if len(variants) > 1 {
			if fewer := groupBy(calls, withRelativePeers); len(fewer) < len(variants) {
				variants, wording = fewer, withRelativePeers
			}
		}
		var rest []actors.Parked
		if len(variants) > maxVariants {
			slices.SortStableFunc(variants, func(a, b []actors.Parked) int { return cmp.Compare(len(b), len(a)) })
			variants, rest = variants[:maxVariants-1], slices.Concat(variants[maxVariants-1:]...)
		}
		for _, v := range variants {
			text := wording(v[0])
			if v[0].Rank == v[len(v)-1].Rank {
				text = withAbsolutePeers(v[0])
			}
			lines = append(lines, fmt.Sprintf("%s: %s, at %v", describeRanks(v), text, v[0].Site))
		}
		if rest != nil {
			lines = append(lines, describeRanks(rest)+": the same with other arguments")
		}
	}
	return lines
}

// foldOutside returns a line for each set of ranks, which are in order, that do the same.
func foldOutside(outside []outsideRank) (lines []string) {
	for _, alike := range groupBy(outside, func(o outsideRank) stacks.Activity { return stacks.Activity{State: o.State, Site: o.Site} }) {
		list := make([]int, len(alike))
		for i, o := range alike {
			list[i] = o.Rank
		}
		lines = append(lines, fmt.Sprintf("%s: %s, at %v", ranks.Describe(list), alike[0].State, alike[0].Site))
	}
	return lines
}

// groupBy keeps the order, both within the groups and of their first members.
func groupBy[T any, K comparable](all []T, key func(T) K) (groups [][]T) {
	index := make(map[K]int)
	for _, v := range all {
		k := key(v)
		i, known := index[k]
		if !known {
			i, index[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], v)
	}
	return groups
}

func describeRanks(calls []actors.Parked) string {
	list := make([]int, len(calls))
	for i, p := range calls {
		list[i] = p.Rank
	}
	slices.Sort(list)
	return ranks.Describe(slices.Compact(list))
}

func withAbsolutePeers(p actors.Parked) string {
	return describe(p, func(peer int) string { return "rank " + strconv.Itoa(peer) })
}

func withRelativePeers(p actors.Parked) string {
	return describe(p, func(peer int) string {
		switch distance := peer - p.Rank; {
		case distance == 0:
			return "itself"
		case distance == 1:
			return "the next rank"
		case distance == -1:
			return "the previous rank"
		case distance > 0:
			return fmt.Sprintf("the rank %d higher", distance)
		default:
			return fmt.Sprintf("the rank %d lower", -distance)
		}
	})
}

// maxListed is how many of a call's waits are listed.
const maxListed = 2

func describe(p actors.Parked, peer func(int) string) string {
	var waits []string
	more := p.More
	for _, w := range p.Waits {
		switch text := describeWait(w, peer); {
		case isCollective(w) && w.Call == p.Call:
			return text
		case isCollective(w) && w.Mode != pml.Task: // the call is taking the collective's steps itself
			return p.Call + " for " + text
		case len(waits) < maxListed:
			waits = append(waits, text)
		default:
			more++
		}
	}
	if more > 0 {
		waits = append(waits, fmt.Sprintf("%d more", more))
	}
	conjunction := " and "
	if p.Any {
		conjunction = " or "
	}
	text := strings.Join(waits, conjunction)
	if p.Call != p.Waits[0].Call {
		text = p.Call + " for " + text
	}
	return text
}

func describeWait(w actors.Wait, peer func(int) string) string {
	switch {
	case w.Collective.Sequence > 0:
		return fmt.Sprintf("%s, collective %d on %v", w.Call, w.Collective.Sequence, w.Comm)
	case w.Collective.Sequence < 0:
		return fmt.Sprintf("%s on %v", w.Call, w.Comm)
	case isGoroutine(w):
		return "a goroutine of Go"
	case w.Mode >= pml.Access:
		return describeOneSided(w, peer)
	case !isReceive(w):
		return fmt.Sprintf("%s of %d bytes to %s with tag %d on %v", w.Call, w.Bytes, peer(w.Peer), w.Tag, w.Comm)
	}
	source, tag := "any rank", "any tag"
	if w.Peer != pml.AnySource {
		source = peer(w.Peer)
	}
	if w.Tag != pml.AnyTag {
		tag = "tag " + strconv.Itoa(w.Tag)
	}
	return fmt.Sprintf("%s from %s with %s on %v", w.Call, source, tag, w.Comm)
}

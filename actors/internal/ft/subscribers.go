package ft

import (
	"maps"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
)

// subscribers says which ranks to tell of the next failures. All are told of the first, and a rank
// of its own. A subscription ends with the update that it brings, after which the rank makes another.
// One that is left from earlier only brings an update that was not needed.
type subscribers struct {
	mu     sync.Mutex
	told   int                  // for how many failures the ranks have been chosen
	toAll  map[int]bool         // ranks of this process
	toRank map[int]map[int]bool // the same, by the rank of the world that they depend on
}

// Subscribe asks that a rank be told when one of sources fails. It has learnt of the known failures.
func (t *Tracker) Subscribe(rank int, known *pml.Failures, sources []int) {
	t.subscribe(rank, known, func(s *subscribers) {
		for _, source := range sources {
			if s.toRank[source] == nil {
				s.toRank[source] = make(map[int]bool)
			}
			s.toRank[source][rank] = true
		}
	})
}

// SubscribeToAll is Subscribe for the next failure of any rank.
func (t *Tracker) SubscribeToAll(rank int, known *pml.Failures) {
	t.subscribe(rank, known, func(s *subscribers) { s.toAll[rank] = true })
}

// subscribe calls enter, or tells the rank at once if it has missed a failure.
func (t *Tracker) subscribe(rank int, known *pml.Failures, enter func(*subscribers)) {
	s := &t.subscribers
	s.mu.Lock()
	missed := known.Len() < s.told
	if !missed {
		enter(s)
	}
	s.mu.Unlock()
	if missed {
		t.tell(rank, Update{Failures: t.Known()})
	}
}

// tellSubscribers tells them of the failures since its last call.
func (t *Tracker) tellSubscribers() {
	u := Update{Failures: t.Known()}
	for _, rank := range t.subscribers.take(u.Failures, t.ranks) {
		t.tell(rank, u)
	}
}

// take ends the subscriptions that the new failures satisfy, and returns the ranks to tell, which
// may include failed ones of other processes.
func (s *subscribers) take(known *pml.Failures, everyone []int) []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	chosen, first := s.toAll, s.told == 0
	for _, f := range known.List()[s.told:] {
		chosen[f.Rank] = true
		maps.Copy(chosen, s.toRank[f.Rank])
		delete(s.toRank, f.Rank)
	}
	s.told, s.toAll = known.Len(), make(map[int]bool)
	if first {
		return everyone
	}
	return slices.Sorted(maps.Keys(chosen))
}

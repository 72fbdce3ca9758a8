package actors

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/simulation"
	"github.com/mpigo/mpigo/internal/stacks"
)

// Matches is the record of those of a simulated job.
type Matches struct {
	mu        sync.Mutex
	digest    uint64
	wildcards int
	latest    [maxWildcards]WildcardMatch // a ring
}

// maxWildcards is how many of the latest it keeps.
const maxWildcards = 40

// A WildcardMatch is that of a receive or a probe with AnySource or AnyTag. Its ranks are those of the world.
type WildcardMatch struct {
	Rank, Source, Tag int
	Comm              pml.Context
	Call              string
	Site              stacks.Site
}

func (m WildcardMatch) String() string {
	return fmt.Sprintf("rank %d: %s at %v matched rank %d with tag %d on %v", m.Rank, m.Call, m.Site, m.Source, m.Tag, m.Comm)
}

// Matched implements pml.Simulation.
func (m *Matches) Matched(rank int, r *pml.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	got, pattern := &r.Got, &r.Envelope
	m.digest = simulation.Digest(m.digest, uint64(rank), uint64(got.Context()), uint64(got.Source())<<32|uint64(uint32(got.Tag())))
	if got.Context().IsCollective() || pattern.Source() != pml.AnySource && pattern.Tag() != pml.AnyTag {
		return
	}
	purpose := r.Owner.Purpose()
	m.latest[m.wildcards%maxWildcards] = WildcardMatch{rank, purpose.Members.World(got.Source()), got.Tag(), purpose.Comm, purpose.Call, purpose.Site}
	m.wildcards++
}

// Digest returns that of all matches, in their order.
func (m *Matches) Digest() uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.digest
}

// Wildcards returns the latest matches of wildcards in their order, and how many came before them.
func (m *Matches) Wildcards() (latest []WildcardMatch, earlier int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.wildcards <= maxWildcards {
		return slices.Clone(m.latest[:m.wildcards]), 0
	}
	oldest := m.wildcards % maxWildcards
	return slices.Concat(m.latest[oldest:], m.latest[:oldest]), m.wildcards - maxWildcards
}

package progress

import (
	"context"
	"runtime/pprof"
	"strconv"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/stacks"
)

// A Goroutine runs a function of the user's for a rank, and completes a request with the result.
// It has a number, by which a profile shows what a rank that waits for that request depends on.
// A rank reuses its numbers, so that profiles have few distinct labels.
type Goroutine struct {
	rank    *Rank
	labels  context.Context // the rank's, and the number
	request *pml.Request    // nil while it is free
	next    *Goroutine      // in the free list
}

// goroutines are those of one rank.
type goroutines struct {
	all  []*Goroutine // number 1 comes first
	free *Goroutine
}

// NewGoroutine returns one for a prepared request. Run must follow.
func (r *Rank) NewGoroutine(req *pml.Request) *Goroutine {
	gs := &r.goroutines
	if gs.free == nil {
		number := strconv.Itoa(len(gs.all) + 1)
		gs.free = &Goroutine{rank: r, labels: pprof.WithLabels(r.labels, pprof.Labels(stacks.GoroutineLabel, number))}
		gs.all = append(gs.all, gs.free)
	}
	g := gs.free
	gs.free, g.request = g.next, req
	return g
}

// Run calls f, on a goroutine that the rank's Go has started for that. If f panics or calls
// runtime.Goexit, the result is what unwind makes of the recovered reason. The caller holds no token.
func (g *Goroutine) Run(f func() error, unwind func(reason any) error) {
	pprof.SetGoroutineLabels(g.labels)
	var err error
	returned := false
	defer func() {
		if !returned {
			err = unwind(recover())
		}
		g.end(err)
	}()
	err = f()
	returned = true
}

func (g *Goroutine) end(err error) {
	r := g.rank
	r.box.Lock()
	defer r.box.Unlock()
	g.request.Complete(err)
	g.request, g.next, r.goroutines.free = nil, r.goroutines.free, g
}

// appendAwaited appends the goroutines whose requests a call, or a channel from Done, waits for.
func (r *Rank) appendAwaited(list []stacks.Goroutine) []stacks.Goroutine {
	for i, g := range r.goroutines.all {
		if g.request != nil && g.request.IsObserved() {
			list = append(list, stacks.Goroutine{Rank: r.box.Matcher.Rank(), Number: i + 1})
		}
	}
	return list
}

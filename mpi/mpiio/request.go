package mpiio

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/mpigo/mpigo/internal/bridge"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/mpi"
)

// A request is one rank's arguments of a collective call. It refers to the user's memory.
type request struct {
	terms
	rank  int
	view  bridge.Selection
	start []int
	fills bool  // the call writes to the view
	err   error // what is wrong with the arguments
}

// terms are the arguments that all ranks must give alike. Those that a call lacks are zero.
type terms struct {
	Name     string
	Flag     int
	Type     datatype.Signature
	TypeName string
	Offset   int64
	Global   []int
}

// compare says how the terms of two ranks differ, or returns nil.
func (t *terms) compare(rank int, u *terms, other int) error {
	differ := func(what string, mine, theirs any) error {
		return errorf(mpi.ErrMismatch, "%s is %v on rank %d and %v on rank %d", what, mine, rank, theirs, other)
	}
	switch {
	case t.Name != u.Name:
		return fmt.Errorf("%w, and all ranks must share one file", differ("the name", t.Name, u.Name))
	case t.Flag != u.Flag:
		return differ("flag", t.Flag, u.Flag)
	case t.Type != u.Type:
		return differ("the element type", t.TypeName, u.TypeName)
	case t.Offset != u.Offset:
		return differ("offset", t.Offset, u.Offset)
	case !slices.Equal(t.Global, u.Global):
		return differ("global", t.Global, u.Global)
	}
	return nil
}

// An application is the requests of one process, as its leader tells the others of them.
type application struct {
	Terms   terms
	Boxes   []int // for each block that is not empty: its rank, its start and its extents
	Failure *failure
}

// An admission is what all leaders learn from all applications.
type admission struct {
	Boxes   [][]int
	Failure *failure
}

// admit fails on all leaders if any rank's request is unsound or differs from another's. Otherwise
// it sets the terms and the boxes.
func (l *leader) admit() error {
	var own application
	if err := l.Use(func() { own = l.apply() }); err != nil {
		return err
	}
	a, err := comm.Decide(l.Leader, own, func(all []application) (a admission) {
		for process := range all {
			next := &all[process]
			if a.Failure = cmp.Or(next.Failure, failureOf(all[0].Terms.compare(0, &next.Terms, l.RankOf(process)))); a.Failure != nil {
				break
			}
			a.Boxes = append(a.Boxes, next.Boxes)
		}
		return a
	})
	l.terms, l.boxes = own.Terms, a.Boxes
	return cmp.Or(err, a.Failure.orNil())
}

// requestOf returns that of a rank in the leader's process.
func (l *leader) requestOf(rank int) *request {
	return &l.requests[sort.Search(len(l.requests), func(i int) bool { return l.requests[i].rank >= rank })]
}

func (l *leader) apply() (a application) {
	first := &l.requests[0]
	a.Terms = first.terms
	a.Terms.Global = slices.Clone(first.Global)
	for i := range l.requests {
		r := &l.requests[i]
		if r.err != nil {
			return application{Failure: failureOf(fmt.Errorf("rank %d: %w", r.rank, r.err))}
		}
		if err := first.compare(first.rank, &r.terms, r.rank); err != nil {
			return application{Failure: failureOf(err)}
		}
		if r.view.Len > 0 {
			a.Boxes = append(append(append(a.Boxes, r.rank), r.start...), r.view.Dims...)
		}
	}
	return a
}

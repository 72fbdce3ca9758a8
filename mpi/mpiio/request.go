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
	commonArgs
	rank  int
	view  bridge.Selection
	start []int
	fills bool  // the call writes to the view
	err   error // what is wrong with the arguments
}

// commonArgs are the arguments that all ranks must give alike. Those that a call lacks are zero.
type commonArgs struct {
	Name     string
	Flag     int
	Type     datatype.Signature
	TypeName string
	Offset   int64
	Global   []int
}

// compare says how those of two ranks differ, or returns nil.
func (t *commonArgs) compare(rank int, u *commonArgs, other int) error {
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

// A processRequest is the requests of one process, as its leader tells the others of them.
type processRequest struct {
	Args    commonArgs
	Boxes   []int // for each block that is not empty: its rank, its start and its extents
	Failure *failure
}

// A validation is what all leaders learn from the requests of all processes.
type validation struct {
	Boxes   [][]int
	Failure *failure
}

// validate fails on all leaders if any rank's request is unsound or differs from another's. Otherwise
// it sets the common arguments and the boxes.
func (l *leader) validate() error {
	var own processRequest
	if err := l.Use(func() { own = l.mergeRequests() }); err != nil {
		return err
	}
	a, err := comm.Decide(l.Leader, own, func(all []processRequest) (a validation) {
		for process := range all {
			next := &all[process]
			if a.Failure = cmp.Or(next.Failure, failureOf(all[0].Args.compare(0, &next.Args, l.RankOf(process)))); a.Failure != nil {
				break
			}
			a.Boxes = append(a.Boxes, next.Boxes)
		}
		return a
	})
	l.args, l.boxes = own.Args, a.Boxes
	return cmp.Or(err, a.Failure.orNil())
}

// requestOf returns that of a rank in the leader's process.
func (l *leader) requestOf(rank int) *request {
	return &l.requests[sort.Search(len(l.requests), func(i int) bool { return l.requests[i].rank >= rank })]
}

// mergeRequests checks those of the leader's process against each other.
func (l *leader) mergeRequests() (a processRequest) {
	first := &l.requests[0]
	a.Args = first.commonArgs
	a.Args.Global = slices.Clone(first.Global)
	for i := range l.requests {
		r := &l.requests[i]
		if r.err != nil {
			return processRequest{Failure: failureOf(fmt.Errorf("rank %d: %w", r.rank, r.err))}
		}
		if err := first.compare(first.rank, &r.commonArgs, r.rank); err != nil {
			return processRequest{Failure: failureOf(err)}
		}
		if r.view.Len > 0 {
			a.Boxes = append(append(append(a.Boxes, r.rank), r.start...), r.view.Dims...)
		}
	}
	return a
}

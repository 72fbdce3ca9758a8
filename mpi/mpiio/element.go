package mpiio

import (
	"sync"

	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/mpi"
)

// An element is what files need to know about a Go type.
type element struct {
	*datatype.Type
	err     error // why it cannot be stored
	padding datatype.Padding
}

var elements sync.Map // by *datatype.Type

func elementOf[T any]() *element {
	t := datatype.For[T]()
	if known, found := elements.Load(t); found {
		return known.(*element)
	}
	e := &element{Type: t}
	if t.Form == datatype.Raw {
		e.padding = t.Padding()
	} else {
		e.err = errorf(mpi.ErrType, "%s, so its memory cannot be stored", t.HoldsPointers())
	}
	elements.Store(t, e)
	return e
}

// clearPadding takes whole elements. Their padding may hold anything that the program's memory once did.
func (e *element) clearPadding(data []byte) {
	for ; len(data) > 0 && len(e.padding) > 0; data = data[e.Size:] {
		e.padding.Clear(data)
	}
}

// commonArgs returns those of a call on such elements.
func (e *element) commonArgs(offset int64, global []int) commonArgs {
	return commonArgs{Type: e.Plain, TypeName: e.String(), Offset: offset, Global: global}
}

package mpiio

import (
	"reflect"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/mpi"
)

// An element is what files need to know about a Go type.
type element struct {
	*datatype.Type
	err     error  // why it cannot be stored
	padding []span // the bytes that belong to no named field
}

type span struct{ from, to int }

var elements sync.Map // by *datatype.Type

func elementOf[T any]() *element {
	t := datatype.For[T]()
	if known, found := elements.Load(t); found {
		return known.(*element)
	}
	e := &element{Type: t}
	switch culprit := t.Culprit(); {
	case t.Form == datatype.Raw:
		e.padding = paddingOf(t.Type)
	case culprit != "":
		e.err = errorf(mpi.ErrType, "%v holds pointers (%s), so its memory cannot be stored", t.Type, culprit)
	default:
		e.err = errorf(mpi.ErrType, "%v holds pointers, so its memory cannot be stored", t.Type)
	}
	elements.Store(t, e)
	return e
}

func paddingOf(t reflect.Type) (padding []span) {
	add := func(inner []span, offset int) {
		for _, s := range inner {
			padding = append(padding, span{offset + s.from, offset + s.to})
		}
	}
	switch t.Kind() {
	case reflect.Array:
		inner := paddingOf(t.Elem())
		for i := 0; i < t.Len() && len(inner) > 0; i++ {
			add(inner, i*int(t.Elem().Size()))
		}
	case reflect.Struct:
		end := 0
		for field := range t.Fields() {
			if offset := int(field.Offset); field.Name != "_" {
				padding = append(padding, span{end, offset})
				add(paddingOf(field.Type), offset)
				end = offset + int(field.Type.Size())
			}
		}
		padding = append(padding, span{end, int(t.Size())})
	default:
	}
	return slices.DeleteFunc(padding, func(s span) bool { return s.from == s.to })
}

// clearPadding takes whole elements. Their padding may hold anything that the program's memory once did.
func (e *element) clearPadding(data []byte) {
	for ; len(data) > 0 && len(e.padding) > 0; data = data[e.Size:] {
		for _, s := range e.padding {
			clear(data[s.from:s.to])
		}
	}
}

// terms returns those of a call on such elements.
func (e *element) terms(offset int64, global []int) terms {
	return terms{Type: e.Plain, TypeName: e.String(), Offset: offset, Global: global}
}

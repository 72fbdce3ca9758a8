package datatype

import (
	"reflect"
	"slices"
)

// Padding is the bytes of an element that belong to no named field. A blank field is padding, as Go
// neither compares nor always copies it.
type Padding []span

type span struct{ from, to int }

// Padding returns that of a Raw type.
func (t *Type) Padding() Padding { return paddingOf(t.Go) }

func paddingOf(t reflect.Type) (padding Padding) {
	add := func(inner Padding, offset int) {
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

// Clear zeroes the padding of one element.
func (p Padding) Clear(element []byte) {
	for _, s := range p {
		clear(element[s.from:s.to])
	}
}

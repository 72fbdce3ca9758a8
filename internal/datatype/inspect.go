package datatype

import (
	"fmt"
	"reflect"
)

// A trail holds the references that lead to the value being inspected.
type trail map[reference]bool

type reference struct {
	address uintptr
	length  int
	of      reflect.Type
}

// maxDepth bounds the chains of references, which gob follows by recursion.
const maxDepth = 100_000

// inspect finds what gob would drop or die on in one value: a cycle, or an
// interface that holds a type that cannot be sent.
func (tr trail) inspect(v reflect.Value) error {
	t := of(v.Type())
	if t.unsendable != nil || !t.indirect {
		return t.unsendable
	}
	if kind := v.Kind(); kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice {
		ref := reference{v.Pointer(), 0, v.Type()}
		if kind == reflect.Slice {
			ref.length = v.Len()
		}
		switch {
		case v.IsNil():
			return nil
		case tr[ref]:
			return fmt.Errorf("it has a cycle through a %v", v.Type())
		case len(tr) == maxDepth:
			return fmt.Errorf("it is nested more than %d deep", maxDepth)
		}
		tr[ref] = true
		defer delete(tr, ref)
	}
	return tr.inspectParts(v)
}

func (tr trail) inspectParts(v reflect.Value) (err error) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			err = tr.inspect(v.Elem())
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && err == nil; i++ {
			if v.Type().Field(i).IsExported() {
				err = tr.inspect(v.Field(i))
			}
		}
	case reflect.Map:
		for entry := v.MapRange(); err == nil && entry.Next(); {
			if err = tr.inspect(entry.Key()); err == nil {
				err = tr.inspect(entry.Value())
			}
		}
	default:
		for i := 0; i < v.Len() && err == nil; i++ {
			err = tr.inspect(v.Index(i))
		}
	}
	return err
}

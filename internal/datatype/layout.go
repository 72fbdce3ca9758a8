package datatype

import (
	"fmt"
	"io"
	"reflect"
	"strings"
)

func pointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return pointerFree(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !pointerFree(field.Type) {
				return false
			}
		}
		return true
	default:
		return t.Kind() <= reflect.Complex128
	}
}

// HoldsPointers says so of a type that is not Raw. Of a struct it names a field, as in "(field Meta.Name is a string)".
func (t *Type) HoldsPointers() string {
	var path []string
	part := t.Go
	for part.Kind() == reflect.Array || part.Kind() == reflect.Struct && !pointerFree(part) {
		if part.Kind() == reflect.Array {
			part = part.Elem()
			continue
		}
		for field := range part.Fields() {
			if !pointerFree(field.Type) {
				path, part = append(path, field.Name), field.Type
				break
			}
		}
	}
	if path == nil {
		return fmt.Sprintf("%v holds pointers", t.Go)
	}
	return fmt.Sprintf("%v holds pointers (field %s is a %v)", t.Go, strings.Join(path, "."), part)
}

// number names a kind of number by class and size, so that int is int64.
func number(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind >= reflect.Int && kind <= reflect.Int64:
		return fmt.Sprint("int", t.Bits())
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		return fmt.Sprint("uint", t.Bits())
	default:
		return kind.String()
	}
}

// A run is adjacent numbers of one kind.
type run struct {
	number     string
	start, end uintptr
}

// writeLayout writes the size of a pointer-free type and the runs of numbers in
// it, which do not show how they were grouped into structs and arrays.
func writeLayout(w io.Writer, t reflect.Type) {
	var last run
	walkRuns(t, 0, func(r run) {
		if r.number == last.number && r.start == last.end {
			last.end = r.end
			return
		}
		_, _ = fmt.Fprint(w, last)
		last = r
	})
	_, _ = fmt.Fprint(w, last, t.Size())
}

func walkRuns(t reflect.Type, offset uintptr, visit func(run)) {
	switch {
	case t.Size() == 0:
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			walkRuns(field.Type, offset+field.Offset, visit)
		}
	case t.Kind() != reflect.Array:
		visit(run{number(t), offset, offset + t.Size()})
	case t.Elem().Kind() <= reflect.Complex128:
		visit(run{number(t.Elem()), offset, offset + t.Size()})
	default:
		var element []run
		walkRuns(t.Elem(), 0, func(r run) { element = append(element, r) })
		for base := offset; base < offset+t.Size(); base += t.Elem().Size() {
			for _, r := range element {
				visit(run{r.number, base + r.start, base + r.end})
			}
		}
	}
}

// writeNames writes what the layout of a raw value leaves out.
func writeNames(w io.Writer, t reflect.Type) {
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		_, _ = fmt.Fprint(w, t.Kind(), " ")
		writeNames(w, t.Elem())
	case reflect.Struct:
		_, _ = fmt.Fprint(w, "{")
		for field := range t.Fields() {
			_, _ = fmt.Fprint(w, field.Name, " ")
			writeNames(w, field.Type)
		}
		_, _ = fmt.Fprint(w, "}")
	default:
	}
}

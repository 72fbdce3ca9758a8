package codec

import (
	"fmt"
	"io"
	"reflect"
	"slices"
)

// writeShape spells out the field names and kinds of a type, or says why it is
// refused. The path holds the types that lead to it.
func writeShape(w io.Writer, p *plan, path []*plan) error {
	if depth := slices.Index(path, p); depth >= 0 {
		_, _ = fmt.Fprint(w, "^", len(path)-depth, " ")
		return nil
	}
	_, _ = fmt.Fprint(w, p.label(), " ")
	path = append(path, p)
	for _, f := range p.fields {
		_, _ = fmt.Fprint(w, f.name, ":")
		if err := writeShape(w, f.plan, path); err != nil {
			return fmt.Errorf("field %s: %w", f.name, err)
		}
	}
	for _, part := range []*plan{p.key, p.elem} {
		if part == nil {
			continue
		}
		if err := writeShape(w, part, path); err != nil {
			return err
		}
	}
	_, _ = fmt.Fprint(w, "}")
	return p.err
}

// label is the shape of a type without its parts. Integers go by size, so that int is int64.
func (p *plan) label() string {
	switch {
	case p.kind == kindMarshalled || p.kind == kindTime:
		return p.typ.String()
	case p.kind == kindLocation:
		return "*time.Location"
	case p.kind == kindInt:
		return fmt.Sprint("int", 8*p.size)
	case p.kind == kindUint:
		return fmt.Sprint("uint", 8*p.size)
	case p.typ.Kind() == reflect.Array:
		return fmt.Sprint("array", p.typ.Len())
	default:
		return p.typ.Kind().String()
	}
}

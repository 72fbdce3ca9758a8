package codec

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"reflect"
	"slices"
)

// whyUnsupported says why no value of a type can be encoded, or returns nil.
func whyUnsupported(p *plan, seen map[*plan]bool) error {
	if seen[p] {
		return nil
	}
	seen[p] = true
	for i, part := range p.parts() {
		switch err := whyUnsupported(part, seen); {
		case err == nil:
		case i < len(p.fields):
			return fmt.Errorf("field %s: %w", p.fields[i].name, err)
		default:
			return err
		}
	}
	return p.err
}

// shapeOf digests the field names and kinds of a type. It must not depend on
// which parts are one type, as another process may have two in their place; nor
// can it follow every path, as types that refer to each other have too many.
//
// So each round mixes into the digest of every type those of its parts. Once a
// round tells no more types apart, the different digests describe them all.
func shapeOf(root *plan) uint64 {
	plans, digests := []*plan{root}, map[*plan]uint64{root: root.ownDigest()}
	for i := 0; i < len(plans); i++ {
		for _, part := range plans[i].parts() {
			if _, found := digests[part]; !found {
				plans, digests[part] = append(plans, part), part.ownDigest()
			}
		}
	}
	next := make([]uint64, len(plans))
	for toldApart := 0; ; {
		for i, p := range plans {
			words := []uint64{digests[p]}
			for _, part := range p.parts() {
				words = append(words, digests[part])
			}
			next[i] = mix(words)
		}
		for i, p := range plans {
			digests[p] = next[i]
		}
		slices.Sort(next)
		different := slices.Compact(next)
		if len(different) <= toldApart {
			return mix(append(different, digests[root]))
		}
		toldApart = len(different)
	}
}

func mix(words []uint64) uint64 {
	digest := fnv.New64a()
	_ = binary.Write(digest, binary.LittleEndian, words)
	return digest.Sum64()
}

// ownDigest covers the label of a type and the names of its fields.
func (p *plan) ownDigest() uint64 {
	digest := fnv.New64a()
	_, _ = fmt.Fprint(digest, p.label())
	for _, f := range p.fields {
		_, _ = fmt.Fprint(digest, " ", f.name)
	}
	return digest.Sum64()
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

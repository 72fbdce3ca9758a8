package codec

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/mpigo/mpigo/internal/lazymap"
)

// A span is the memory that a pointer or slice leads to: n adjacent values.
type span struct {
	*plan
	at unsafe.Pointer
	n  int
}

// spanOf counts arrays by their elements, so that an array and a slice of it agree.
func spanOf(p *plan, at unsafe.Pointer, n int) span { return span{p.base, at, n * p.count} }

func (s span) start() uintptr { return uintptr(s.at) }
func (s span) end() uintptr   { return uintptr(s.at) + uintptr(s.n*s.size) }

// A block is the union of spans that overlap. A message holds it once, and
// refers to places in it.
type block struct {
	span
	id int // or -1, until the message has defined it
}

// scan finds the blocks of the value at an address. It comes before any writing,
// because a pointer may be met before the slice or struct that it points into.
//
// A first walk marks the memory that it meets more than once. Most values have
// none. Otherwise a second walk lists the spans that touch such memory.
func (e *encoder) scan(at unsafe.Pointer) {
	e.walk(at)
	if len(e.repeated.pages) == 0 {
		return
	}
	e.shares = true
	clear(e.scanned)
	e.walk(at)
	e.mergeSpans()
}

func (e *encoder) walk(at unsafe.Pointer) {
	e.scanValues(e.root, at, 1)
	for len(e.pending) > 0 {
		t := pop(&e.pending)
		if t.isMap {
			e.entries(t, e.scanValues)
		} else {
			e.scanValues(t.plan, t.at, t.n)
		}
	}
}

func (e *encoder) scanValues(p *plan, first unsafe.Pointer, n int) {
	if !p.hasReferences {
		return
	}
	p, n = p.base, n*p.count
	for i := range n {
		switch at := p.element(first, i); p.kind {
		case kindStruct:
			for j := range p.fields {
				if f := &p.fields[j]; f.hasReferences {
					e.scanValues(f.plan, unsafe.Add(at, f.offset), 1)
				}
			}
		case kindPointer:
			e.scanSpan(spanOf(p.elem, *(*unsafe.Pointer)(at), 1))
		case kindSlice:
			s := (*sliceHeader)(at)
			e.scanSpan(spanOf(p.elem, s.data, s.len))
		case kindMap:
			e.scanMap(p, at)
		default:
			e.scanInterface(p, at)
		}
	}
}

// scanSpan leaves out spans of no size, whose addresses mean nothing.
func (e *encoder) scanSpan(s span) {
	if s.at == nil || s.n == 0 || s.size == 0 {
		return
	}
	if e.visit(target{span: s}, s.end()) {
		push(&e.spans, s)
	}
}

// visitObject is visit for a map or a box, which can overlap only itself.
func (e *encoder) visitObject(t target) { e.visit(t, t.start()+1) }

// visit queues the scan of a target whose memory runs up to end, and reports whether the second walk
// must list it. The first walk may scan a value twice, and so mark too much; the second scans it
// once.
func (e *encoder) visit(t target, end uintptr) bool {
	var repeated bool
	switch {
	case e.shares:
		repeated = e.repeated.hasAny(t.start(), end)
	case e.covered.add(t.start(), end):
		repeated = true
		e.repeated.add(t.start(), end)
	}
	switch {
	case !t.hasReferences():
	case repeated:
		e.scanRest(t, end)
	default:
		push(&e.pending, t)
	}
	return repeated && e.shares
}

// scanRest scans or queues the values of a target that no other target of its type has covered, so
// that overlapping slices cost only as much as their union. A value counts as covered if its first
// byte is.
func (e *encoder) scanRest(t target, end uintptr) {
	scanned := e.scanned[t.plan]
	if scanned == nil {
		scanned = new(coverage)
		lazymap.Put(&e.scanned, t.plan, scanned)
	}
	valuesBefore := func(address uintptr) int { return (int(address-t.start()) + t.size - 1) / t.size }
	for from, to := range scanned.gaps(t.start(), end) {
		if first, last := valuesBefore(from), valuesBefore(to); first < last {
			push(&e.pending, target{span{t.plan, t.element(t.at, first), last - first}, t.isMap})
		}
	}
	scanned.add(t.start(), end)
}

// mergeSpans gives a block to every span that overlaps another.
func (e *encoder) mergeSpans() {
	// A span comes before those inside it, and a struct before its first field.
	slices.SortFunc(e.spans, func(a, b span) int {
		if a.at != b.at {
			return cmp.Compare(a.start(), b.start())
		}
		return cmp.Or(cmp.Compare(b.height, a.height), cmp.Compare(b.n, a.n))
	})
	// Several blocks are open at one address if a span has no place in the one
	// around it, as when it is inside a type with a marshaller.
	var open []*block
	for i, s := range e.spans {
		open = slices.DeleteFunc(open, func(b *block) bool { return b.end() <= s.start() })
		j := slices.IndexFunc(open, func(b *block) bool { return b.absorb(s) })
		if j >= 0 {
			lazymap.Put(&e.blocks, s, open[j])
		} else if i+1 < len(e.spans) && e.spans[i+1].start() < s.end() {
			open = append(open, &block{s, -1})
			lazymap.Put(&e.blocks, s, open[len(open)-1])
		}
	}
}

// absorb makes s, which starts inside b, a part of it, or reports that it cannot.
func (b *block) absorb(s span) bool {
	if offset := int(s.start() - b.start()); s.plan == b.plan && offset%b.size == 0 {
		b.n = max(b.n, offset/b.size+s.n)
		return true
	}
	return b.locate(s, func(int) {})
}

package codec

import (
	"math"
	"slices"
	"unsafe"
)

// A pointer is a tag. A slice is 0 for nil or else 1 more than its length, and
// then a tag unless it is empty.
//
// A place says where in a block the reference leads, whatever the order of
// fields in memory. It is the index of an element; then, for each struct that is
// entered, 1 more than the index of a field and the index of an element in that
// field; and then 0.
const (
	tagNil         = iota
	tagUnshared    // the target follows
	tagBlock       // a new block of the target's type: its length, a place, its values
	tagRoutedBlock // a new block of another type: a route to that type, then as tagBlock
	tagOldBlock    // plus the number of a block; a place follows
)

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// noElements is what an empty slice points to.
var noElements [0]uint64

func (e *encoder) pointer(p *plan, to unsafe.Pointer) {
	if to == nil {
		e.int(tagNil)
		return
	}
	e.reference(spanOf(p.elem, to, 1))
}

func (d *decoder) pointer(p *plan) unsafe.Pointer {
	tag := d.int()
	if tag == tagNil {
		return nil
	}
	return d.reference(tag, p.elem, 1)
}

func (e *encoder) slice(p *plan, s *sliceHeader) {
	if s.data == nil {
		e.int(0)
		return
	}
	e.int(1 + s.len)
	if s.len > 0 {
		e.reference(spanOf(p.elem, s.data, s.len))
	}
}

// slice leaves no spare capacity, so that an append cannot reach another slice.
func (d *decoder) slice(p *plan) sliceHeader {
	switch n := d.int() - 1; n {
	case -1:
		return sliceHeader{}
	case 0:
		return sliceHeader{data: unsafe.Pointer(&noElements)}
	default:
		return sliceHeader{d.reference(d.int(), p.elem, n), n, n}
	}
}

func (e *encoder) reference(s span) {
	b := e.blocks[s]
	switch {
	case b == nil:
		e.int(tagUnshared)
		e.follow(target{span: s})
		return
	case b.id >= 0:
		e.int(tagOldBlock + b.id)
		b.locate(s, e.int)
		return
	case b.plan == s.plan:
		e.int(tagBlock)
	default:
		e.int(tagRoutedBlock)
		e.route(b.plan)
	}
	b.id = e.blockCount
	e.blockCount++
	e.int(b.n)
	b.locate(s, e.int)
	e.follow(target{span: b.span})
}

// reference returns the address of n values of type p.
func (d *decoder) reference(tag int, p *plan, n int) unsafe.Pointer {
	valid(tag != tagNil && tag-tagOldBlock < len(d.blocks))
	if tag == tagUnshared {
		s := d.newSpan(p, n)
		d.follow(target{span: s})
		return s.at
	}
	valid(n <= math.MaxInt/p.count)
	p, n = p.base, n*p.count
	if tag >= tagOldBlock {
		return d.spanAs(d.place(d.blocks[tag-tagOldBlock], n), p)
	}
	blockPlan := p
	if tag == tagRoutedBlock {
		blockPlan = d.route()
	}
	length := d.int()
	valid(length > 0)
	b := d.newSpan(blockPlan, length)
	d.blocks = append(d.blocks, b)
	s := d.place(b, n)
	d.follow(target{span: b})
	return d.spanAs(s, p)
}

// locate passes the place of s to emit, and reports whether s has one in b.
func (b *block) locate(s span, emit func(int)) bool {
	p, n, offset := b.plan, b.n, int(s.start()-b.start())
	for {
		index := offset / p.size
		offset %= p.size
		emit(index)
		if offset == 0 && interchangeable(p, s.plan) {
			emit(0)
			return index+s.n <= n
		}
		i := slices.IndexFunc(p.fields, func(f field) bool { return f.offset <= offset && offset < f.offset+f.size })
		if i < 0 {
			return false
		}
		emit(1 + i)
		f := p.fields[i]
		p, n, offset = f.base, f.count, offset-f.offset
	}
}

// place reads a place in a block, and returns the n values that start there.
func (d *decoder) place(s span, n int) span {
	for {
		index := d.index(s.n)
		at := s.element(s.at, index)
		i := d.index(1+len(s.fields)) - 1
		if i < 0 {
			valid(n <= s.n-index)
			return span{s.plan, at, n}
		}
		f := s.fields[i]
		s = spanOf(f.plan, unsafe.Add(at, f.offset), 1)
	}
}

package codec

import (
	"iter"
	"math/bits"

	"github.com/mpigo/mpigo/internal/lazymap"
)

const pageSize = 4096

// A coverage is a set of addresses, with a bit for each byte. Values that were
// allocated together mostly lie in one page, which makes it several times faster
// than a map of pointers.
type coverage struct {
	pages   map[uintptr]int // by page number: an index in bitmaps, or fullPage
	bitmaps [][pageSize / 64]uint64

	// The page last looked up. None has the number 0.
	lastPage  uintptr
	lastIndex int
}

// These stand for an index in bitmaps.
const (
	emptyPage = -1
	fullPage  = -2
)

// pieces cuts the addresses from start up to end at the multiples of size.
func pieces(start, end, size uintptr) iter.Seq2[uintptr, uintptr] {
	return func(yield func(from, to uintptr) bool) {
		for start < end {
			next := min(start-start%size+size, end)
			if !yield(start, next) {
				return
			}
			start = next
		}
	}
}

// bitsFor returns the word and the bits in it for addresses that share a word of a bitmap.
func (c *coverage) bitsFor(index int, from, to uintptr) (word *uint64, mask uint64) {
	return &c.bitmaps[index][from%pageSize/64], (1<<(to-from) - 1) << (from % 64)
}

func (c *coverage) index(page uintptr) int {
	if page != c.lastPage {
		index, found := c.pages[page]
		if !found {
			index = emptyPage
		}
		c.lastPage, c.lastIndex = page, index
	}
	return c.lastIndex
}

func (c *coverage) setIndex(page uintptr, index int) {
	lazymap.Put(&c.pages, page, index)
	c.lastPage, c.lastIndex = page, index
}

// add adds the addresses from start up to end, and reports whether it had any of them.
func (c *coverage) add(start, end uintptr) (had bool) {
	for from, to := range pieces(start, end, pageSize) {
		page := from / pageSize
		switch index := c.index(page); {
		case index == fullPage:
			had = true
			continue
		case to-from == pageSize:
			had = had || index != emptyPage
			c.setIndex(page, fullPage)
			continue
		case index == emptyPage:
			c.setIndex(page, len(c.bitmaps))
			c.bitmaps = append(c.bitmaps, [pageSize / 64]uint64{})
		}
		for from, to := range pieces(from, to, 64) {
			word, mask := c.bitsFor(c.index(page), from, to)
			had = had || *word&mask != 0
			*word |= mask
		}
	}
	return had
}

// hasAny reports whether any address from start up to end is in the set.
func (c *coverage) hasAny(start, end uintptr) bool {
	for from, to := range pieces(start, end, pageSize) {
		switch index := c.index(from / pageSize); index {
		case emptyPage:
		case fullPage:
			return true
		default:
			for from, to := range pieces(from, to, 64) {
				if word, mask := c.bitsFor(index, from, to); *word&mask != 0 {
					return true
				}
			}
		}
	}
	return false
}

// gaps yields ranges that hold each address from start up to end that is not in the set.
func (c *coverage) gaps(start, end uintptr) iter.Seq2[uintptr, uintptr] {
	return func(yield func(from, to uintptr) bool) {
		for from, to := range pieces(start, end, pageSize) {
			switch index := c.index(from / pageSize); index {
			case fullPage:
			case emptyPage:
				if !yield(from, to) {
					return
				}
			default:
				for from, to := range pieces(from, to, 64) {
					word, mask := c.bitsFor(index, from, to)
					for free := mask &^ *word; free != 0; {
						rest := free & (free + free&-free) // without the lowest run of ones
						first := from&^63 + uintptr(bits.TrailingZeros64(free))
						if !yield(first, first+uintptr(bits.OnesCount64(free^rest))) {
							return
						}
						free = rest
					}
				}
			}
		}
	}
}

// emptied returns an empty set, which reuses the memory of c unless that is large.
func (c *coverage) emptied() coverage {
	if len(c.pages) > maxPooled/64 {
		return coverage{}
	}
	clear(c.pages)
	return coverage{pages: c.pages, bitmaps: c.bitmaps[:0]}
}

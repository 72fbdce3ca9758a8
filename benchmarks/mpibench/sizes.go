package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/benchmarks/internal/ladder"
)

const (
	maxSize = 1 << 30
	maxSpan = 16 * maxSize // of a strided message
)

var sizePattern = regexp.MustCompile(`^(?i)(\d+)(?:([kmg])(?:i?b)?|b)?$`)

// parseSize reads a number of bytes. As in mpigo's parameters, K, KB and KiB are all 1,024.
func parseSize(text string) (int, error) {
	match := sizePattern.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("the size is %q, not a whole number of bytes, such as 4096, 4K or 1M", text)
	}
	shift := map[string]int{"k": 10, "m": 20, "g": 30}[strings.ToLower(match[2])]
	n, err := strconv.Atoi(match[1])
	if err != nil || n > maxSize>>shift {
		return 0, fmt.Errorf("the size is %q, and the limit is 1G", text)
	}
	return n << shift, nil
}

// sizeFlags are what -m, -between and -sizes have said.
type sizeFlags struct {
	least, most int // or unset
	between     bool
	list        []int
}

func (f *sizeFlags) setRange(text string) error {
	from, to, both := strings.Cut(text, ":")
	if !both {
		from, to = "", from
	}
	var fromErr, toErr error
	if from != "" {
		f.least, fromErr = parseSize(from)
	}
	if to != "" {
		f.most, toErr = parseSize(to)
	}
	return cmp.Or(fromErr, toErr)
}

func (f *sizeFlags) setList(text string) error {
	f.list = nil
	for field := range strings.SplitSeq(text, ",") {
		size, err := parseSize(field)
		if err != nil {
			return err
		}
		f.list = append(f.list, size)
	}
	return nil
}

func (f *sizeFlags) hasRange() bool { return f.least != unset || f.most != unset || f.between }

func (f *sizeFlags) check() error {
	if f.list != nil && f.hasRange() {
		return errors.New("-sizes goes with neither -m nor -between")
	}
	if f.most != unset && f.least > f.most {
		return fmt.Errorf("-m %d:%d holds no size", f.least, f.most)
	}
	return nil
}

// sizesFor returns the sizes that suit a test. The error is about a listed size that does not, or says that there are none.
func (f *sizeFlags) sizesFor(o *options) (sizes []int, err error) {
	d := o.test.defaults
	switch {
	case o.element() == 0:
		return []int{0}, nil
	case f.list != nil:
		sizes = slices.DeleteFunc(slices.Clone(f.list), func(size int) bool {
			err = cmp.Or(err, o.checkSize(size))
			return o.checkSize(size) != nil
		})
		return sizes, err
	case o.test.kind == allPairsKind && !f.hasRange():
		return []int{d.smallest, d.largest}, nil
	}
	least, most := f.least, f.most
	if least == unset {
		least = d.smallest
	}
	if most == unset {
		most = max(d.largest, least)
	} else if f.least == unset {
		least = min(least, max(most, 1))
	}
	sizes = slices.DeleteFunc(ladder.Sizes(least, most, o.element(), f.between), func(size int) bool { return o.checkSize(size) != nil })
	if len(sizes) == 0 {
		err = fmt.Errorf("-m %d:%d holds no size for %s", least, most, o.test.name)
	}
	return sizes, err
}

func (o *options) checkSize(size int) error {
	switch {
	case o.test.element == floatSize && size%floatSize != 0:
		return fmt.Errorf("%d bytes are not a whole number of float64", size)
	case size%o.element() != 0:
		return fmt.Errorf("%d bytes are not a whole number of the blocks of %v", size, o.spacing)
	case int64(o.spacing.span(size)) > maxSpan:
		return fmt.Errorf("%d bytes in %v would span more than 16G", size, o.spacing)
	case !o.test.shape.fits(size):
		return fmt.Errorf("%d bytes are not the size of a message of %s", size, o.test.name)
	}
	return nil
}

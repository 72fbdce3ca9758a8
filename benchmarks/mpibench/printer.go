package main

import (
	"fmt"
	"io"
)

// A format turns results into text. Each function may be nil, but for line.
type format struct {
	opening func(conditions) string       // comes before the first result
	heading func(*options, result) string // comes before the first result of each test
	line    func(*options, result, conditions) (string, error)

	separator, closing string
	comments           bool // it has room for lines that begin with #
}

// A printer writes each result as it comes, so that a long run shows its progress.
type printer struct {
	*format
	out, notices io.Writer
	conditions   conditions
	silent       bool // as on all ranks but 0

	opened bool
	last   *test // of the latest result
}

func (p *printer) print(o *options, r result) error {
	if p.silent {
		return nil
	}
	text := p.open()
	if p.last != nil {
		text += p.separator
	}
	if p.last != o.test && p.heading != nil {
		text += p.heading(o, r)
	}
	p.last = o.test
	line, err := p.line(o, r, p.conditions)
	if err == nil {
		_, err = io.WriteString(p.out, text+line)
	}
	return err
}

// open returns the opening, once.
func (p *printer) open() string {
	if p.opened || p.opening == nil {
		return ""
	}
	p.opened = true
	return p.opening(p.conditions)
}

// note writes a sentence for the reader, among the results if their format allows that.
func (p *printer) note(format string, args ...any) (err error) {
	switch sentence := fmt.Sprintf(format, args...); {
	case p.silent:
	case p.comments:
		_, err = fmt.Fprintf(p.out, "%s# %s\n", p.open(), sentence)
	default:
		_, err = fmt.Fprintln(p.notices, "mpibench:", sentence)
	}
	return err
}

// close ends the output, so that the results before a failure can be read too.
func (p *printer) close() (err error) {
	if p.opened && p.closing != "" {
		_, err = io.WriteString(p.out, p.closing)
	}
	return err
}

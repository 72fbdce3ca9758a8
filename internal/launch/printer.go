package launch

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
)

// Tags is what starts each line of a job's output.
type Tags int

// The kinds of tags.
const (
	NoTags      Tags = iota
	OpenMPITags      // [1,4]<stdout>:
	HydraTags        // [4]
)

func (t Tags) tag(ranks any, c channel) string {
	switch {
	case t == NoTags:
		return ""
	case t == HydraTags:
		return fmt.Sprintf("[%v] ", ranks)
	case c == stderr:
		return fmt.Sprintf("[1,%v]<stderr>: ", ranks)
	}
	return fmt.Sprintf("[1,%v]<stdout>: ", ranks)
}

// A printer passes the output of all processes on to the launcher's, in whole
// lines. Each channel of each process is printed by one goroutine at a time.
type printer struct {
	tags      Tags
	out, err  *sink
	processes []*process // set before any prints
}

func newPrinter(tags Tags, broken func(error)) *printer {
	p := &printer{tags: tags, out: &sink{w: os.Stdout, broken: broken}}
	p.err = p.out
	if !sameFile(os.Stdout, os.Stderr) {
		p.err = &sink{w: os.Stderr, broken: broken}
	}
	return p
}

func sameFile(f, g *os.File) bool {
	a, errA := f.Stat()
	b, errB := g.Stat()
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// unfinished has the sources of one channel that are within a line, by rank.
type unfinished map[int]*source

// print waits for the reader of the launcher's output.
func (p *printer) print(o output) {
	from := p.processes[o.Process]
	midline := &from.unfinished[o.Channel]
	if len(o.Text) == 0 {
		for _, rank := range slices.Sorted(maps.Keys(*midline)) {
			(*midline)[rank].flush()
		}
		*midline = nil
		return
	}
	lines := (*midline)[o.Rank]
	if lines == nil {
		lines = p.source(from, o)
	}
	lines.write(o.Text)
	switch {
	case !lines.midline():
		delete(*midline, o.Rank)
	case *midline == nil:
		*midline = unfinished{o.Rank: lines}
	default:
		(*midline)[o.Rank] = lines
	}
}

func (p *printer) source(from *process, o output) *source {
	switch o.Channel {
	case rankStdout:
		return &source{to: p.out, tag: p.tags.tag(o.Rank, o.Channel)}
	case stderr:
		return &source{to: p.err, tag: p.tags.tag(from.Ranks, o.Channel)}
	}
	return &source{to: p.out, tag: p.tags.tag(from.Ranks, o.Channel)}
}

// failure returns the first error of either output, once nothing prints any more.
func (p *printer) failure() error { return cmp.Or(p.out.err, p.err.err) }

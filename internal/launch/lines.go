package launch

import (
	"bytes"
	"io"
	"sync"
)

// maxLine is the longest unfinished line that is held back.
const maxLine = 16 << 20

// A sink is an output of the launcher, which many sources share.
type sink struct {
	w      io.Writer
	broken func(error) // is told the first error; later text is dropped

	mu      sync.Mutex
	midline *source // whose unfinished line was written last
	err     error
	scratch []byte
}

// write starts each line with the source's tag, and keeps two sources off one line.
func (k *sink) write(from *source, text []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.err != nil || len(text) == 0 {
		return
	}
	out := k.scratch[:0]
	if k.midline != nil && k.midline != from {
		out, k.midline = append(out, '\n'), nil
	}
	for line := range bytes.Lines(text) {
		if k.midline == nil {
			out = append(out, from.tag...)
		}
		out, k.midline = append(out, line...), nil
	}
	if text[len(text)-1] != '\n' {
		k.midline = from
	}
	k.scratch = out
	_, k.err = k.w.Write(out)
	if k.err != nil {
		k.broken(k.err)
	}
}

func (k *sink) endLine() {
	k.mu.Lock()
	midline := k.midline
	k.mu.Unlock()
	if midline != nil {
		k.write(midline, []byte{'\n'})
	}
}

// A source passes the text of one stream to a sink, in whole lines.
type source struct {
	to      *sink
	tag     string
	partial []byte
	spilled bool // the start of the present line has been passed on
}

func (s *source) write(text []byte) {
	whole := bytes.LastIndexByte(text, '\n') + 1
	if whole == 0 && len(s.partial)+len(text) > maxLine {
		whole = len(text)
	}
	if whole > 0 {
		lines := text[:whole]
		if len(s.partial) > 0 {
			lines = append(s.partial, lines...)
		}
		s.to.write(s, lines)
		s.partial, s.spilled = s.partial[:0], text[whole-1] != '\n'
	}
	s.partial = append(s.partial, text[whole:]...)
}

func (s *source) midline() bool { return s.spilled || len(s.partial) > 0 }

// flush passes on an unfinished last line. Only a tagged one gains a newline.
func (s *source) flush() {
	if s.tag != "" && s.midline() {
		s.partial = append(s.partial, '\n')
	}
	s.to.write(s, s.partial)
}

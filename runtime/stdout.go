package runtime

import (
	"bytes"
	"io"
	"sync"
)

// maxLine is the longest unfinished line that a rank holds back.
const maxLine = 16 << 20

// A sharedWriter takes the output of all ranks of a process.
type sharedWriter struct {
	mu      sync.Mutex
	w       io.Writer
	midline *lineWriter // whose unfinished line was written last
}

// write keeps the text of two ranks off one line.
func (s *sharedWriter) write(from *lineWriter, text []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.midline != nil && s.midline != from {
		text = append([]byte{'\n'}, text...)
	}
	s.midline = nil
	if text[len(text)-1] != '\n' {
		s.midline = from
	}
	_, err := s.w.Write(text)
	return err
}

// A lineWriter passes on one rank's output in whole lines.
type lineWriter struct {
	to      *sharedWriter
	mu      sync.Mutex
	partial []byte
	ended   bool // no flush is to come, so nothing is held back
}

func (l *lineWriter) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	whole := bytes.LastIndexByte(text, '\n') + 1
	if l.ended || len(l.partial)+len(text)-whole > maxLine {
		whole = len(text)
	}
	if whole > 0 {
		lines := text[:whole]
		if len(l.partial) > 0 {
			lines = append(l.partial, lines...)
			l.partial = lines[:0]
		}
		if err := l.to.write(l, lines); err != nil {
			return 0, err
		}
	}
	l.partial = append(l.partial, text[whole:]...)
	return len(text), nil
}

// flush writes the last line of a rank that has returned, even if unfinished.
func (l *lineWriter) flush() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	rest := l.partial
	l.partial, l.ended = nil, true
	if len(rest) == 0 {
		return nil
	}
	return l.to.write(l, rest)
}

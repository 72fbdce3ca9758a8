package launch

import (
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"
)

// pipes are a node's ends of its children's standard streams.
type pipes struct {
	print   func(output)
	outputs []*outputPipe
	readers sync.WaitGroup // all that may print
	inputs  []*os.File     // of the children to which input is relayed
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func hasTerminal() bool {
	return slices.ContainsFunc([]*os.File{os.Stdin, os.Stdout, os.Stderr}, isTerminal)
}

// stdio is the standard files of one child. A nil input is the null device.
type stdio struct{ in, out, err *os.File }

// close closes the node's copies of the child's ends.
func (files stdio) close() {
	for _, f := range []*os.File{files.in, files.out, files.err} {
		if f != nil && f != os.Stdin && f != os.Stdout && f != os.Stderr {
			_ = f.Close()
		}
	}
}

// open returns the files for a child.
func (s *pipes) open(p placement, setting *startOrder) (files stdio, err error) {
	switch {
	case !p.readsStdin(setting.Stdin):
	case setting.RelayInput:
		var input *os.File
		if files.in, input, err = os.Pipe(); err == nil {
			s.inputs = append(s.inputs, input)
		}
	default:
		files.in = os.Stdin
	}
	output := func(c channel, own *os.File) (f *os.File) {
		if setting.Direct {
			return own
		}
		if err == nil {
			f, err = s.pipe(outlet{s.print, p.Index, c})
		}
		return f
	}
	files.out = output(stdout, os.Stdout)
	files.err = files.out
	if !setting.Merge {
		files.err = output(stderr, os.Stderr)
	}
	if err != nil {
		files.close()
	}
	return files, err
}

// An outlet prints on one channel of one process.
type outlet struct {
	print   func(output)
	process int
	channel channel
}

// Write never fails, so that a process is not left blocked on a full pipe.
func (o outlet) Write(text []byte) (int, error) {
	if len(text) > 0 {
		o.print(output{Process: o.process, Channel: o.channel, Text: text})
	}
	return len(text), nil
}

func (o outlet) end() { o.print(output{Process: o.process, Channel: o.channel}) }

// pipe returns a file whose text relay passes to an outlet.
func (s *pipes) pipe(to outlet) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.outputs = append(s.outputs, &outputPipe{file: r, to: to})
	return w, nil
}

// relay begins to print. It comes after the start of the node's last child, so that
// whoever kills the launcher upon a line of theirs finds all their tethers in place.
func (s *pipes) relay(timeout time.Duration) {
	for _, p := range s.outputs {
		s.readers.Go(func() { p.copy(timeout) })
	}
}

// feed waits until every input has taken text, and reports whether any may take more.
func (s *pipes) feed(text []byte) (more bool) {
	s.inputs = slices.DeleteFunc(s.inputs, func(input *os.File) bool {
		if _, err := input.Write(text); err != nil || len(text) == 0 {
			_ = input.Close()
			return true
		}
		return false
	})
	return len(s.inputs) > 0
}

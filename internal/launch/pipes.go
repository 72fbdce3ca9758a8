package launch

import (
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	// linger is how long an output pipe is read, twice over, once all processes
	// are gone. It matters only if something that they left behind holds it open.
	linger = 250 * time.Millisecond
	// pipeCapacity is the most that an unprivileged process can make a Linux pipe hold.
	pipeCapacity = 1 << 20
)

// pipes are a node's ends of its children's standard streams.
type pipes struct {
	print   func(output)
	outputs []*os.File
	readers sync.WaitGroup // all that may print
	input   *os.File       // nil unless input is relayed to a child here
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
func (s *pipes) open(p placement, setting startOrder) (files stdio, err error) {
	switch {
	case !p.Ranks.Contains(setting.Stdin):
	case setting.RelayInput:
		files.in, s.input, err = os.Pipe()
	default:
		files.in = os.Stdin
	}
	if setting.Direct {
		files.out, files.err = os.Stdout, os.Stderr
		return files, nil
	}
	if err == nil {
		files.out, err = s.pipe(outlet{s.print, p.Index, stdout})
	}
	if err == nil {
		files.err, err = s.pipe(outlet{s.print, p.Index, stderr})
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

// pipe returns a file whose text goes to an outlet.
func (s *pipes) pipe(to outlet) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.outputs = append(s.outputs, r)
	s.readers.Go(func() {
		_, err := io.Copy(to, r)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// The time may have gone on a slow reader of ours, with text still in the pipe.
			rest := make([]byte, pipeCapacity)
			_ = r.SetReadDeadline(time.Now().Add(linger))
			n, _ := r.Read(rest)
			_, _ = to.Write(rest[:n])
		}
		to.end()
		_ = r.Close()
	})
	return w, nil
}

// feed waits until the input has taken text, and calls more if it may take more.
func (s *pipes) feed(text []byte, more func()) {
	if _, err := s.input.Write(text); err != nil || len(text) == 0 {
		_ = s.input.Close()
		return
	}
	more()
}

// drain is called when all processes are gone, and calls drained after the last print.
func (s *pipes) drain(drained func()) {
	for _, r := range s.outputs {
		_ = r.SetReadDeadline(time.Now().Add(linger)) // most are closed by now
	}
	go func() {
		s.readers.Wait()
		drained()
	}()
}

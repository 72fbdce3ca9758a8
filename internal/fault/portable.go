package fault

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"syscall"
)

// classes numbers the classes for Portable. New ones go at the end.
var classes = [...]error{
	context.Canceled, context.DeadlineExceeded, ErrRank, ErrTag, ErrType, ErrCount, ErrBuffer, ErrRequest,
	ErrComm, ErrArg, ErrTruncate, ErrAborted, ErrMismatch, ErrRevoked, ErrDeadlock, ErrProcFailed,
	fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrClosed, io.ErrUnexpectedEOF,
}

// A Portable is an error as another process gets it: its text, its classes and the failed system call, if any.
// Marshal and the frames of package pml carry only the first two.
type Portable struct {
	Text     string
	Classes  uint32
	Errno    syscall.Errno
	Op, Path string // of an fs.PathError
}

// Port returns the portable form of err.
func Port(err error) *Portable {
	p := &Portable{Text: err.Error()}
	for i, class := range classes {
		if errors.Is(err, class) {
			p.Classes |= 1 << i
		}
	}
	p.Errno, _ = errors.AsType[syscall.Errno](err)
	if path, found := errors.AsType[*fs.PathError](err); found && p.Errno != 0 {
		p.Op, p.Path = path.Op, path.Path
	}
	return p
}

// Classify returns an error of the given classes whose text is just text.
func Classify(text string, classes ...error) *Portable {
	p := Port(errors.Join(classes...))
	p.Text = text
	return p
}

func (p *Portable) Error() string { return p.Text }

// Unwrap returns the error of the system call, or nil.
func (p *Portable) Unwrap() error {
	switch {
	case p.Op != "":
		return &fs.PathError{Op: p.Op, Path: p.Path, Err: p.Errno}
	case p.Errno != 0:
		return p.Errno
	}
	return nil
}

// Is reports whether the original error was of the class target.
func (p *Portable) Is(target error) bool {
	for i, class := range classes {
		if class == target {
			return p.Classes&(1<<i) != 0
		}
	}
	return false
}

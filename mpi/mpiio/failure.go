package mpiio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"github.com/mpigo/mpigo/internal/fault"
)

// A failure is an error as it travels to all ranks.
type failure struct {
	Portable fault.Portable // the text, and the classes of package mpi
	Classes  uint8          // a bit for each of fileClasses
	Errno    syscall.Errno
	Op, Path string // of an fs.PathError
}

var fileClasses = [...]error{fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrClosed, io.ErrUnexpectedEOF, errOtherFile}

// failureOf returns nil for nil.
func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Portable: *fault.Port(err)}
	for i, class := range fileClasses {
		if errors.Is(err, class) {
			f.Classes |= 1 << i
		}
	}
	f.Errno, _ = errors.AsType[syscall.Errno](err)
	if path, found := errors.AsType[*fs.PathError](err); found && f.Errno != 0 {
		f.Op, f.Path = path.Op, path.Path
	}
	return f
}

// isOutcome reports whether err is one that the leaders have agreed on, which every rank gets.
func isOutcome(err error) bool {
	_, found := errors.AsType[*failure](err)
	return found
}

// orNil returns f as an error.
func (f *failure) orNil() error {
	if f == nil {
		return nil
	}
	return f
}

func (f *failure) Error() string { return f.Portable.Text }

// Unwrap returns the classes of the original.
func (f *failure) Unwrap() []error {
	classes := []error{&f.Portable}
	for i, class := range fileClasses {
		if f.Classes&(1<<i) != 0 {
			classes = append(classes, class)
		}
	}
	switch {
	case f.Op != "":
		return append(classes, &fs.PathError{Op: f.Op, Path: f.Path, Err: f.Errno})
	case f.Errno != 0:
		return append(classes, f.Errno)
	}
	return classes
}

// errorf returns an error of a class.
func errorf(class error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", class, fmt.Sprintf(format, args...))
}

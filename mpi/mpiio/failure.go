package mpiio

import (
	"errors"
	"fmt"

	"github.com/mpigo/mpigo/internal/fault"
)

// A failure is an error as it travels to all ranks.
type failure struct {
	Portable  fault.Portable
	OtherFile bool // it is an errOtherFile
}

// failureOf returns nil for nil.
func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	return &failure{*fault.Port(err), errors.Is(err, errOtherFile)}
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

func (f *failure) Unwrap() error { return &f.Portable }

func (f *failure) Is(target error) bool { return f.OtherFile && target == errOtherFile }

// errorf returns an error of a class.
func errorf(class error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", class, fmt.Sprintf(format, args...))
}

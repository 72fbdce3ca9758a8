package fault

import (
	"errors"
	"fmt"
	"syscall"
)

// OutOfDescriptors reports whether err comes from the process's limit on open
// files or from the system's. Nothing else is worth trying then.
func OutOfDescriptors(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// Advise adds the remedy to an error that comes from a system limit, unless the error has one
// already. Go has already raised the soft limit.
func Advise(err error) error {
	if _, advised := errors.AsType[*advice](err); advised || !OutOfDescriptors(err) {
		return err
	}
	limit := `the hard limit ("ulimit -Hn", or nofile in limits.conf)`
	if !errors.Is(err, syscall.EMFILE) {
		limit = "the system's limit (fs.file-max)"
	}
	return &advice{err, limit}
}

type advice struct {
	err   error
	limit string
}

func (a *advice) Error() string {
	return fmt.Sprintf("%v; raise %s or put more ranks in each process", a.err, a.limit)
}

func (a *advice) Unwrap() error { return a.err }

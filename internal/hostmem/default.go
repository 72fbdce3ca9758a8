//go:build !linux

package hostmem

import (
	"context"
	"errors"
	"fmt"
)

var errUnsupported = fmt.Errorf("processes share memory only on Linux: %w", errors.ErrUnsupported)

// A Segment is memory that the processes of a host share. Only Linux has any.
type Segment struct{}

// Create fails.
func Create(int) (*Segment, Ticket, error) { return nil, Ticket{}, errUnsupported }

// Attach fails.
func Attach(context.Context, Ticket) (*Segment, error) { return nil, errUnsupported }

// Bytes returns nil.
func (*Segment) Bytes() []byte { return nil }

// Commit fails.
func (*Segment) Commit(_, _ int) error { return errUnsupported }

// Detach does nothing.
func (*Segment) Detach() {}

// Release does nothing.
func (*Segment) Release() {}

// tightest knows only the size of the host's memory, if that.
func tightest(resources) limit {
	l := addressSpace
	l.lower(installed())
	return l
}

func absent(b []byte) int { return len(b) }

package mpi

import (
	"fmt"
	"math"
	"strconv"

	"github.com/mpigo/mpigo/internal/datatype"
)

const maxTag = math.MaxInt32

var specialNames = map[int]string{AnySource: "AnySource", AnyTag: "AnyTag", ProcNull: "ProcNull", Undefined: "Undefined"}

// spell returns a rank, tag or color, with its name if it has one.
func spell(n int) string {
	if name, special := specialNames[n]; special {
		return fmt.Sprintf("%d (%s)", n, name)
	}
	return strconv.Itoa(n)
}

// checkElement says why t cannot be the element of a slice form, or returns nil.
func checkElement(t *datatype.Type) error {
	if t.Form == datatype.Raw {
		return nil
	}
	return fmt.Errorf("%w: %s, so a slice of it cannot be sent as memory; "+
		"use a value form such as SendValue, RecvValue or BcastValue", ErrType, t.HoldsPointers())
}

// isPlain reports whether the checks below are sure to pass, without a call.
func (c *Comm) isPlain(peer, tag int) bool {
	return c != nil && c.ctx == nil && c.comm != nil && uint(peer) < uint(c.comm.Size) && uint(tag) <= maxTag && c.comm.Healthy()
}

// checkSend says why a send cannot start, or returns nil.
func (c *Comm) checkSend(dest, tag int) error {
	switch {
	case !c.exists():
		return errNilComm
	case uint(dest) >= uint(c.comm.Size) && dest != ProcNull:
		return fmt.Errorf("%w: dest is %s, not 0 to %d or ProcNull", ErrRank, spell(dest), c.comm.Size-1)
	case uint(tag) > maxTag:
		return fmt.Errorf("%w: tag is %s, not 0 to %d", ErrTag, spell(tag), maxTag)
	case c.ctx == nil && c.comm.Healthy():
		return nil
	}
	if err := c.comm.Err(c.ctx); err != nil || dest == ProcNull {
		return err
	}
	return c.comm.Failure(dest).Err()
}

// checkReceive says why a receive or probe cannot start, or returns nil.
func (c *Comm) checkReceive(source, tag int) error {
	switch {
	case !c.exists():
		return errNilComm
	case uint(source) >= uint(c.comm.Size) && source != AnySource && source != ProcNull:
		return fmt.Errorf("%w: source is %s, not 0 to %d, AnySource or ProcNull", ErrRank, spell(source), c.comm.Size-1)
	case uint(tag) > maxTag && tag != AnyTag:
		return fmt.Errorf("%w: tag is %s, not 0 to %d or AnyTag", ErrTag, spell(tag), maxTag)
	case c.ctx == nil && c.comm.Healthy():
		return nil
	}
	return c.comm.Err(c.ctx)
}

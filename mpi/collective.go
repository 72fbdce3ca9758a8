package mpi

import (
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
)

// Barrier returns once every rank has called it.
func (c *Comm) Barrier() error {
	if err := c.usable(); err != nil {
		return c.wrap("Barrier", err)
	}
	call := c.comm.Begin(c.ctx, &collectives.Description{Name: collectives.Barrier})
	call.Barrier()
	return c.end(call, collectives.Barrier)
}

// Bcast copies root's buf into every other rank's, which has the same length.
func Bcast[T any](c *Comm, buf []T, root int) error {
	return c.bcast(collectives.Bcast, datatype.For[T](), view(buf), root)
}

// Reduce combines the ranks' send, element by element, into root's recv. Other
// ranks' recv may be nil. To reduce in place, root passes the same slice twice.
func Reduce[T any](c *Comm, send, recv []T, op Op[T], root int) error {
	return c.reduce(collectives.Reduce, datatype.For[T](), view(send), view(recv), op.reducer(), root)
}

// Allreduce is [Reduce] into every rank's recv. To reduce in place, pass the
// same slice twice.
func Allreduce[T any](c *Comm, send, recv []T, op Op[T]) error {
	return c.reduce(collectives.Allreduce, datatype.For[T](), view(send), view(recv), op.reducer(), 0)
}

// Gather puts rank i's send in the i'th block of root's recv, which is Size
// times as long. Other ranks' recv may be nil. To gather in place, root passes
// its own block of recv as send.
func Gather[T any](c *Comm, send, recv []T, root int) error {
	return c.gather(collectives.Gather, datatype.For[T](), view(send), view(recv), root)
}

// Allgather is [Gather] into every rank's recv. To gather in place, pass the
// rank's own block of recv as send.
func Allgather[T any](c *Comm, send, recv []T) error {
	return c.gather(collectives.Allgather, datatype.For[T](), view(send), view(recv), 0)
}

// Alltoall puts block j of rank i's send in block i of rank j's recv. Both have
// Size blocks of one length. To exchange in place, pass the same slice twice.
func Alltoall[T any](c *Comm, send, recv []T) error {
	return c.alltoall(collectives.Alltoall, datatype.For[T](), view(send), view(recv))
}

// A buffer is a slice without its type.
type buffer struct {
	bytes []byte
	count int
}

func view[T any](s []T) buffer { return buffer{memory.Bytes(s), len(s)} }

// begin starts a collective whose arguments have been checked.
func (c *Comm) begin(name collectives.Name, t *datatype.Type, count, root int, op reducer) *collectives.Call {
	d := collectives.Description{Name: name, Type: t.Plain, Count: count, Root: root, Op: uint8(op.code)}
	if name.TakesValues() {
		d.Type = t.Value
	}
	return c.comm.Begin(c.ctx, &d)
}

func (c *Comm) end(call *collectives.Call, name collectives.Name) error {
	if err := call.End(); err != nil {
		return c.wrap(name.String(), err)
	}
	return nil
}

// checkRoot says why no collective with this root can start, or returns nil.
func (c *Comm) checkRoot(root int) error {
	if err := c.usable(); err != nil || uint(root) < uint(c.comm.Size) {
		return err
	}
	return fmt.Errorf("%w: root is %d, not 0 to %d", ErrRank, root, c.comm.Size-1)
}

// checkPair checks buffers that have one length and may be the same.
func checkPair(send, recv buffer) error {
	switch {
	case recv.count != send.count:
		return fmt.Errorf("%w: recv has %d elements, not the %d of send", ErrCount, recv.count, send.count)
	case memory.Overlap(send.bytes, recv.bytes) && !memory.Same(send.bytes, recv.bytes):
		return fmt.Errorf("%w: send and recv must be the same slice or apart", ErrBuffer)
	}
	return nil
}

// checkBlocks checks the buffers of a rank that gathers.
func (c *Comm) checkBlocks(send, recv buffer) error {
	n := len(send.bytes)
	switch {
	case recv.count != c.comm.Size*send.count:
		return fmt.Errorf("%w: recv has %d elements, not %d: the %d of send for each of %d ranks",
			ErrCount, recv.count, c.comm.Size*send.count, send.count, c.comm.Size)
	case memory.Overlap(send.bytes, recv.bytes) && !memory.Same(send.bytes, recv.bytes[c.comm.Rank*n:][:n]):
		return fmt.Errorf("%w: send must be this rank's own block of recv, or apart from recv", ErrBuffer)
	}
	return nil
}

func (c *Comm) bcast(name collectives.Name, t *datatype.Type, buf buffer, root int) error {
	err := cmp.Or(c.checkRoot(root), checkElement(t))
	if err == nil {
		call := c.begin(name, t, buf.count, root, reducer{})
		call.Bcast(buf.bytes, root)
		err = call.End()
	}
	return c.wrap(name.String(), err)
}

func (c *Comm) reduce(name collectives.Name, t *datatype.Type, send, recv buffer, op reducer, root int) error {
	var err error
	if !c.exists() || !c.comm.Sound() || uint(root) >= uint(c.comm.Size) {
		err = c.checkRoot(root)
	}
	kernel, all := op.kernel(t), name != collectives.Reduce
	switch {
	case err != nil:
	case t.Form != datatype.Raw:
		err = errElement(t)
	case kernel == nil:
		err = errOp
	case (all || c.comm.Rank == root) && (send.count != recv.count || memory.Overlap(send.bytes, recv.bytes)):
		err = checkPair(send, recv)
	}
	if err != nil {
		return c.wrap(name.String(), err)
	}
	call, returned := c.begin(name, t, send.count, root, op), false
	if op.custom != nil {
		defer call.Guard(&returned)
	}
	if operator := (collectives.Operator{Apply: kernel, Size: t.Size}); all {
		call.Allreduce(send.bytes, recv.bytes, operator)
	} else {
		call.Reduce(send.bytes, recv.bytes, operator, root)
	}
	returned = true
	if err := call.End(); err != nil {
		return c.wrap(name.String(), err)
	}
	return nil
}

func (c *Comm) gather(name collectives.Name, t *datatype.Type, send, recv buffer, root int) error {
	err, all := cmp.Or(c.checkRoot(root), checkElement(t)), name == collectives.Allgather || name == collectives.AllgatherValue
	if err == nil && (all || c.comm.Rank == root) {
		err = c.checkBlocks(send, recv)
	}
	if err != nil {
		return c.wrap(name.String(), err)
	}
	call := c.begin(name, t, send.count, root, reducer{})
	if all {
		call.Allgather(send.bytes, recv.bytes)
	} else {
		call.Gather(send.bytes, recv.bytes, root)
	}
	return c.end(call, name)
}

func (c *Comm) alltoall(name collectives.Name, t *datatype.Type, send, recv buffer) error {
	err := cmp.Or(c.usable(), checkElement(t), checkPair(send, recv))
	if err == nil && send.count%c.comm.Size != 0 {
		err = fmt.Errorf("%w: send has %d elements, not a multiple of the %d ranks", ErrCount, send.count, c.comm.Size)
	}
	if err == nil {
		call := c.begin(name, t, send.count, 0, reducer{})
		call.Alltoall(send.bytes, recv.bytes)
		err = call.End()
	}
	return c.wrap(name.String(), err)
}

package mpi

import (
	"fmt"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
)

// check says why a collective cannot start, or else fills in what the ranks must
// agree on and what this one works with. It always sets the name.
func (c *Comm) check(k *collective, d *collectives.Description, a *collectives.Arguments) error {
	t := k.element
	d.Name, d.Type = k.name, t.Plain
	if k.called != 0 {
		d.Name = k.called
		if d.Name.TakesValues() {
			d.Type = t.Value
		}
	}
	if !c.exists() || !c.comm.Healthy() || uint(k.root) >= uint(c.comm.Size) {
		if err := c.checkRoot(k.root); err != nil {
			return err
		}
	}
	if t.Form != datatype.Raw {
		return errElement(t)
	}
	d.Count, d.Root, d.Op = k.send.count, k.root, uint8(k.op.code)
	a.Pattern, a.Send, a.Recv, a.Root = k.name, k.send.bytes, k.recv.bytes, k.root

	isRoot := c.comm.Rank == k.root
	switch k.name {
	case collectives.Barrier, collectives.Bcast:
		d.Count = k.recv.count
	case collectives.Reduce, collectives.Allreduce, collectives.Scan, collectives.Exscan:
		if !k.op.bind(t, &a.Op) {
			return errOp
		}
		receives := isRoot || k.name != collectives.Reduce
		if receives && (k.send.count != k.recv.count || memory.Overlap(a.Send, a.Recv)) {
			return checkPair(&k.send, &k.recv)
		}
	case collectives.Gather, collectives.Allgather:
		if isRoot || k.name == collectives.Allgather {
			return c.checkBlocks("send", &k.send, "recv", &k.recv)
		}
	case collectives.ReduceScatter:
		if !k.op.bind(t, &a.Op) {
			return errOp
		}
		return c.checkBlocks("recv", &k.recv, "send", &k.send)
	case collectives.Scatter:
		d.Count = k.recv.count
		if isRoot {
			return c.checkBlocks("recv", &k.recv, "send", &k.send)
		}
	case collectives.Alltoall:
		if k.send.count%c.comm.Size != 0 {
			return fmt.Errorf("%w: send has %d elements, not a multiple of the %d ranks", ErrCount, k.send.count, c.comm.Size)
		}
		return checkPair(&k.send, &k.recv)
	default:
		return c.comm.CheckParts(k.parts, t.Size, d, a)
	}
	return nil
}

// checkRoot says why no collective with this root can start, or returns nil.
func (c *Comm) checkRoot(root int) error {
	if err := c.usable(); err != nil || uint(root) < uint(c.comm.Size) {
		return err
	}
	return fmt.Errorf("%w: root is %s, not 0 to %d", ErrRank, spell(root), c.comm.Size-1)
}

// checkPair checks buffers that have one length and may be the same.
func checkPair(send, recv *buffer) error {
	switch {
	case recv.count != send.count:
		return fmt.Errorf("%w: recv has %d elements, not the %d of send", ErrCount, recv.count, send.count)
	case memory.Overlap(send.bytes, recv.bytes) && !memory.Same(send.bytes, recv.bytes):
		return errOverlap
	}
	return nil
}

// checkBlocks checks a buffer with one rank's block against one with every rank's.
func (c *Comm) checkBlocks(oneName string, one *buffer, allName string, all *buffer) error {
	n := len(one.bytes)
	switch {
	case all.count != c.comm.Size*one.count || all.count < one.count:
		return fmt.Errorf("%w: %s has %d elements, not %d: the %d of %s for each of %d ranks",
			ErrCount, allName, all.count, c.comm.Size*one.count, one.count, oneName, c.comm.Size)
	case memory.Overlap(one.bytes, all.bytes) && !memory.Same(one.bytes, all.bytes[c.comm.Rank*n:][:n]):
		return fmt.Errorf("%w: %s must be this rank's own block of %s, or apart from %[3]s", ErrBuffer, oneName, allName)
	}
	return nil
}

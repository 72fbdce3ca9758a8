package mpi

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
)

// BcastValue returns a copy of root's v on every rank. Other ranks' v is ignored.
//
// Only the root knows the length of a value with pointers, so the whole value travels down a binomial
// tree. For long data on many ranks, [Bcast] is much faster.
func BcastValue[T any](c *Comm, v T, root int) (T, error) {
	return only(runValues(c, collectives.BcastValue, nil, []T{v}, nil, root))
}

// AllreduceValue returns the reduction of all ranks' v on every rank.
func AllreduceValue[T any](c *Comm, v T, op Op[T]) (T, error) {
	values := []T{v}
	return only(runValues(c, collectives.AllreduceValue, values, values, op, 0))
}

// GatherValue returns all ranks' v, by rank, on root, and nil elsewhere.
func GatherValue[T any](c *Comm, v T, root int) ([]T, error) {
	var all []T
	if c.Rank() == root {
		all = make([]T, c.Size())
	}
	return runValues(c, collectives.GatherValue, []T{v}, all, nil, root)
}

// ScatterValue returns a copy of root's v[i] on rank i. The length of root's v is
// Size, and other ranks' v is ignored.
func ScatterValue[T any](c *Comm, v []T, root int) (T, error) {
	switch {
	case c.Rank() != root:
		v = nil
	case c.usable() == nil && len(v) != c.Size():
		return only[T](nil, c.errValues(collectives.ScatterValue, len(v)))
	}
	return only(runValues(c, collectives.ScatterValue, v, make([]T, 1), nil, root))
}

// AllgatherValue returns all ranks' v, by rank, on every rank.
func AllgatherValue[T any](c *Comm, v T) ([]T, error) {
	return runValues(c, collectives.AllgatherValue, []T{v}, make([]T, c.Size()), nil, 0)
}

// AlltoallValue sends v[j] to rank j, and returns what each rank sent to this
// one. The length of v is Size.
func AlltoallValue[T any](c *Comm, v []T) ([]T, error) {
	if c.usable() == nil && len(v) != c.Size() {
		return nil, c.errValues(collectives.AlltoallValue, len(v))
	}
	return runValues(c, collectives.AlltoallValue, v, make([]T, len(v)), nil, 0)
}

func (c *Comm) errValues(name collectives.Name, count int) error {
	return c.errorf(name.String(), ErrCount, "v has %d elements, not one for each of %d ranks", count, c.Size())
}

func only[T any](values []T, err error) (v T, _ error) {
	if err == nil {
		v = values[0]
	}
	return v, err
}

// runValues is run for a value form. It returns recv, or nil and an error.
func runValues[T any](c *Comm, name collectives.Name, send, recv []T, op Op[T], root int) (_ []T, err error) {
	if datatype.For[T]().Form == datatype.Raw {
		err = run(c, name, send, recv, op, root)
	} else {
		err = c.wrap(name.String(), runEncoded(c, name, send, recv, op, root))
	}
	if err != nil {
		return nil, err
	}
	return recv, nil
}

// runEncoded is a collective on values whose sizes differ: it encodes send, passes
// the blobs around, and decodes into recv those that the rank ends up with.
func runEncoded[T any](c *Comm, name collectives.Name, send, recv []T, op Op[T], root int) error {
	t := datatype.For[T]()
	if name == collectives.AllreduceValue && (op == nil || op().custom == nil) {
		return cmp.Or(c.usable(), errOp)
	}
	if err := cmp.Or(c.checkRoot(root), t.Err()); err != nil {
		return err
	}
	defer c.comm.Span(name.String()).End()
	d := collectives.Description{Name: name, Type: t.Value, Root: root}
	if op != nil {
		d.OpCode = uint8(op().code)
	}
	if name == collectives.BcastValue && c.Rank() == root {
		send = recv
	}
	blobs, encodeErr := encodeAll(send, c.Rank())
	var received iter.Seq2[int, []byte]
	var foldErr error
	err := c.comm.Steps(c.ctx, &d, func(call *collectives.Call) {
		switch name {
		case collectives.BcastValue:
			received = oneBlob(call.BcastBlob(append(blobs, nil)[0], root))
		case collectives.AllreduceValue:
			var total []byte
			blobs = call.GatherBlobs(blobs[0], 0)
			if c.Rank() == 0 && call.Err() == nil {
				total, foldErr = fold(blobs, op().custom.combine)
			}
			received = oneBlob(call.BcastBlob(total, 0))
		case collectives.GatherValue:
			received = slices.All(call.GatherBlobs(blobs[0], root))
		case collectives.ScatterValue:
			received = oneBlob(call.ScatterBlobs(blobs, root))
		case collectives.AllgatherValue:
			received = call.AllgatherBlobs(blobs[0])
		case collectives.AlltoallValue:
			received = slices.All(call.AlltoallBlobs(blobs))
		}
	})
	if err := cmp.Or(foldErr, err, encodeErr); err != nil {
		return err
	}
	clear(recv) // which may hold the caller's value
	return decodeAll(received, recv)
}

func oneBlob(blob []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) { yield(0, blob) }
}

// encodeAll leaves an empty blob in place of a value that it cannot encode. The rank then
// still takes part, so that the ranks who need the value get an error rather than a hang.
func encodeAll[T any](values []T, rank int) (blobs [][]byte, first error) {
	t, blobs := datatype.For[T](), make([][]byte, len(values))
	for i := range values {
		blob, err := datatype.EncodeBlob(t, &values[i])
		blobs[i], first = blob, cmp.Or(first, err)
	}
	// The blob that may come back to this rank must not be the caller's memory.
	if own := min(rank, len(blobs)-1); own >= 0 && t.Form == datatype.RawSlice {
		blobs[own] = bytes.Clone(blobs[own])
	}
	return blobs, first
}

var errUnsent = fmt.Errorf("%w: another rank's value cannot be sent", ErrType)

// decodeAll fills values, which are zero.
func decodeAll[T any](blobs iter.Seq2[int, []byte], values []T) error {
	t := datatype.For[T]()
	for i, blob := range blobs {
		if len(blob) == 0 && t.Form == datatype.Encoded {
			return errUnsent
		}
		if err := datatype.DecodeBlob(t, blob, &values[i]); err != nil {
			return err
		}
	}
	return nil
}

// fold combines the values in blobs from left to right, into a blob.
func fold[T any](blobs [][]byte, combine func(a, b T) T) ([]byte, error) {
	values := make([]T, len(blobs))
	if err := decodeAll(slices.All(blobs), values); err != nil {
		return nil, err
	}
	total := values[0]
	for _, v := range values[1:] {
		total = combine(total, v)
	}
	blob, err := datatype.EncodeBlob(datatype.For[T](), &total)
	return bytes.Clone(blob), err
}

package mpi

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
)

// BcastValue returns a copy of root's v on every rank. Other ranks' v is ignored.
func BcastValue[T any](c *Comm, v T, root int) (T, error) {
	const name = collectives.BcastValue
	t, values := datatype.For[T](), []T{v}
	if t.Form == datatype.Raw {
		return only(values, c.do(&collective{
			name: collectives.Bcast, called: name, element: t, recv: view(values), root: root,
		}))
	}
	if c.Rank() != root {
		values = nil
	}
	return only(exchange(c, name, values, root, reducer{}, func(call *collectives.Call, blobs [][]byte) [][]byte {
		return [][]byte{call.BcastBlob(append(blobs, nil)[0], root)}
	}))
}

// AllreduceValue returns the reduction of all ranks' v on every rank.
func AllreduceValue[T any](c *Comm, v T, op Op[T]) (T, error) {
	const name = collectives.AllreduceValue
	t, values := datatype.For[T](), []T{v}
	if t.Form != datatype.Raw {
		return allreduceEncoded(c, values, op)
	}
	k := collective{name: collectives.Allreduce, called: name, element: t, send: view(values), op: op.reducer()}
	k.recv = k.send
	return only(values, c.do(&k))
}

// allreduceEncoded has a frame of its own, without which a rank's stack would double.
func allreduceEncoded[T any](c *Comm, values []T, op Op[T]) (T, error) {
	const name = collectives.AllreduceValue
	if op.reducer().custom == nil {
		return only[T](nil, c.wrap(name.String(), cmp.Or(c.usable(), errOp)))
	}
	var foldErr error
	results, err := exchange(c, name, values, 0, op.reducer(), func(call *collectives.Call, blobs [][]byte) [][]byte {
		var total []byte
		blobs = call.GatherBlobs(blobs[0], 0)
		if c.Rank() == 0 && call.Err() == nil {
			total, foldErr = fold(blobs, op().custom.combine)
		}
		return [][]byte{call.BcastBlob(total, 0)}
	})
	return only(results, cmp.Or(c.wrap(name.String(), foldErr), err))
}

// GatherValue returns all ranks' v, by rank, on root, and nil elsewhere.
func GatherValue[T any](c *Comm, v T, root int) ([]T, error) {
	const name = collectives.GatherValue
	t := datatype.For[T]()
	if t.Form != datatype.Raw {
		return exchange(c, name, []T{v}, root, reducer{}, func(call *collectives.Call, blobs [][]byte) [][]byte {
			return call.GatherBlobs(blobs[0], root)
		})
	}
	var all []T
	if c.Rank() == root {
		all = make([]T, c.Size())
	}
	return unlessFailed(all, c.do(&collective{
		name: collectives.Gather, called: name, element: t, send: view([]T{v}), recv: view(all), root: root,
	}))
}

// ScatterValue returns a copy of root's v[i] on rank i. The length of root's v is
// Size, and other ranks' v is ignored.
func ScatterValue[T any](c *Comm, v []T, root int) (T, error) {
	const name = collectives.ScatterValue
	t := datatype.For[T]()
	switch {
	case c.Rank() != root:
		v = nil
	case c.usable() == nil && len(v) != c.Size():
		return only[T](nil, c.errValues(name, len(v)))
	}
	if t.Form != datatype.Raw {
		return only(exchange(c, name, v, root, reducer{}, func(call *collectives.Call, blobs [][]byte) [][]byte {
			return [][]byte{call.ScatterBlobs(blobs, root)}
		}))
	}
	own := make([]T, 1)
	return only(own, c.do(&collective{
		name: collectives.Scatter, called: name, element: t, send: view(v), recv: view(own), root: root,
	}))
}

// AllgatherValue returns all ranks' v, by rank, on every rank.
func AllgatherValue[T any](c *Comm, v T) ([]T, error) {
	const name = collectives.AllgatherValue
	t := datatype.For[T]()
	if t.Form != datatype.Raw {
		return exchange(c, name, []T{v}, 0, reducer{}, func(call *collectives.Call, blobs [][]byte) [][]byte {
			return call.AllgatherBlobs(blobs[0])
		})
	}
	all := make([]T, c.Size())
	return unlessFailed(all, c.do(&collective{
		name: collectives.Allgather, called: name, element: t, send: view([]T{v}), recv: view(all),
	}))
}

// AlltoallValue sends v[j] to rank j, and returns what each rank sent to this
// one. The length of v is Size.
func AlltoallValue[T any](c *Comm, v []T) ([]T, error) {
	const name = collectives.AlltoallValue
	t := datatype.For[T]()
	switch {
	case c.usable() == nil && len(v) != c.Size():
		return nil, c.errValues(name, len(v))
	case t.Form != datatype.Raw:
		return exchange(c, name, v, 0, reducer{}, (*collectives.Call).AlltoallBlobs)
	}
	all := make([]T, len(v))
	return unlessFailed(all, c.do(&collective{
		name: collectives.Alltoall, called: name, element: t, send: view(v), recv: view(all),
	}))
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

func unlessFailed[T any](values []T, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	return values, nil
}

// exchange is a collective on values whose sizes differ: it encodes them, has
// move pass the blobs around, and decodes those that the rank ends up with.
//
// A rank that cannot encode a value still takes part, with an empty blob in its
// place, so that the ranks who need it get an error rather than a hang.
func exchange[T any](c *Comm, name collectives.Name, values []T, root int, op reducer,
	move func(*collectives.Call, [][]byte) [][]byte,
) ([]T, error) {
	t := datatype.For[T]()
	if err := cmp.Or(c.checkRoot(root), t.Err()); err != nil {
		return nil, c.wrap(name.String(), err)
	}
	defer c.comm.Span(name.String()).End()
	var encodeErr error
	blobs := make([][]byte, len(values))
	for i := range values {
		blob, err := datatype.EncodeBlob(t, &values[i])
		blobs[i], encodeErr = blob, cmp.Or(encodeErr, err)
	}
	// The blob that may come back to this rank must not be the caller's memory.
	if own := min(c.Rank(), len(blobs)-1); own >= 0 && t.Form == datatype.RawSlice {
		blobs[own] = bytes.Clone(blobs[own])
	}

	d := collectives.Description{Name: name, Type: t.Value, Root: root, Op: uint8(op.code)}
	err := c.comm.Steps(c.ctx, &d, func(call *collectives.Call) { blobs = move(call, blobs) })
	err = cmp.Or(err, encodeErr)
	if err != nil {
		return nil, c.wrap(name.String(), err)
	}
	results, err := decodeAll[T](blobs)
	return results, c.wrap(name.String(), err)
}

var errUnsent = fmt.Errorf("%w: another rank's value cannot be sent", ErrType)

func decodeAll[T any](blobs [][]byte) ([]T, error) {
	if blobs == nil {
		return nil, nil
	}
	t, values := datatype.For[T](), make([]T, len(blobs))
	for i, blob := range blobs {
		if len(blob) == 0 && t.Form == datatype.Encoded {
			return nil, errUnsent
		}
		if err := datatype.DecodeBlob(t, blob, &values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// fold combines the values in blobs from left to right, into a blob.
func fold[T any](blobs [][]byte, combine func(a, b T) T) ([]byte, error) {
	values, err := decodeAll[T](blobs)
	if err != nil {
		return nil, err
	}
	total := values[0]
	for _, v := range values[1:] {
		total = combine(total, v)
	}
	blob, err := datatype.EncodeBlob(datatype.For[T](), &total)
	return bytes.Clone(blob), err
}

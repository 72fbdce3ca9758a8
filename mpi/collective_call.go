package mpi

import (
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/memory"
)

// A collective is a call on slices, without their type.
type collective struct {
	name       collectives.Name // of the blocking slice form
	called     collectives.Name // what the user called, if that is another
	element    *datatype.Type
	send, recv buffer
	parts      *comm.Scratch // of a v-form
	op         reducer
	root       int
}

var noElement = datatype.For[struct{}]()

// A buffer is a slice without its type.
type buffer struct {
	bytes []byte
	count int
}

func view[T any](s []T) buffer { return buffer{memory.Bytes(s), len(s)} }

// partsOf lists the parts of a v-form without their type.
func partsOf[T any](send, recv [][]T) *comm.Scratch {
	s := comm.TakeScratch()
	for _, part := range send {
		s.Send = append(s.Send, memory.Bytes(part))
	}
	for _, part := range recv {
		s.Recv = append(s.Recv, memory.Bytes(part))
	}
	return s
}

// do checks and runs a collective.
func (c *Comm) do(k *collective) error {
	var d collectives.Description
	var a collectives.Arguments
	err := c.check(k, &d, &a)
	if err == nil {
		err = c.comm.Collective(c.ctx, &d, &a)
	}
	if k.parts != nil {
		k.parts.Release()
	}
	if err != nil {
		return c.wrap(d.Name.String(), err)
	}
	return nil
}

// start checks and starts a non-blocking one.
func (c *Comm) start(k *collective) Request {
	var d collectives.Description
	var a collectives.Arguments
	if k.parts != nil {
		defer k.parts.Release()
	}
	k.called = k.name | collectives.Nonblocking
	if err := c.check(k, &d, &a); err != nil {
		return c.refuse(d.Name.String(), err)
	}
	return Request(c.comm.Start(c.ctx, &d, &a))
}

package mpi

import (
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
)

// This file is only for exactsum.go, until that calls run itself.

type collective struct {
	name, called collectives.Name
	element      *datatype.Type
	send, recv   []int64
	op           Op[int64]
}

func view(s []int64) []int64 { return s }

func (op Op[T]) reducer() Op[T] { return op }

func (c *Comm) do(k *collective) error { return run(c, k.called, k.send, k.recv, k.op, 0) }

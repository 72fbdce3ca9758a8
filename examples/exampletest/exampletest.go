// Package exampletest is for the tests of the examples, and is no example itself.
package exampletest

import (
	"fmt"
	"io"
	"testing"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// OnEveryLayout runs test in one process, over shared memory, over TCP and on a
// mixture, each with several numbers of ranks.
func OnEveryLayout(t *testing.T, test func(t *testing.T, ranks int, layout mpi.Option)) {
	for _, ranks := range []int{1, 2, 3, 4, 7} {
		for name, layout := range map[string]mpi.Option{
			"self":  mpi.WithLayout(1, 1),
			"shm":   mpi.WithLayout(1, ranks),
			"tcp":   mpi.WithLayout(ranks, 1),
			"mixed": mpi.WithLayout(2, 2),
		} {
			t.Run(fmt.Sprintf("%s/%d", name, ranks), func(t *testing.T) { test(t, ranks, layout) })
		}
	}
}

// Explore requires that body succeeds in every order that mpitest.Explore tries. It drops the output.
func Explore(t *testing.T, ranks int, body func(world *mpi.Comm) error, opts ...mpi.Option) {
	t.Helper()
	mpitest.Explore(t, ranks, func(t testing.TB, world *mpi.Comm) {
		if err := body(world); err != nil {
			t.Fatal(err)
		}
	}, append(opts, mpi.WithStdout(io.Discard))...)
}

package mpi_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/mpi"
)

// sliceCalls make each slice collective with n elements for each rank, in
// buffers with room for those of all. In each, rank 0 needs the last rank.
var sliceCalls = map[string]func(c *mpi.Comm, out, in []int32, n int) error{
	"Barrier":   func(c *mpi.Comm, _, _ []int32, _ int) error { return c.Barrier() },
	"Bcast":     func(c *mpi.Comm, _, in []int32, n int) error { return mpi.Bcast(c, in[:n], c.Size()-1) },
	"Reduce":    func(c *mpi.Comm, out, in []int32, n int) error { return mpi.Reduce(c, out[:n], in[:n], mpi.Sum, 0) },
	"Allreduce": func(c *mpi.Comm, out, in []int32, n int) error { return mpi.Allreduce(c, out[:n], in[:n], mpi.Sum) },
	"Gather":    func(c *mpi.Comm, out, in []int32, n int) error { return mpi.Gather(c, out[:n], in, 0) },
	"Allgather": func(c *mpi.Comm, out, in []int32, n int) error { return mpi.Allgather(c, out[:n], in) },
	"Alltoall":  func(c *mpi.Comm, out, in []int32, _ int) error { return mpi.Alltoall(c, out, in) },
}

var concatenate = mpi.NewOp(func(a, b string) string { return a + b })

// collectiveCalls make every collective there is. In each, rank 0 needs the last rank.
var collectiveCalls = func() map[string]func(c *mpi.Comm, n int) error {
	text := func(n int) string { return strings.Repeat("x", n) }
	calls := map[string]func(c *mpi.Comm, n int) error{
		"BcastValue":     func(c *mpi.Comm, n int) error { return errorOf(mpi.BcastValue(c, text(n), c.Size()-1)) },
		"AllreduceValue": func(c *mpi.Comm, n int) error { return errorOf(mpi.AllreduceValue(c, text(n), concatenate)) },
		"GatherValue":    func(c *mpi.Comm, n int) error { return errorOf(mpi.GatherValue(c, text(n), 0)) },
		"AllgatherValue": func(c *mpi.Comm, n int) error { return errorOf(mpi.AllgatherValue(c, text(n))) },
		"AlltoallValue": func(c *mpi.Comm, n int) error {
			return errorOf(mpi.AlltoallValue(c, slices.Repeat([]string{text(n)}, c.Size())))
		},
		"Dup":   func(c *mpi.Comm, _ int) error { return errorOf(c.Dup()) },
		"Split": func(c *mpi.Comm, _ int) error { return errorOf(c.Split(0, 0)) },
	}
	for name, call := range sliceCalls {
		calls[name] = func(c *mpi.Comm, n int) error {
			all := n * max(c.Size(), 1)
			return call(c, make([]int32, all), make([]int32, all), n)
		}
	}
	return calls
}()

// eachAlgorithm runs test with each algorithm of each collective forced, and
// with the library's own choice where there is one to make.
func eachAlgorithm(t *testing.T, test func(t *testing.T, collective string, forced mpi.Option)) {
	t.Helper()
	for _, collective := range collectives.Tunable {
		name := collective.String()
		for _, algorithm := range algorithmsOf(collective) {
			t.Run(name+"="+algorithm, func(t *testing.T) {
				test(t, name, mpi.WithParam("coll_"+strings.ToLower(name), algorithm))
			})
		}
	}
}

func algorithmsOf(collective collectives.Name) []string {
	names := collectives.Algorithms(collective)
	if len(names) > 1 {
		names = append(names, "auto")
	}
	return names
}

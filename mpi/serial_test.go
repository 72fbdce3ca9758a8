package mpi_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/mpigo/mpigo/mpi"
)

// A trial is one call of a collective, with n elements for each rank.
type trial struct {
	n, root              int
	inPlace, nonblocking bool
	out, in              []int32 // each with room for the elements of all ranks
}

func (x *trial) String() string {
	return fmt.Sprintf("length %d, root %d, in place %v, non-blocking %v", x.n, x.root, x.inPlace, x.nonblocking)
}

// run makes the call in the trial's form.
func (x *trial) run(t testing.TB, blocking func() error, twin func() mpi.Request) {
	if x.nonblocking {
		blocking = func() error { return errorOf(twin().Wait()) }
	}
	if err := blocking(); err != nil {
		t.Fatalf("%v: %v", err, x)
	}
}

// affine composes the maps x -> hi*x + lo on 16 bits. It is associative, and
// any change in the order of its operands shows.
func affine(a, b int32) int32 {
	scale := func(v int32) uint16 { return uint16(v>>16) | 1 }
	return int32(scale(a)*scale(b))<<16 | int32(scale(b)*uint16(a)+uint16(b))
}

// operand is the i'th element of a rank's contribution to a reduction.
func operand(rank, i int) int32 { return element(rank, i)*-0x61c88647 | 1<<16 }

// A reduction is an operator with its serial definition.
type reduction struct {
	op     mpi.Op[int32]
	serial func(a, b int32) int32
}

var reductions = []reduction{{mpi.Sum[int32], func(a, b int32) int32 { return a + b }}, {mpi.NewOp(affine), affine}}

func operands(buf []int32, rank int) []int32 {
	for i := range buf {
		buf[i] = operand(rank, i)
	}
	return buf
}

func requireOperands(t testing.TB, sent []int32, rank int, x *trial) {
	for i, v := range sent {
		if v != operand(rank, i) {
			t.Fatalf("element %d of the send buffer has changed: %v", i, x)
		}
	}
}

// requireReduced wants got to be the reduction, over the first ranks, of the
// elements from offset on. Each rank verifies a sample that includes both ends,
// as the whole serial answer costs a pass over all ranks' operands.
func (r reduction) requireReduced(t testing.TB, c *mpi.Comm, x *trial, got []int32, offset, ranks int, sample bool) {
	step := either(sample, 1, 1+len(got)*c.Size()/20_000)
	verify := func(i int) {
		var want int32
		if ranks > 0 {
			want = operand(0, offset+i)
		}
		for rank := 1; rank < ranks; rank++ {
			want = r.serial(want, operand(rank, offset+i))
		}
		if got[i] != want {
			t.Fatalf("element %d is %d, not %d: %v", i, got[i], want, x)
		}
	}
	if len(got) > 0 {
		verify(0)
		verify(len(got) - 1)
	}
	for i := (step - c.Rank()%step) % step; i < len(got); i += step {
		verify(i)
	}
}

// checkEverywhere checks a reduction that gives each rank that of the first ranks(c).
func checkEverywhere(
	blocking func(*mpi.Comm, []int32, []int32, mpi.Op[int32]) error,
	twin func(*mpi.Comm, []int32, []int32, mpi.Op[int32]) mpi.Request,
	ranks func(*mpi.Comm) int,
) func(testing.TB, *mpi.Comm, *trial) {
	return func(t testing.TB, c *mpi.Comm, x *trial) {
		for _, r := range reductions {
			out := operands(x.out[:x.n], c.Rank())
			in := either(x.inPlace, fill(x.in[:x.n], -1), out)
			x.run(t, func() error { return blocking(c, out, in, r.op) }, func() mpi.Request { return twin(c, out, in, r.op) })
			r.requireReduced(t, c, x, in, 0, ranks(c), true)
			if !x.inPlace {
				requireOperands(t, out, c.Rank(), x)
			}
		}
	}
}

func checkReduce(t testing.TB, c *mpi.Comm, x *trial) {
	for _, r := range reductions {
		out, isRoot := operands(x.out[:x.n], c.Rank()), c.Rank() == x.root
		in := either(isRoot, nil, either(x.inPlace, fill(x.in[:x.n], -1), out))
		x.run(t, func() error { return mpi.Reduce(c, out, in, r.op, x.root) },
			func() mpi.Request { return mpi.Ireduce(c, out, in, r.op, x.root) })
		r.requireReduced(t, c, x, in, 0, c.Size(), false)
		if !isRoot || !x.inPlace {
			requireOperands(t, out, c.Rank(), x)
		}
	}
}

func checkReduceScatter(t testing.TB, c *mpi.Comm, x *trial) {
	for _, r := range reductions {
		out := operands(x.out[:x.n*c.Size()], c.Rank())
		in := either(x.inPlace, fill(x.in[:x.n], -1), out[c.Rank()*x.n:][:x.n])
		x.run(t, func() error { return mpi.ReduceScatter(c, out, in, r.op) },
			func() mpi.Request { return mpi.IreduceScatter(c, out, in, r.op) })
		r.requireReduced(t, c, x, in, c.Rank()*x.n, c.Size(), false)
		if x.inPlace {
			for i := range in {
				in[i] = operand(c.Rank(), c.Rank()*x.n+i)
			}
		}
		requireOperands(t, out, c.Rank(), x)
	}
}

// requireBlocks wants a block from each rank, which holds that rank's pattern from offset on.
func (x *trial) requireBlocks(t testing.TB, got []int32, offset int) {
	for rank := 0; rank*x.n < len(got); rank++ {
		requirePatternFrom(t, got[rank*x.n:][:x.n], rank, offset, "block", rank, x)
	}
}

func checkGather(t testing.TB, c *mpi.Comm, x *trial, all bool) {
	out, in := x.out[:x.n], fill(x.in[:x.n*c.Size()], -1)
	switch {
	case !all && c.Rank() != x.root:
		in = nil
	case x.inPlace:
		out = in[c.Rank()*x.n:][:x.n]
	}
	fill(out, c.Rank())
	if all {
		x.run(t, func() error { return mpi.Allgather(c, out, in) }, func() mpi.Request { return mpi.Iallgather(c, out, in) })
	} else {
		x.run(t, func() error { return mpi.Gather(c, out, in, x.root) },
			func() mpi.Request { return mpi.Igather(c, out, in, x.root) })
	}
	x.requireBlocks(t, in, 0)
	requirePattern(t, out, c.Rank(), "send", x)
}

func checkScatter(t testing.TB, c *mpi.Comm, x *trial) {
	out, in := []int32(nil), fill(x.in[:x.n], -1)
	if c.Rank() == x.root {
		out = fill(x.out[:x.n*c.Size()], x.root)
		in = either(x.inPlace, in, out[x.root*x.n:][:x.n])
	}
	x.run(t, func() error { return mpi.Scatter(c, out, in, x.root) }, func() mpi.Request { return mpi.Iscatter(c, out, in, x.root) })
	requirePatternFrom(t, in, x.root, c.Rank()*x.n, x)
	requirePattern(t, out, x.root, "send", x)
}

func checkAlltoall(t testing.TB, c *mpi.Comm, x *trial) {
	out := fill(x.out[:x.n*c.Size()], c.Rank())
	// Rank 1 shows that the ranks need not agree on working in place.
	inPlace := x.inPlace && c.Rank() != 1
	in := either(inPlace, fill(x.in[:x.n*c.Size()], -1), out)
	x.run(t, func() error { return mpi.Alltoall(c, out, in) }, func() mpi.Request { return mpi.Ialltoall(c, out, in) })
	if x.requireBlocks(t, in, c.Rank()*x.n); !inPlace {
		requirePattern(t, out, c.Rank(), "send", x)
	}
}

func checkBcast(t testing.TB, c *mpi.Comm, x *trial) {
	buf := fill(x.in[:x.n], c.Rank())
	x.run(t, func() error { return mpi.Bcast(c, buf, x.root) }, func() mpi.Request { return mpi.Ibcast(c, buf, x.root) })
	requirePattern(t, buf, x.root, x)
}

// share is the length of a part in the v-forms: none, some or all of n.
func (x *trial) share(k int) int { return []int{x.n, 0, x.n / 2, max(x.n-1, 0)}[k%4] }

// parts cuts buf into a part for each rank, in falling order of address and with
// gaps between, and fills them with the pattern for seed(rank).
func (x *trial) parts(buf []int32, ranks int, length, seed func(rank int) int) [][]int32 {
	parts := make([][]int32, ranks)
	for rank := range parts {
		parts[rank] = fill(buf[(ranks-1-rank)*x.n:][:length(rank)], seed(rank))
	}
	return parts
}

func itself(rank int) int { return rank }

func unset(int) int { return -1 }

func requireParts(t testing.TB, parts [][]int32, seed func(rank int) int, x *trial) {
	for rank, part := range parts {
		requirePattern(t, part, seed(rank), "part", rank, x)
	}
}

func checkGatherv(t testing.TB, c *mpi.Comm, x *trial, all bool) {
	out, in := x.out[:x.share(c.Rank())], x.parts(x.in, c.Size(), x.share, unset)
	switch {
	case !all && c.Rank() != x.root:
		in = nil
	case x.inPlace:
		out = in[c.Rank()]
	}
	fill(out, c.Rank())
	if all {
		x.run(t, func() error { return mpi.Allgatherv(c, out, in) }, func() mpi.Request { return mpi.Iallgatherv(c, out, in) })
	} else {
		x.run(t, func() error { return mpi.Gatherv(c, out, in, x.root) },
			func() mpi.Request { return mpi.Igatherv(c, out, in, x.root) })
	}
	requireParts(t, in, itself, x)
	requirePattern(t, out, c.Rank(), "send", x)
}

func checkScatterv(t testing.TB, c *mpi.Comm, x *trial) {
	out, in := [][]int32(nil), fill(x.in[:x.share(c.Rank())], -1)
	if c.Rank() == x.root {
		out = x.parts(x.out, c.Size(), x.share, itself)
		in = either(x.inPlace, in, out[x.root])
	}
	x.run(t, func() error { return mpi.Scatterv(c, out, in, x.root) },
		func() mpi.Request { return mpi.Iscatterv(c, out, in, x.root) })
	requirePattern(t, in, c.Rank(), x)
	requireParts(t, out, itself, x)
}

func checkAlltoallv(t testing.TB, c *mpi.Comm, x *trial) {
	// Only in place must a pair of ranks send each other as much.
	me, skew := c.Rank(), either(x.inPlace, 2, 1)
	sent := func(to int) int { return me*c.Size() + to }
	out := x.parts(x.out, c.Size(), func(to int) int { return x.share(skew*me + to) }, sent)
	in := either(x.inPlace, x.parts(x.in, c.Size(), func(from int) int { return x.share(skew*from + me) }, unset), out)
	x.run(t, func() error { return mpi.Alltoallv(c, out, in) }, func() mpi.Request { return mpi.Ialltoallv(c, out, in) })
	if requireParts(t, in, func(from int) int { return from*c.Size() + me }, x); !x.inPlace {
		requireParts(t, out, sent, x)
	}
}

// checks compare each collective that moves data with its serial answer.
var checks = map[string]struct {
	check  func(t testing.TB, c *mpi.Comm, x *trial)
	blocks bool // a buffer holds a block for each rank
	rooted bool
}{
	"Bcast":         {checkBcast, false, true},
	"Reduce":        {checkReduce, false, true},
	"Allreduce":     {checkEverywhere(mpi.Allreduce, mpi.Iallreduce, (*mpi.Comm).Size), false, false},
	"Scan":          {checkEverywhere(mpi.Scan, mpi.Iscan, func(c *mpi.Comm) int { return c.Rank() + 1 }), false, false},
	"Exscan":        {checkEverywhere(mpi.Exscan, mpi.Iexscan, (*mpi.Comm).Rank), false, false},
	"ReduceScatter": {checkReduceScatter, true, false},
	"Gather":        {func(t testing.TB, c *mpi.Comm, x *trial) { checkGather(t, c, x, false) }, true, true},
	"Allgather":     {func(t testing.TB, c *mpi.Comm, x *trial) { checkGather(t, c, x, true) }, true, false},
	"Scatter":       {checkScatter, true, true},
	"Alltoall":      {checkAlltoall, true, false},
	"Gatherv":       {func(t testing.TB, c *mpi.Comm, x *trial) { checkGatherv(t, c, x, false) }, true, true},
	"Allgatherv":    {func(t testing.TB, c *mpi.Comm, x *trial) { checkGatherv(t, c, x, true) }, true, false},
	"Scatterv":      {checkScatterv, true, true},
	"Alltoallv":     {checkAlltoallv, true, false},
}

var checked = slices.Sorted(maps.Keys(checks))

// checkCollective tries each length in place and not, blocking and not. The root
// moves on with each call, until every rank has been it.
func checkCollective(t testing.TB, c *mpi.Comm, name string, lengths []int) {
	room := slices.Max(lengths) * either(checks[name].blocks, 1, c.Size())
	x := trial{out: make([]int32, room), in: make([]int32, room)}
	calls := 0
	try := func() {
		calls++
		x.root, x.nonblocking = c.Size()-1-calls%c.Size(), calls%3 == 0
		checks[name].check(t, c, &x)
	}
	for _, x.n = range lengths {
		for _, x.inPlace = range []bool{false, true} {
			try()
		}
	}
	for x.n = min(short, slices.Max(lengths)); checks[name].rooted && calls < c.Size(); x.inPlace = !x.inPlace {
		try()
	}
}

// checkAll is checkCollective for every collective.
func checkAll(t testing.TB, c *mpi.Comm, lengths ...int) {
	for _, name := range checked {
		checkCollective(t, c, name, lengths)
	}
}

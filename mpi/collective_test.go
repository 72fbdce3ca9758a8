package mpi_test

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

var awkwardSizes = []int{1, 2, 3, 5, 8, 13, 64}

// A trial is one call of a collective, with n elements for each rank.
type trial struct {
	n, root int
	inPlace bool
	out, in []int32 // each with room for the elements of all ranks
}

func (x *trial) String() string {
	return fmt.Sprintf("length %d, root %d, in place %v", x.n, x.root, x.inPlace)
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

// checkReduction has each rank verify a sample of the elements that includes
// both ends, as the whole serial answer costs a pass over all ranks' operands.
func checkReduction(t testing.TB, c *mpi.Comm, x *trial, all bool) {
	for _, r := range reductions {
		out, in, receives := x.out[:x.n], fill(x.in[:x.n], -1), all || c.Rank() == x.root
		for i := range out {
			out[i] = operand(c.Rank(), i)
		}
		switch {
		case !receives:
			in = nil
		case x.inPlace:
			in = out
		}
		step := 1
		if all {
			require.NoError(t, mpi.Allreduce(c, out, in, r.op), x)
			step += x.n * c.Size() / 20_000
		} else {
			require.NoError(t, mpi.Reduce(c, out, in, r.op, x.root), x)
		}
		for i := range in {
			if (i+c.Rank())%step != 0 && i != 0 && i != len(in)-1 {
				continue
			}
			want := operand(0, i)
			for rank := 1; rank < c.Size(); rank++ {
				want = r.serial(want, operand(rank, i))
			}
			if in[i] != want {
				t.Fatalf("element %d is %d, not %d: %v", i, in[i], want, x)
			}
		}
		if !receives || !x.inPlace {
			requireEach(t, out, func(i int) int32 { return operand(c.Rank(), i) }, "send", x)
		}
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
	if fill(out, c.Rank()); all {
		require.NoError(t, mpi.Allgather(c, out, in), x)
	} else {
		require.NoError(t, mpi.Gather(c, out, in, x.root), x)
	}
	requireEach(t, in, func(i int) int32 { return element(i/x.n, i%x.n) }, x)
	requirePattern(t, out, c.Rank(), "send", x)
}

func checkAlltoall(t testing.TB, c *mpi.Comm, x *trial) {
	out, in := fill(x.out[:x.n*c.Size()], c.Rank()), fill(x.in[:x.n*c.Size()], -1)
	if x.inPlace {
		in = out
	}
	require.NoError(t, mpi.Alltoall(c, out, in), x)
	requireEach(t, in, func(i int) int32 { return element(i/x.n, c.Rank()*x.n+i%x.n) }, x)
	if !x.inPlace {
		requirePattern(t, out, c.Rank(), "send", x)
	}
}

func checkBcast(t testing.TB, c *mpi.Comm, x *trial) {
	buf := fill(x.in[:x.n], c.Rank())
	require.NoError(t, mpi.Bcast(c, buf, x.root), x)
	requirePattern(t, buf, x.root, x)
}

// checks compare each collective that moves data with its serial answer.
var checks = map[string]struct {
	check  func(t testing.TB, c *mpi.Comm, x *trial)
	blocks bool // a buffer holds a block for each rank
}{
	"Bcast":     {checkBcast, false},
	"Reduce":    {func(t testing.TB, c *mpi.Comm, x *trial) { checkReduction(t, c, x, false) }, false},
	"Allreduce": {func(t testing.TB, c *mpi.Comm, x *trial) { checkReduction(t, c, x, true) }, false},
	"Gather":    {func(t testing.TB, c *mpi.Comm, x *trial) { checkGather(t, c, x, false) }, true},
	"Allgather": {func(t testing.TB, c *mpi.Comm, x *trial) { checkGather(t, c, x, true) }, true},
	"Alltoall":  {checkAlltoall, true},
}

// checkCollective tries each length in place and not, with a root that moves
// from the last rank down.
func checkCollective(t testing.TB, c *mpi.Comm, name string, lengths []int) {
	room := slices.Max(lengths)
	if checks[name].blocks {
		room *= c.Size()
	}
	x := trial{out: make([]int32, room), in: make([]int32, room)}
	for _, x.n = range lengths {
		for _, x.inPlace = range []bool{false, true} {
			x.root = (x.root + c.Size() - 1) % c.Size()
			checks[name].check(t, c, &x)
		}
	}
}

// awkwardLengths are none, one, fewer than the ranks, a prime, and a large one
// as far as the ranks' total allows.
func awkwardLengths(name string, ranks int) []int {
	total := either(underRace, 150_001, 20_011)
	large := max(total/ranks, either(underRace, 4099, 1031))
	if checks[name].blocks {
		large = max(total/ranks/ranks, 67)
	}
	return []int{0, 1, ranks - 1, 37, large}
}

func checkBarrier(t *testing.T, j job) {
	var entered atomic.Int64
	j.sharingMemory().pass(t, func(t testing.TB, world *mpi.Comm) {
		for round := range 5 {
			entered.Add(1)
			require.NoError(t, world.Barrier())
			require.GreaterOrEqual(t, entered.Load(), int64((round+1)*j.ranks))
		}
	})
}

func testAlgorithms(t *testing.T, sizes []int, lengths func(name string, ranks int) []int, opts ...mpi.Option) {
	eachAlgorithm(t, func(t *testing.T, name string, forced mpi.Option) {
		eachJob(t, sizes, func(t *testing.T, j job) {
			if underRace && j.ranks > 13 && j.shape != nil {
				t.Skip("too slow under the race detector")
			}
			if name == "Barrier" {
				checkBarrier(t, j)
				return
			}
			j.pass(t, func(t testing.TB, world *mpi.Comm) { checkCollective(t, world, name, lengths(name, j.ranks)) })
		}, append(opts, forced)...)
	})
}

func TestCollectivesGiveTheSerialAnswer(t *testing.T) {
	testAlgorithms(t, awkwardSizes, awkwardLengths)
}

func fewLengths(string, int) []int { return []int{0, 1, 1031} }

func TestCollectivesNeedNoEagerMessages(t *testing.T) {
	testAlgorithms(t, fewAndMany(), fewLengths, mpi.WithParam("eager_limit", "0"))
}

func TestCollectivesPassTheCheck(t *testing.T) {
	everywhere(t, []int{1, 2, 13}, func(t testing.TB, world *mpi.Comm) {
		for _, name := range slices.Sorted(maps.Keys(checks)) {
			checkCollective(t, world, name, []int{0, 1, 1031})
		}
		checkValueForms(t, dup(t, split(t, world, 0, -world.Rank())))
	}, mpi.WithParam("check", "on"))
}

func TestRootedCollectivesWorkFromEveryRoot(t *testing.T) {
	everywhere(t, []int{2, 6, 13}, func(t testing.TB, world *mpi.Comm) {
		for _, name := range []string{"Bcast", "Reduce", "Gather"} {
			for _, n := range []int{short, 4099} {
				room := n * world.Size()
				x := trial{n: n, inPlace: true, out: make([]int32, room), in: make([]int32, room)}
				for x.root = range world.Size() {
					checks[name].check(t, world, &x)
				}
			}
		}
	})
}

// Trees have a second level at 130 ranks, and a third at 4200.
func TestCollectivesOnDeepTrees(t *testing.T) {
	eachJob(t, []int{130, 4200}, func(t *testing.T, j job) {
		var want int32 = 1 << 16
		for rank := range j.ranks {
			want = affine(want, operand(rank, 0))
		}
		j.pass(t, func(t testing.TB, world *mpi.Comm) {
			require.NoError(t, world.Barrier())
			got, err := mpi.AllreduceValue(world, operand(world.Rank(), 0), mpi.NewOp(affine))
			require.NoError(t, err)
			require.Equal(t, want, got)
			got, err = mpi.BcastValue(world, int32(world.Rank()), 77)
			require.NoError(t, err)
			require.EqualValues(t, 77, got)
			all, err := mpi.AllgatherValue(world, uint8(world.Rank()))
			require.NoError(t, err)
			requireEach(t, all, func(i int) uint8 { return uint8(i) })
		})
	})
}

func TestCollectivesLeavePointToPointAlone(t *testing.T) {
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		left, right := neighbours(world)
		buf := make([]int32, short)
		wildcard := mpi.Irecv(world, buf, mpi.AnySource, mpi.AnyTag)
		for _, name := range slices.Sorted(maps.Keys(collectiveCalls)) {
			require.NoError(t, collectiveCalls[name](world, short))
		}
		requirePending(t, wildcard)
		require.NoError(t, world.Barrier())
		send(t, world, world.Rank(), short, right, 0)
		wait(t, wildcard)
		requirePattern(t, buf, left)
	})
}

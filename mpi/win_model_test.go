package mpi_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// A winModel is a serial copy of a window. Every rank draws the same random operations, applies all
// to its model and makes its own on the window. Between two fences each stretch of a part is used in one
// way, whose outcome does not depend on the order of the ranks.
type winModel[T mpi.Integer] struct {
	testing.TB
	*rand.Rand
	rank  int
	w     *mpi.Win[T]
	parts [][]T
	later []func() // checks that wait for the end of the round
}

// A stretch is some elements of one rank's part.
type stretch[T any] struct {
	rank, offset int
	want         []T // in the model
}

func (m *winModel[T]) values(n int) []T {
	values, first, step := make([]T, n), T(m.Uint64()), T(m.Uint64())
	for i := range values {
		values[i] = first + T(i)*step
	}
	return values
}

func (m *winModel[T]) same(want, got []T) {
	m.Helper()
	requireEach(m, got, func(i int) T { return want[i] })
}

func (m *winModel[T]) onePuts(s stretch[T]) {
	origin, form, src := m.IntN(len(m.parts)), m.IntN(3), m.values(len(s.want))
	copy(s.want, src)
	switch {
	case origin != m.rank:
	case form == 0:
		require.NoError(m, m.w.Put(src, s.rank, s.offset))
		clear(src)
	case form == 1:
		req := m.w.Iput(src, s.rank, s.offset)
		m.later = append(m.later, func() { wait(m, req) })
	default:
		view := mpi.Strided(make([]T, 2*len(src)), len(src), 1, 2)
		require.NoError(m, view.Unpack(src))
		require.NoError(m, m.w.PutView(view, s.rank, s.offset))
	}
}

func (m *winModel[T]) allGet(s stretch[T]) {
	got := make([]T, len(s.want))
	switch (m.IntN(3) + m.rank) % 3 {
	case 0:
		require.NoError(m, m.w.Get(got, s.rank, s.offset))
	case 1:
		req := m.w.Iget(got, s.rank, s.offset)
		m.later = append(m.later, func() { wait(m, req) })
	default:
		view := mpi.Strided(make([]T, 2*len(got)), len(got), 1, 2)
		require.NoError(m, m.w.GetView(view, s.rank, s.offset))
		require.NoError(m, view.Pack(got))
	}
	m.later = append(m.later, func() { m.same(s.want, got) })
}

func (m *winModel[T]) allAccumulate(s stretch[T]) {
	ops := []struct {
		op    mpi.Op[T]
		apply func(a, b T) T
	}{
		{mpi.Sum[T], func(a, b T) T { return a + b }},
		{mpi.Prod[T], func(a, b T) T { return a * b }},
		{mpi.Max[T], func(a, b T) T { return max(a, b) }},
		{mpi.BitXor[T], func(a, b T) T { return a ^ b }},
	}
	op := ops[m.IntN(len(ops))]
	for origin := range m.parts {
		src, single := m.values(len(s.want)), min(m.IntN(4), len(s.want))
		for i := range src {
			s.want[i] = op.apply(s.want[i], src[i])
		}
		if origin == m.rank {
			require.NoError(m, m.w.Accumulate(src[single:], s.rank, s.offset+single, op.op))
			for i, v := range src[:single] {
				must(m.w.FetchAndOp(v, s.rank, s.offset+i, op.op))
			}
		}
	}
}

// oneUpdates makes atomic operations on one element, which see each other without a flush.
func (m *winModel[T]) oneUpdates(s stretch[T]) {
	own := m.IntN(len(m.parts)) == m.rank
	for range 6 {
		before, v, got := s.want[0], T(m.Uint64()), s.want[0]
		form, guess := m.IntN(3), before+T(m.IntN(2))
		switch {
		case form == 0:
			s.want[0] += v
		case form == 1 || guess == before:
			s.want[0] = v
		}
		switch {
		case !own:
		case form == 0:
			require.NoError(m, m.w.Accumulate([]T{v}, s.rank, s.offset, mpi.Sum))
		case form == 1:
			got = must(m.w.Swap(v, s.rank, s.offset))
		default:
			got = must(m.w.CompareAndSwap(guess, v, s.rank, s.offset))
		}
		require.Equal(m, before, got)
	}
}

func (m *winModel[T]) allAddUnderTheLock(s stretch[T]) {
	for origin := range m.parts {
		v := T(m.Uint64())
		for i := range s.want {
			s.want[i] += v
		}
		if origin != m.rank {
			continue
		}
		buf := make([]T, len(s.want))
		require.NoError(m, m.w.Lock(s.rank))
		require.NoError(m, m.w.Get(buf, s.rank, s.offset))
		for i := range buf {
			buf[i] += v
		}
		require.NoError(m, m.w.Put(buf, s.rank, s.offset))
		require.NoError(m, m.w.Unlock(s.rank))
	}
}

func (m *winModel[T]) round() {
	uses := []func(stretch[T]){m.onePuts, m.onePuts, m.allGet, m.allAccumulate, m.oneUpdates, m.allAddUnderTheLock}
	for rank, part := range m.parts {
		for offset := 0; offset < len(part); {
			n := min(1+m.IntN(1<<m.IntN(17)), len(part)-offset)
			uses[m.IntN(len(uses))](stretch[T]{rank, offset, part[offset:][:n]})
			offset += n
		}
	}
	fence(m, m.w)
	for _, check := range m.later {
		check()
	}
	m.later = nil
	m.same(m.parts[m.rank], m.w.Local())
}

func followModel[T mpi.Integer](t testing.TB, c *mpi.Comm, kind winKind, seed uint64) {
	m := &winModel[T]{TB: t, Rand: rand.New(rand.NewPCG(seed, uint64(c.Size()))), rank: c.Rank()}
	for range c.Size() {
		m.parts = append(m.parts, make([]T, m.IntN(4)*m.IntN(either(underRace, 30_000, 6000))))
	}
	m.w = window[T](t, c, kind, len(m.parts[m.rank]))
	for range 3 {
		m.round()
		fence(t, m.w)
	}
	require.NoError(t, m.w.Free())
}

func followModels(t testing.TB, c *mpi.Comm) {
	for i, kind := range winKinds {
		followModel[int64](t, c, kind, uint64(i))
		followModel[uint16](t, c, kind, uint64(i)+2)
	}
}

func TestRandomOperationsOnAWindowFollowASerialModel(t *testing.T) {
	parallel(t)
	everywhere(t, []int{1, 2, 7}, followModels)
}

func TestWindowsFollowTheModelOnTwoRailsAndUnderCheck(t *testing.T) {
	parallel(t)
	placed(4, 2, 1, append(overRails(&faultyRail{name: "first"}, &faultyRail{name: "second"}), checkOn)...).pass(t, followModels)
}

package mpi_test

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func value[T any](v T) body {
	return func(t testing.TB, c *mpi.Comm) { require.NoError(t, mpi.SendValue(c, v, 1, 0)) }
}

func yields[T any](want T, count int) body {
	return func(t testing.TB, c *mpi.Comm) {
		got, status, err := mpi.RecvValue[T](c, 0, 0)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Equal(t, count, status.Count, "%T", want)
	}
}

func intact[T any](v T, count int) transfer { return transfer{value(v), yields(v, count)} }

func fails[T any](class error) body {
	return func(t testing.TB, c *mpi.Comm) {
		requireError(t, errorOfBoth(mpi.RecvValue[T](c, 0, 0)), class, "RecvValue", "rank 1")
	}
}

func TestValuesArriveIntact(t *testing.T) {
	when := time.Date(2020, 2, 29, 1, 2, 3, 4, time.UTC)
	runTransfers(t,
		intact(-7, 1),
		intact(padded{true, 7}, 1),
		intact([2000]int32(pattern(1, 2000)), 1),
		intact(struct{}{}, 0),
		intact([]point{{1, 2, 3}, {4, 5, 6}}, 2),
		intact(pattern(1, long), long),
		intact("", 1),
		intact(strings.Repeat("long", 30_000), 1),
		intact([][]string{{"a"}, {"b", ""}}, 1),
		intact(map[string][]int{"a": {1}}, 1),
		intact(when, 1),
		intact(big.NewInt(-5), 1),
		intact[any](registered{3}, 1),
		intact(&record{"a", map[string]int{"b": 1}, &record{Name: "c"}, when, registered{2}}, 1),
	)
}

func TestValueFormsReceivePlainAndEmptyMessages(t *testing.T) {
	runTransfers(t,
		transfer{plain(1.5, 2.5), yields([]float64{1.5, 2.5}, 2)},
		transfer{plain(pattern(1, long)...), yields(pattern(1, long), long)},
		transfer{plain(9), yields(9, 1)},
		transfer{plain(8, 9), fails[int](mpi.ErrTruncate)},
		transfer{plain[int](), yields("", 0)},
		transfer{plain[int](), yields(point{}, 0)},
		transfer{plain[int](), yields[*record](nil, 0)},
		transfer{plain([]int{}...), yields[[]int](nil, 0)},
		transfer{value([]int{}), yields[[]byte](nil, 0)},
		transfer{value([]int{}), fills[int]()},
		intact([]int{}, 0),
		intact[[]int](nil, 0),
	)
}

func TestValueTypesMatchByFieldNamesAndKinds(t *testing.T) {
	type person struct {
		Name string
		Age  int64
	}
	type twin struct {
		Name string
		Age  time.Duration
	}
	ann := value(person{"Ann", 3})
	runTransfers(t,
		transfer{ann, yields(twin{"Ann", 3}, 1)},
		transfer{ann, yields(struct {
			Age  int
			Name string
		}{3, "Ann"}, 1)},
		transfer{ann, fails[struct{ Name string }](mpi.ErrType)},
		transfer{ann, fails[struct{ Name, Age string }](mpi.ErrType)},
		transfer{ann, fails[struct {
			Name  string
			Years int64
		}](mpi.ErrType)},
		transfer{ann, fails[[]byte](mpi.ErrType)},
		transfer{value(point{1, 2, 3}), fails[struct{ Z, Y, X float64 }](mpi.ErrType)},
		transfer{value(1), fails[float64](mpi.ErrType)},
		transfer{value(1), fails[string](mpi.ErrType)},
		transfer{plain[byte](1), fails[string](mpi.ErrType)},
		transfer{plain(pattern(1, long)...), fails[[]float32](mpi.ErrType)},
		intact("still in step", 1),
	)
}

func unsendable[T any](v T, word string) body {
	return func(t testing.TB, c *mpi.Comm) {
		for _, err := range []error{
			mpi.SendValue(c, v, 0, 0),
			mpi.WaitAll(mpi.IsendValue(c, v, 0, 0)),
			errorOf(mpi.BcastValue(c, v, 0)),
			errorOf(mpi.AllgatherValue(c, v)),
		} {
			requireError(t, err, mpi.ErrType, word)
		}
	}
}

func TestValuesThatCannotBeKeptAreRefused(t *testing.T) {
	type secretive struct{ Public, private string }
	alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
		for _, check := range []body{
			unsendable(secretive{"a", "b"}, "private"),
			unsendable(map[int][]secretive{}, "private"),
			unsendable(record{Extra: secretive{}}, "private"),
			unsendable(func() {}, "func"),
			unsendable(struct{ N, F func() }{}, "func"),
			unsendable(struct{ C chan int }{}, "chan"),
			unsendable([]fickle{{}}, errBoom.Error()),
			unsendable(record{Extra: unregistered{}}, "unregistered"),
			unsendable[any]([]*unregistered{}, "gob.Register"),
		} {
			check(t, c)
		}
		_, found, err := c.Iprobe(mpi.AnySource, mpi.AnyTag)
		require.NoError(t, err)
		require.False(t, found, "a refused value was sent")
	})
}

func TestSenderAndReceiverShareNoMemory(t *testing.T) {
	parallel(t)
	shortAndLong(t, func(t *testing.T, n int) {
		pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
			numbers := pattern(1, n)
			reqs := []mpi.Request{mpi.IsendValue(c, numbers, 1, 0), mpi.IsendValue(c, map[int][]int32{5: numbers}, 1, 1)}
			fill(numbers, 2)
			meet()
			require.NoError(t, mpi.WaitAll(reqs...))
			require.NoError(t, mpi.SendValue(c, numbers, 1, 2))
			clear(numbers)
			send(t, c, 3, n, 1, 3)
			meet()
		}, func(t testing.TB, c *mpi.Comm, meet func()) {
			var first, second []int32
			table := map[int][]int32{6: nil}
			meet()
			require.NoError(t, mpi.WaitAll(mpi.IrecvValue(c, &first, 0, 0), mpi.IrecvValue(c, &table, 0, 1), mpi.IrecvValue(c, &second, 0, 2)))
			expect(t, c, 3, n, 0, 3)
			meet()
			require.Equal(t, []int{n, n, n, 1}, []int{len(first), len(table[5]), len(second), len(table)})
			requirePattern(t, first, 1)
			requirePattern(t, table[5], 1)
			requirePattern(t, second, 2)
		})
	})
}

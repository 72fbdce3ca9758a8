package mpi_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// BenchmarkValueRoundTrip times a value's way to another rank of the process and back.
func BenchmarkValueRoundTrip(b *testing.B) {
	type small struct {
		ID    int
		Name  string
		Score float64
	}
	type tagged struct {
		Name string
		Tags []string
	}
	type link struct {
		Name string
		Next *link
	}
	const n = 10_000
	var (
		structs  []small
		pointers []*tagged
		list     *link
		rows     [][]float64
		mixed    []any
		times    []time.Time
		integers struct{ Values []int }
	)
	counts, groups := make(map[string]int), make(map[int][]string)
	for i := range n {
		name := "item " + strconv.Itoa(i)
		structs, pointers = append(structs, small{i, name, float64(i) / 3}), append(pointers, &tagged{name, []string{"a", "b"}})
		rows, mixed = append(rows, []float64{float64(i) / 3, 1, 2}), append(mixed, either[any](i%2 == 0, i, name))
		times, integers.Values = append(times, time.Unix(int64(i), 0)), append(integers.Values, i*i)
		list, counts[name], groups[i] = &link{name, list}, i, []string{name}
	}
	b.Run("small", roundTrips(small{7, "a short name", 0.5}))
	b.Run("structs", roundTrips(structs))
	b.Run("pointers", roundTrips(pointers))
	b.Run("pointers-one-shared", roundTrips(append(pointers, pointers[0])))
	b.Run("pointers-all-shared", roundTrips(slices.Repeat(pointers[:1], n)))
	b.Run("list", roundTrips(list))
	b.Run("map", roundTrips(counts))
	b.Run("map-of-slices", roundTrips(groups))
	b.Run("rows", roundTrips(rows))
	b.Run("integers", roundTrips(integers))
	b.Run("interfaces", roundTrips(mixed))
	b.Run("times", roundTrips(times))
}

func roundTrips[T any](v T) func(*testing.B) {
	return func(b *testing.B) {
		b.ReportAllocs()
		require.NoError(b, mpi.Run(b.Context(), 2, func(c *mpi.Comm) (err error) {
			peer, held := 1-c.Rank(), v
			for turn := 0; turn < 2*b.N && err == nil; turn++ {
				if turn%2 == c.Rank() {
					err = mpi.SendValue(c, held, peer, 0)
				} else {
					held, _, err = mpi.RecvValue[T](c, peer, 0)
				}
			}
			return err
		}))
	}
}

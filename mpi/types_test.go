package mpi_test

import (
	"encoding/gob"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

type (
	point  struct{ X, Y, Z float64 }
	padded struct {
		flag bool
		n    int64
	}
	record struct {
		Name  string
		Tags  map[string]int
		Next  *record
		When  time.Time
		Extra any
	}
	registered   struct{ N int }
	unregistered struct{ N int }
	// fickle has a marshaller that fails on the zero value.
	fickle struct{ text string }
)

func (f fickle) MarshalBinary() ([]byte, error) {
	return []byte(f.text), either(f.text == "", nil, errBoom)
}

func (f *fickle) UnmarshalBinary(data []byte) error {
	f.text = string(data)
	return either(f.text == "", nil, errBoom)
}

func init() {
	gob.Register(registered{})
	gob.RegisterName("fickle", &fickle{})
}

// A transfer is both ends of one message.
type transfer struct{ send, receive body }

func runTransfers(t *testing.T, transfers ...transfer) {
	pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
		for _, x := range transfers {
			x.send(t, c)
		}
	}, func(t testing.TB, c *mpi.Comm, _ func()) {
		for _, x := range transfers {
			x.receive(t, c)
		}
	})
}

func plain[T any](buf ...T) body {
	return func(t testing.TB, c *mpi.Comm) { require.NoError(t, mpi.Send(c, buf, 1, 0)) }
}

func fills[T any](want ...T) body {
	return func(t testing.TB, c *mpi.Comm) {
		got := make([]T, len(want)+1)
		status, err := mpi.Recv(c, got, 0, 0)
		require.NoError(t, err)
		require.Equal(t, append([]T{}, want...), got[:status.Count])
	}
}

func refuses[T comparable](n int, words ...string) body {
	return func(t testing.TB, c *mpi.Comm) {
		var zero T
		got := make([]T, n)
		requireError(t, errorOf(mpi.Recv(c, got, 0, 0)), mpi.ErrType, append(words, "Recv", "rank 1")...)
		requireEach(t, got, func(int) T { return zero })
	}
}

func TestElementTypesMatchByLayout(t *testing.T) {
	type renamed struct {
		Set   bool
		Count time.Duration
	}
	runTransfers(t,
		transfer{plain(true, false), fills(true, false)},
		transfer{plain(1+2i, 3), fills(1+2i, 3)},
		transfer{plain(1, -2), either(strconv.IntSize == 64, fills[int32](1, -2), fills[int64](1, -2))},
		transfer{plain[int64](5), fills[time.Duration](5)},
		transfer{plain(point{1, 2, 3}), fills([3]float64{1, 2, 3})},
		transfer{plain([2][2]int8{{1, 2}, {3, 4}}), fills([4]int8{1, 2, 3, 4})},
		transfer{plain(padded{true, 7}, padded{false, 8}), fills(renamed{true, 7}, renamed{false, 8})},
		transfer{plain(struct{}{}, struct{}{}), fills[struct{}]()}, // as in MPI, elements of no size count as 0
		transfer{plain[float64](), fills[padded]()},
		transfer{plain([]byte{}...), fills[int]()},
		transfer{value([]int16{1, 2}), fills[int16](1, 2)},
		transfer{value(point{1, 2, 3}), fills(point{1, 2, 3})},
	)
}

func TestOtherElementTypesAreRefusedAndConsumed(t *testing.T) {
	type swapped struct {
		N    int64
		Flag bool
	}
	runTransfers(t,
		transfer{plain[int64](1), refuses[float64](1, "int64", "float64")},
		transfer{plain[int32](1), refuses[uint32](1)},
		transfer{plain[int32](1, 2), refuses[int64](1)},
		transfer{plain[uint8](1), refuses[bool](1)},
		transfer{plain([3]float64{1, 2, 3}), refuses[float64](3)},
		transfer{plain[float64](1, 2), refuses[complex128](1)},
		transfer{plain(padded{true, 1}), refuses[swapped](1)},
		transfer{plain(pattern(1, long)...), refuses[float32](long)},
		transfer{plain(pattern(1, long)...), refuses[float32](1)},
		transfer{value("text"), refuses[byte](100)},
		transfer{plain(7), fills(7)},
	)
}

func checkPointerful[T any](t testing.TB, c *mpi.Comm) {
	for _, buf := range [][]T{nil, make([]T, 1)} {
		for _, err := range []error{
			mpi.Send(c, buf, 0, 0),
			mpi.Ssend(c, buf, 0, 0),
			errorOf(mpi.Recv(c, buf, 0, 0)),
			errorOf(mpi.Sendrecv(c, buf, 0, 0, buf, 0, 0)),
			mpi.WaitAll(mpi.Isend(c, buf, 0, 0)),
			mpi.WaitAll(mpi.Irecv(c, buf, 0, 0)),
			mpi.WaitAll(mpi.RecvInit(c, buf, 0, 0).Start()),
			mpi.Bcast(c, buf, 0),
			mpi.Allreduce(c, buf, buf, mpi.NewOp(func(a, _ T) T { return a })),
			mpi.Gather(c, buf, buf, 0),
			mpi.Allgather(c, buf, buf),
			mpi.Alltoall(c, buf, buf),
		} {
			requireError(t, err, mpi.ErrType, reflect.TypeFor[T]().String(), "SendValue")
		}
	}
}

func TestSliceFormsRefuseTypesWithPointers(t *testing.T) {
	alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
		for _, check := range []body{
			checkPointerful[string], checkPointerful[*int], checkPointerful[[]int], checkPointerful[any],
			checkPointerful[map[int]int], checkPointerful[chan int], checkPointerful[func()],
			checkPointerful[time.Time], checkPointerful[[2]struct{ S string }],
		} {
			check(t, c)
		}
	})
}

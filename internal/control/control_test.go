package control

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/codec"
)

// testRouter returns that of process 0 of 3, whose job actor is the test's goroutine.
func testRouter(t *testing.T) *Router {
	return NewRouter(0, make([]*pml.Link, 3), func(f func()) { f() }, func(err error) { t.Error(err) })
}

func deliver(t *testing.T, r *Router, from int, id ID, message int) {
	body, err := codec.For(reflect.TypeFor[int]()).Encode(reflect.ValueOf(&message))
	require.NoError(t, err)
	r.Deliver(from, id, body)
}

func TestMessagesWaitForTheirOwnChannel(t *testing.T) {
	r := testRouter(t)
	var got []int
	handle := func(_, message int) { got = append(got, message) }
	deliver(t, r, 1, Ping, 1)
	deliver(t, r, 1, Pong, 2)
	deliver(t, r, 2, Ping, 3)

	NewChannel(r, Ping, handle)
	deliver(t, r, 1, Ping, 4)
	require.Equal(t, []int{1, 3, 4}, got)
	NewChannel(r, Pong, handle)
	require.Equal(t, []int{1, 3, 4, 2}, got)
}

func TestGatherWaitsOnlyForLiveProcesses(t *testing.T) {
	r := testRouter(t)
	q := NewQueue[int](r, Report)
	positive := func(message int) bool { return message > 0 }
	stopped := make(chan struct{})
	close(stopped)
	require.Equal(t, []int{1, 2}, q.Gather(stopped, []int{1, 2}, positive))

	r.MarkDead(1)
	r.MarkDead(1)
	require.Equal(t, []int{2}, q.Gather(stopped, []int{1, 2}, positive))

	deliver(t, r, 2, Report, -1)
	deliver(t, r, 2, Report, 1)
	require.Empty(t, q.Gather(nil, []int{1, 2}, positive))
	require.Empty(t, q.Ready(), "it went on after the message that was not accepted")
}

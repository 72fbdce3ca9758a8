package control

import (
	"slices"

	"github.com/mpigo/mpigo/internal/queue"
)

// A Delivery is a message with its sender.
type Delivery[T any] struct {
	From    int
	Message T
}

// A Queue is a channel whose messages wait for a goroutine.
type Queue[T any] struct {
	*Channel[T]
	*queue.Queue[Delivery[T]]
}

// NewQueue is NewChannel for a queue.
func NewQueue[T any](r *Router, id ID) *Queue[T] {
	q := queue.New[Delivery[T]]()
	return &Queue[T]{NewChannel(r, id, func(from int, message T) { q.Put(Delivery[T]{from, message}) }), q}
}

// Gather passes on messages until take has accepted one from each of some processes, or that has
// died. If stop is closed first, it returns the processes that it still waits for.
func (q *Queue[T]) Gather(stop <-chan struct{}, from []int, take func(T) bool) (silent []int) {
	done := make(map[int]bool, len(from))
	for _, process := range from {
		for !done[process] {
			select {
			case <-stop:
				return slices.DeleteFunc(slices.Clone(from), func(p int) bool { return done[p] || !q.router.IsLive(p) })
			case <-q.router.died[process]:
				done[process] = true
			case <-q.Ready():
				d := q.Take()
				done[d.From] = take(d.Message) || done[d.From]
			}
		}
	}
	return nil
}

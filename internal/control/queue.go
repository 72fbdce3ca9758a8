package control

import (
	"iter"
	"maps"
	"slices"
	"sync"
)

// A Delivery is a message with its sender.
type Delivery[T any] struct {
	From    int
	Message T
}

// A Queue is a channel whose messages wait for a goroutine.
type Queue[T any] struct {
	*Channel[T]
	Filled chan struct{} // signalled after each message

	mu         sync.Mutex
	deliveries []Delivery[T]
}

// NewQueue is NewChannel for a queue.
func NewQueue[T any](r *Router, id ID) *Queue[T] {
	q := &Queue[T]{Filled: make(chan struct{}, 1)}
	q.Channel = NewChannel(r, id, func(from int, message T) {
		q.mu.Lock()
		q.deliveries = append(q.deliveries, Delivery[T]{from, message})
		q.mu.Unlock()
		select {
		case q.Filled <- struct{}{}:
		default:
		}
	})
	return q
}

// Waiting takes the messages that have come, for as long as the caller goes on.
func (q *Queue[T]) Waiting() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for {
			q.mu.Lock()
			if len(q.deliveries) == 0 {
				q.deliveries = nil
				q.mu.Unlock()
				return
			}
			next := q.deliveries[0]
			q.deliveries = q.deliveries[1:]
			q.mu.Unlock()
			if !yield(next.From, next.Message) {
				return
			}
		}
	}
}

// Gather passes on messages until take has accepted one from each of some processes, or that has
// died. If stop is closed first, it returns the processes that it still waits for.
func (q *Queue[T]) Gather(stop <-chan struct{}, from []int, take func(T) bool) (silent []int) {
	awaited := make(map[int]bool, len(from))
	for _, process := range from {
		awaited[process] = true
	}
	var death chan struct{}
	dropDead := func() {
		death = *q.router.nextDeath.Load()
		maps.DeleteFunc(awaited, func(process int, _ bool) bool { return !q.router.IsLive(process) })
	}
	for dropDead(); len(awaited) > 0; {
		select {
		case <-stop:
			return slices.Sorted(maps.Keys(awaited))
		case <-death:
			dropDead()
		case <-q.Filled:
			for process, message := range q.Waiting() {
				if take(message) {
					delete(awaited, process)
				}
			}
		}
	}
	return nil
}

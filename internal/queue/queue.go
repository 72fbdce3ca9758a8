// Package queue passes values between goroutines without making the sender wait.
package queue

import "sync"

// A Queue keeps values in order for one receiver. It has no bound, so its
// senders must have one of their own.
type Queue[T any] struct {
	ready chan struct{}

	mu     sync.Mutex
	values []T
}

// New returns an empty queue.
func New[T any]() *Queue[T] { return &Queue[T]{ready: make(chan struct{}, 1)} }

// Put adds a value.
func (q *Queue[T]) Put(value T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.values = append(q.values, value)
	if len(q.values) == 1 {
		q.ready <- struct{}{}
	}
}

// Ready delivers when there is a value. Each receipt must be followed by one Take.
func (q *Queue[T]) Ready() <-chan struct{} { return q.ready }

// Take removes the oldest value.
func (q *Queue[T]) Take() T {
	q.mu.Lock()
	defer q.mu.Unlock()
	value := q.values[0]
	clear(q.values[:1])
	q.values = q.values[1:]
	if len(q.values) > 0 {
		q.ready <- struct{}{}
	}
	return value
}

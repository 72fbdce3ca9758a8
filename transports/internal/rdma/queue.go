package rdma

// A queue is first in, first out. Once it has grown it does not allocate.
type queue[T any] struct {
	ring       []T // its length is a power of two
	head, size int
}

func (q *queue[T]) push(item T) {
	if q.size == len(q.ring) {
		grown := make([]T, max(4, 2*q.size))
		copy(grown[copy(grown, q.ring[q.head:]):], q.ring[:q.head])
		q.ring, q.head = grown, 0
	}
	q.ring[(q.head+q.size)&(len(q.ring)-1)] = item
	q.size++
}

func (q *queue[T]) first() T { return q.ring[q.head] }

func (q *queue[T]) pop() (item T) {
	item, q.ring[q.head] = q.ring[q.head], item
	q.head = (q.head + 1) & (len(q.ring) - 1)
	q.size--
	return item
}

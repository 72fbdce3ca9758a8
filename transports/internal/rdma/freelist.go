package rdma

// maxFree bounds what a free list keeps after a burst.
const maxFree = 1024

// A freeList keeps objects for reuse, so that a steady flow of messages allocates nothing.
type freeList[T any] []*T

// get returns an object that holds value.
func (l *freeList[T]) get(value T) *T {
	if len(*l) == 0 {
		*l = append(*l, new(T))
	}
	object := (*l)[len(*l)-1]
	*object, *l = value, (*l)[:len(*l)-1]
	return object
}

// put takes an object back, and returns what it held.
func (l *freeList[T]) put(object *T) (value T) {
	value, *object = *object, value
	if len(*l) < maxFree {
		*l = append(*l, object)
	}
	return value
}

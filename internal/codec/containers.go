package codec

import "slices"

// maxPooled is the capacity, in bytes or elements, up to which a buffer is reused.
const maxPooled = 1 << 16

// reuse empties a buffer, or drops a large one.
func reuse[T any](buffer []T) []T {
	if cap(buffer) > maxPooled {
		return nil
	}
	clear(buffer)
	return buffer[:0]
}

// push is append, but doubles the capacity of a large stack too.
func push[T any](stack *[]T, top T) {
	if len(*stack) == cap(*stack) {
		*stack = slices.Grow(*stack, len(*stack)+1)
	}
	*stack = append(*stack, top)
}

// pop removes the top of a stack, and leaves no pointer behind.
func pop[T any](stack *[]T) (top T) {
	last := len(*stack) - 1
	top, (*stack)[last] = (*stack)[last], top
	*stack = (*stack)[:last]
	return top
}

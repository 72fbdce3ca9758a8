package twophase

import "sync"

var pool = sync.Pool{New: func() any { return new([]byte) }}

// A buffer is memory from the pool, which it takes when it is first needed.
type buffer struct{ bytes *[]byte }

// get returns the memory, which has whatever its last user left. The size is the same in each call.
func (b *buffer) get(size int) []byte {
	if b.bytes == nil {
		b.bytes = pool.Get().(*[]byte)
	}
	if len(*b.bytes) < size {
		*b.bytes = make([]byte, size)
	}
	return (*b.bytes)[:size]
}

func (b *buffer) release() {
	if b.bytes != nil {
		pool.Put(b.bytes)
	}
}

package hostmem

import (
	"fmt"
	"os"
	"sync"
	"unsafe"
)

const cacheLine = 64

// Private returns size bytes of the Go heap. They are zero, aligned to a cache line,
// and have all their pages.
func Private(size int) ([]byte, error) {
	switch {
	case size < 0:
		return nil, fmt.Errorf("memory cannot have %d bytes", size)
	case size == 0:
		return []byte{}, nil
	}
	b, err := allocate(size, cacheLine, pages|promises|addresses|data)
	if err != nil {
		return nil, err
	}
	// Go has zeroed whatever it has used before, so those pages need no more memory.
	err = inSteps(size, pages, func(from int) int { return absent(b[from:]) }, func(from, to int) error {
		touch(b[from:to])
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// growth keeps two goroutines from counting on the same addresses.
var growth sync.Mutex

// allocate returns aligned bytes of the Go heap, which may have no pages yet.
func allocate(size, alignment int, needs resources) ([]byte, error) {
	growth.Lock()
	defer growth.Unlock()
	if err := admit(size, needs); err != nil {
		return nil, err
	}
	b := make([]byte, size+alignment-1)
	skip := int(-uintptr(unsafe.Pointer(&b[0])) & uintptr(alignment-1))
	return b[skip : skip+size : skip+size], nil
}

// touch writes to each page of b, which is zero. The race detector would take as much memory again.
//
//go:norace
func touch(b []byte) {
	for i, page := 0, os.Getpagesize(); i < len(b); i += page {
		b[i] = 0
	}
	b[len(b)-1] = 0
}

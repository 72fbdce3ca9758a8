//go:build !amd64 || purego

package memory

import "unsafe"

// Prefetch starts to load regions into the cache, where the architecture's instruction for that is known.
func Prefetch(...Region) {}

// PrefetchForWrite starts to take a cache line from the other cores, likewise.
func PrefetchForWrite(unsafe.Pointer) {}

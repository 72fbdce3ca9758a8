//go:build !purego

package memory

import "unsafe"

// Prefetch starts to load regions into the cache. They need not be valid.
//
//go:noescape
func Prefetch(regions ...Region)

// PrefetchForWrite starts to take a cache line from the other cores.
//
//go:noescape
func PrefetchForWrite(line unsafe.Pointer)

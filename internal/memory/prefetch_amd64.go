//go:build !purego

package memory

// Prefetch starts to load regions into the cache. They need not be valid.
//
//go:noescape
func Prefetch(regions ...Region)

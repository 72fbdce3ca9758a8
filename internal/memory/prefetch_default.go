//go:build !amd64 || purego

package memory

// Prefetch starts to load regions into the cache, where the architecture's instruction for that is known.
func Prefetch(...Region) {}

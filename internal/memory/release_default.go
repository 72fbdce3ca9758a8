//go:build !amd64 || !gc || purego || race

package memory

import "sync/atomic"

// Release stores value after all earlier reads and writes. Callers must not rely
// on its coming before later reads.
func Release(word *atomic.Uint32, value uint32) { word.Store(value) }

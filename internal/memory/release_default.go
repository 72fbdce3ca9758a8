//go:build !amd64 || !gc || purego || race

package memory

import "sync/atomic"

// Release stores value after all earlier reads and writes. Callers must not rely
// on its coming before later reads.
func Release(word *atomic.Uint32, value uint32) { word.Store(value) }

// Release64 is Release for a longer word.
func Release64(word *atomic.Int64, value int64) { word.Store(value) }

//go:build race

package race

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// Enabled says whether the detector is.
const Enabled = true

var clock atomic.Uint64

// Release precedes a write that another process may see.
func Release() { clock.Add(1) }

// Acquire follows a read of what another process has written.
func Acquire() { clock.Load() }

// Write counts as a write of b by the caller, and changes nothing.
func Write(b []byte) { runtime.RaceWriteRange(unsafe.Pointer(unsafe.SliceData(b)), len(b)) }

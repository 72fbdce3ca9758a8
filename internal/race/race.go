//go:build race

package race

import "sync/atomic"

// Enabled says whether the detector is.
const Enabled = true

var clock atomic.Uint64

// Release precedes a write that another process may see.
func Release() { clock.Add(1) }

// Acquire follows a read of what another process has written.
func Acquire() { clock.Load() }

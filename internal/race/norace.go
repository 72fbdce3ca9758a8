//go:build !race

package race

// Enabled says whether the detector is.
const Enabled = false

// Release costs nothing without the detector.
func Release() {}

// Acquire costs nothing without the detector.
func Acquire() {}

// Write costs nothing without the detector.
func Write([]byte) {}

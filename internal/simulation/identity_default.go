//go:build !amd64 && !arm64

package simulation

// identity returns 0, which stands for no goroutine.
func identity() uintptr { return 0 }

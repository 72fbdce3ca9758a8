//go:build amd64 || arm64

package simulation

// identity returns a number that no other live goroutine has: the address of the runtime's record of the caller.
func identity() uintptr

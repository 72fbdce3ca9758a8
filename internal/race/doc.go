// Package race shows the race detector the order that passes through a mapping or a socket,
// where it sees none: what a goroutine does after Acquire follows all that others did before Release.
// Write shows it an access that the library makes on the caller's behalf.
package race

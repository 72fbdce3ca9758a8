// Package gate lets a goroutine wait in Go's netpoller for a descriptor that is usually
// polled by others, and whose events must then cost nothing. It has code for Linux only.
package gate

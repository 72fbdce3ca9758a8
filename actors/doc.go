// Package actors makes each rank a protoactor actor, under a job actor that
// supervises the ranks of one process.
//
// No actor has a goroutine. Its mailbox has a token, and whoever holds that may use the
// actor's state and runs Receive: the rank's own goroutine while it is in a call, and otherwise
// the goroutine that posts. Receive never sleeps. It calls transports, but no rank's body or operator.
//
// The package is part of the engine and carries no promise of compatibility.
package actors

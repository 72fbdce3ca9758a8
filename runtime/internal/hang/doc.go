// Package hang finds out that a job hangs, says why, and ends it if it cannot go on. The package is
// part of the engine and carries no promise of compatibility.
//
// A rank's body is the goroutine that runs the user's function. A process is idle if the body of every
// live rank is blocked, in the library or outside it, and no message has moved for a while. The process
// is examined only after half a second in which no parked call has succeeded. Each parked call then
// describes itself. A body that is not parked in the library is found by its label in a goroutine
// profile (package stacks). A rank that waits for a goroutine of Comm.Go counts as blocked only if that
// goroutine is, which has a label of its own.
//
// An idle process tells the coordinator, which is the first live process. Once all are idle, the
// coordinator waits a second and starts a wave: it asks every process for its state again. If no state
// has changed, and as many messages have been received as sent, there was a moment when all processes
// were idle and no message was in flight. These messages use the job's ordinary links (package
// control), so they need no launcher.
//
// That gives only a suspicion of deadlock, because a timer or any other goroutine may yet make a call.
// The job is ended if the waits themselves prove that no such call could help (proof.go). If the
// parameter deadlock is abort, the job is also ended when it is quiescent: no goroutine that a profile
// shows is left to make a call.
//
// Source: the four-counter method of Mattern, "Algorithms for Distributed Termination Detection"
// (1987).
package hang

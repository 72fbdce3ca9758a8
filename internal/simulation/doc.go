// Package simulation is what a simulated job has in place of Go's scheduler, the clock and the
// transports. It knows goroutines, ranks and frames, and nothing of MPI.
//
// A run is a sequence of steps. A step either resumes a goroutine, which then has the turn until it
// parks or ends, or is an event such as the arrival of a frame. The goroutine that gives up the turn
// takes the next steps itself, up to one that resumes a goroutine.
//
// On a platform that takes time, steps follow the virtual clock and the seed breaks ties. On any other,
// a search chooses among all that are enabled, and the clock moves only when none is.
//
// Any goroutine may call a method that does not wait. One that does is for the goroutine whose turn it is.
package simulation

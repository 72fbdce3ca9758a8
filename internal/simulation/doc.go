// Package simulation is what a simulated job has in place of Go's scheduler, the clock and the
// transports. It knows goroutines, ranks and frames, and nothing of MPI. Package progress parks, starts
// goroutines and reads the clock through it, and frames cross its channels. An ordinary job pays one
// comparison with nil in each such place. Package actors says how one process stands for all the
// processes of a job.
//
// A run is a sequence of steps. A step either resumes a goroutine, or is an event such as the arrival
// of a frame. The one goroutine that may run has the turn, until it parks or ends. It then takes the
// next steps itself, up to one that resumes a goroutine.
//
// On a platform that takes time, steps follow the virtual clock and the seed breaks ties. On any other,
// a search chooses among all steps that are enabled, and the clock moves only when none is.
//
// Any goroutine may call a method that does not wait. A method that waits is only for the goroutine
// that has the turn. [IsScheduled] recognizes a scheduled goroutine by the outermost frame of its
// stack.
//
// The scheduler knows when no step can happen, so it finds a deadlock by itself. A goroutine profile is
// needed only to explain a goroutine that keeps the turn.
//
// # Cost
//
// The turn passes by a channel. Coroutines would be faster, but they crash a rank that calls
// runtime.LockOSThread. Each pass wakes an idle thread of Go's, which GOMAXPROCS=1 avoids. In the speed
// test of benchmarks/smpi, that waking takes about a fifth of the time. The engine and the model take
// another fifth, which is what as many messages take among 32 hosts, whose memory fits the cache. The
// rest goes to starting the ranks, and above all to loading several KiB of a rank's state from main
// memory in each step. So each layer tells the scheduler which memory a rank uses, and prefetch.go
// loads it a step ahead.
package simulation

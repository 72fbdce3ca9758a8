// Package progress is where a rank's calls wait. It is the only part of the engine that polls or parks
// (sleeps) for a request, or that starts a goroutine or a timer to advance one. Outside this package, a
// rank waits only for a token, for a half-written slot of a FIFO, for the receipt of a cancellation,
// and at its end for other ranks to stop using its buffers.
//
// Unless it says otherwise, a method of [Rank] is called with the token of the rank's mailbox. Like
// sync.Cond.Wait, it may release the token meanwhile, and holds it again when it returns.
//
// # Polling and parking
//
// [Rank.Wait] polls in rounds for as long as the [Policy] allows, and then parks. It releases the token
// only between rounds, and around a poll that makes a system call. [Rank.WaitBriefly] is the first
// round alone. The policy depends on the [Placement]:
//
//   - If each rank has a core, it polls until nothing has arrived for some tens of microseconds, and
//     lets other goroutines run between rounds.
//   - If each rank has a thread but the threads outnumber the cores, it polls once and calls
//     sched_yield, for as long as other threads want the core.
//   - If the ranks outnumber the threads, a rank yields a few times. Its mailbox has no FIFO.
//
// In a job of one process, parked ranks do not slow the busy ones (spare.go). Once in 4,096 waits, a
// rank asks Go's scheduler how many goroutines wait for a thread. If those are fewer than the threads,
// the rank polls as if it had a core, until other goroutines are kept waiting. Only the first 64 such
// ranks get a FIFO, and none does if GOMAXPROCS exceeds the cores.
//
// Idle peers add nothing to the cost of a poll. Over shm it visits only the peers that have sent
// lately, and over TCP it asks epoll. While a rank is parked, the transports receive for it on
// goroutines that sleep in the kernel, so an idle job uses no processor time.
//
// WaitAny and WaitEach use a [WaitSet]. The completion of each request queues its index there, and the
// wait loop waits for one request that stands for the whole queue.
//
// # Non-blocking collectives
//
// A non-blocking collective is a [Task], which has no goroutine of its own. It cannot be a coroutine
// either, because Go does not let a coroutine move to or from a goroutine that has called
// runtime.LockOSThread.
//
// # Serving windows
//
// The transports' goroutines serve the one-sided operations of other processes. But such a goroutine
// takes microseconds to wake, and Go polls the network only every 10 ms while all its threads compute.
// So while other processes reach a window by frames, serving.go does three things:
//
//   - A frame wakes one parked rank that has a core, and that rank polls while more frames come.
//   - An operation on the window that needs no frame also polls, at most once in 10 µs.
//   - A process with exactly as many threads as ranks gets one more thread.
//
// # Hang reports
//
// A call records nothing for hang reports until one is needed. [Scheduler.Dump] then wakes each parked
// call, which describes itself from its own arguments and stack.
package progress

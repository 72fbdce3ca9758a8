// Package mpi is a message-passing library whose ranks are goroutines.
//
// A job runs one function, the body, once for each rank. A program passes the body to [Main], and is
// started with mpirun-go or by itself. [Run] runs a whole job inside another program.
//
//	func main() {
//		mpi.Main(func(world *mpi.Comm) error {
//			total, err := mpi.AllreduceValue(world, world.Rank(), mpi.Sum)
//			if err == nil && world.Rank() == 0 {
//				fmt.Println(total)
//			}
//			return err
//		})
//	}
//
// The ranks of one process share its package variables, including the state of math/rand's top-level
// functions. Keep a rank's state in its body.
//
// Where this documentation is silent, the MPI 4.1 standard gives the meaning. Parameters, such as check
// and eager_limit, are set with [WithParam].
//
// # Buffers and values
//
// The slice forms, such as [Send] and [Allreduce], move memory as it is and allocate nothing when
// buffers are reused. Their element type is any type without pointers. Two element types match when
// they hold the same kinds and sizes of number at the same offsets, whatever their names. Empty and nil
// slices are valid, and an empty message matches any type.
//
// The value forms, such as [SendValue] and [AllreduceValue], take any Go value and allocate the result,
// which is always the receiver's own copy. [SendValue] says what the copy preserves and which values
// are refused.
//
// A [View] selects some elements of a slice, such as a column or the face of an array. The calls that
// take views, such as [SendView], move those elements without a packed copy.
//
// # Collectives
//
// All ranks of a communicator must start its collectives in the same order, with lengths that match
// exactly. To work in place, pass the same slice twice, or the rank's own block of the larger one; any
// other overlap is [ErrBuffer]. The v-forms, such as [Alltoallv], take a slice for each rank, which
// [Parts] can cut from one buffer. All but [ExactSum], [Exchange] and the value forms also
// have a non-blocking form; see [Comm.Ibarrier].
//
// A bad argument is an error on the rank that gave it. That rank has then not taken part in the
// collective, so the others wait until it does or fails. A call that makes a communicator, such as
// [Comm.Dup], may succeed on other ranks although it was cancelled on one. Their new communicator then
// lacks a member.
//
// On a communicator from [Comm.Cart] or [Comm.Graph], the neighbourhood collectives, such as
// [NeighborAlltoall], involve only each rank's neighbours. [Exchange] sends to ranks that do not know
// their senders.
//
// # Windows and files
//
// A [Win] lets ranks read, write and atomically update each other's memory while its owner does
// something else. Package mpiio has parallel files and checkpoints.
//
// # Concurrency and errors
//
// Any goroutine may make any call at any time. Misuse never panics: it returns an error that wraps one
// of the Err variables.
//
// All ranks must start the collectives of a communicator in the same order. Goroutines that make
// collectives at the same time therefore each need their own communicator, from [Comm.Dup].
//
// An error names the call, the rank and the caller's line. For a request, the call is the one that took
// its result, as in "WaitAll for Irecv on rank 1". A nil communicator or a [Group] belongs to no rank,
// so its errors name only the call and the line. Reports and traces number ranks as in the world. They
// name a derived communicator by its rank 0 and a serial number, as in "communicator 0.1".
//
// The job ends when a rank returns an error, panics or calls [Comm.Abort], and when a process dies or
// is silent for the parameter peer_timeout. The first cause is the one that is reported. In other
// processes it keeps its text and its class, such as [ErrTruncate], but not its Go type. [WithRecovery]
// lets a job continue instead.
//
// # Checking
//
// Ranks that disagree about a collective's call, type, length, root or operator always cause an
// [ErrMismatch]. Where it appears depends on their messages:
//
//   - If a rank receives a message of the other call, its own call returns the error and revokes the
//     communicator. The error names both calls and that rank's line.
//   - If the ranks wait for each other, the job ends with an error that is also [ErrDeadlock]. It names
//     both calls and the line of each waiting rank.
//   - If a message is never received, as when every rank takes itself for the root, the job fails when
//     it ends, unless the communicator was revoked or a member has failed. The error names the sender's
//     call, and no line.
//
// Any two operators from [NewOp] count as the same, because ranks that run different programs cannot
// compare functions.
//
// The parameter check adds a barrier at the start of each collective, so every rank gets the error
// before any leaves the call. The barrier also exposes code that relies on a collective not waiting.
// Under mpitest.Explore the seed decides whether a collective has that barrier. With check, the job
// also fails:
//
//   - with [ErrBuffer] for a call on memory that a pending receive or collective will write, and for a
//     send buffer that is changed before its request is waited for;
//   - with [ErrBuffer] if two ranks of a process pass the same memory, such as a package variable, to
//     [NewWin], or to one collective in which either of them receives into it;
//   - with [ErrMismatch] for a collective that starts while another goroutine of the rank is in a
//     blocking collective on the same communicator, which a simulation refuses even without check;
//   - with [ErrRequest] for a request that is never waited for, even after Cancel or Done;
//   - with [ErrMismatch] for a message that is never received, unless a rank has failed. The error has
//     the line of the send if the sender's process reports it.
//
// With check, an error that a call returns for misuse is also logged, in case the program ignores it. A
// process logs 4 such errors for one line, and 32 in all.
//
// Some mistakes escape check. Only the receivers notice a wrong length in [Gatherv], [Scatterv] and
// [Alltoallv]. Buffers are tracked within a rank and not between ranks. Reading a receive buffer too
// early is not detected.
//
// # Hangs
//
// A job hangs when every rank that has not returned is blocked, and no message has moved for a few
// seconds. Tickers, servers and calls that keep timing out do not hide a hang.
//
// A rank is blocked if its body waits in a call of this package, whatever its other goroutines do. It
// is also blocked if its body waits on a channel (even a timer's), in a select, or for a mutex, a
// WaitGroup or a Cond. A rank is not blocked while its body:
//
//   - computes, which includes a loop on Test or Iprobe;
//   - is in [Comm.Sleep] or time.Sleep, or reads or writes a file or a connection;
//   - waits outside this package while a goroutine that it has started computes;
//   - waits for a WaitGroup while its goroutines sleep or do I/O, and none of them is blocked.
//
// A rank that waits for a request from [Comm.Go], also through Done, is blocked if that goroutine is. A
// report then has one line for the rank and one for the goroutine.
//
// Go cannot show whether a timer or another goroutine is about to release the ranks. So most hangs are
// only suspected: after three or four seconds a report is logged (see [WithLogger]) and the job
// continues. The process of rank 0 logs each state of the job once. The state consists of each rank's
// line and the peers and tags that it waits for, so a service that returns to waiting for its next
// request is not logged again. If nothing at all in the program can wake, Go itself may end it with
// "all goroutines are asleep".
//
// In two cases a deadlock is proved. After about two seconds the job then ends with [ErrDeadlock], and
// the waiting calls return [ErrAborted]:
//
//   - Ranks wait in one collective with different calls or arguments.
//   - A rank's body is in a blocking call that only the job's context can end, and the call needs a
//     rank that has returned.
//
// The following waits prove nothing, because something can still end them:
//
//   - Wait, WaitAll, WaitAny and WaitEach, whose requests can be cancelled;
//   - a cycle of waiting ranks, because another goroutine can make a call for one of them;
//   - a receive from AnySource, because the rank can send to itself;
//   - any call on a communicator with a collective that can be cancelled, which would revoke it;
//   - any call while another rank is blocked outside this package, waits under a context or waits for
//     Comm.Go, because that rank can still call Revoke.
//
// The proof does not allow for a Revoke that a timer or a helper goroutine has yet to make. Give the
// waiting call a context instead.
//
// The parameter deadlock is "report" by default, and "off" turns the detection off. The value "abort"
// is the default under check. It also ends the job, after about two seconds, if both of these hold:
//
//  1. Every rank has returned, or waits in a call that only the job's context can end.
//  2. Every other goroutine waits in such a call or in WaitGroup.Wait. [Main] looks at all goroutines
//     of the process. [Run] and [Join] look at the ranks, the goroutines that they start, and any
//     goroutine that calls pprof.SetGoroutineLabels(world.Context()).
//
// Do not use "abort" for a job that a pending time.AfterFunc, or a goroutine outside that list, would
// release.
//
// Detection costs nothing while all ranks wait in this package, except under "abort". If a rank is
// outside it and nothing has moved for 1.5 s, its process takes a goroutine profile every 2 s. That
// slows to one a minute once all ranks are blocked. A profile takes about 3 KiB and 20 µs for each
// goroutine of the process. So the first profile is delayed by 0.1 ms for each goroutine and later ones
// by 1 ms, and a report on 100,000 ranks can take tens of seconds.
//
// A rank's goroutines have the pprof labels mpigo.job and mpigo.rank, which also tell ranks apart in
// the program's own profiles. Goroutines from Comm.Go also have mpigo.goroutine, a number that the rank
// reuses. Pass world.Context() to pprof.Do to keep the labels. A rank without them is still reported,
// but its line may be unknown.
//
// # Debuggers
//
// On Linux, mpirun-go notices a process that a debugger has stopped, says so once, and suspends the
// transports' timeouts in the whole job. It still notices another process that dies or falls silent,
// and its --timeout still runs. It cannot see a debugger inside a PID namespace that a wrapper has
// made. Attaching needs the right to trace, which Yama's ptrace_scope may withhold; starting a process
// under the debugger does not.
//
// # Statistics and traces
//
// The parameter stats prints a table when the job ends, on standard error or to the writer of
// [WithStdout]. Its byte counts are the payloads of messages, including those of collectives. The
// combining algorithms send no payloads.
//
// With the parameter trace, the process of rank 0 writes one file of Chrome's trace events. It has a
// row for each rank, a bar for each call, and an arrow from the call that sent a point-to-point message
// to the call that took its result. Calls that a rank's goroutines make at once get further rows. Each
// process also has a row with the steps of its start-up.
//
//   - The clocks of other hosts are compared with that of rank 0's host at the start and the end. The
//     error is at most half the quickest of 16 round trips, so a shorter arrow can point backwards.
//   - A trace holds 1,000,000 calls and ends of messages, in about 60 bytes each. Each process has an
//     equal share and keeps its earliest events. The rows say how many were dropped. The statistics
//     count all events.
//   - A job that fails, deadlocks or times out also leaves a trace, of the processes that answer within
//     1.5 s. If the first process is killed, also by Ctrl-C, the trace is empty.
//
// # Limits
//
// A job has at most 16,777,216 ranks. A rank can be rank 0 of at most 131,072 communicators at once.
// Only memory limits the length of a message.
package mpi

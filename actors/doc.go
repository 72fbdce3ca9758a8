// Package actors makes each rank a protoactor actor. The rank actors of a process are children of one
// job actor, which supervises them. The package is part of the engine and carries no promise of
// compatibility.
//
// # Actors without goroutines
//
// Protoactor's own mailbox starts a goroutine for each hop, which costs several microseconds. So no
// actor here has a goroutine. Instead its mailbox has a lock, the token. The goroutine that holds the
// token may use the actor's state, and runs Receive on what has been posted. That is the rank's own
// goroutine while it is in a call, and otherwise the goroutine that posts. Receive never sleeps. It
// calls transports, but it never runs a rank's body (the user's function) or a reduction's operator.
//
// Only some messages pass through Receive, because protoactor's stack frames cost time and would double
// the size of each rank's stack:
//
//   - The wire-up, cancellations, revocations and failure notices are messages to Receive.
//   - An eager message or an RTS goes from the mailbox straight to the matcher, and a [Contribution]
//     straight to its combining node.
//   - To post a receive, the caller takes the token and calls the matcher.
//   - The data of a rendezvous within a process is copied once, from the sender's buffer to the
//     receiver's.
//   - The directory, the routes, and a communicator's members and subgroups are never sent to a rank.
//     Each process has one read-only copy, so no rank has a table as long as the job.
//
// # Supervision
//
// Protoactor does not supervise goroutines, so a rank's body reports its own end to the job actor. If
// the body has failed, the job actor records the first cause, cancels the job's context, and tells
// every rank actor to fail its requests. A panic in Receive, or in what the mailbox runs in its place,
// also ends the job. The actor is then resumed and not restarted, so that it can release the calls that
// wait for it.
//
// The jobs of a process share one actor system, because making one is slow. Each job has its own pools
// of objects that hold channels, because a channel must not leave its testing/synctest bubble.
//
// # Wire-up
//
// The wire-up connects the ranks before their bodies run. The rank actors drive it by the messages in
// wireup.go. The lowest rank of a process is its leader. Work that is the same for all ranks of a
// process is done once, on a goroutine that the leader starts. The parameter trace shows these steps:
//
//   - Open transports: the process opens the modules of its transports, before any message is sent.
//   - Cards: each rank sends the leader its card, which has its number and its process's host,
//     parameters, transport addresses and ports.
//   - Modex: the leader merges the cards, publishes them through the bootstrap, and gets back the
//     directory of the job. If a process differs in job, architecture, wire version or parameters, the
//     error names the difference.
//   - Add_procs: the leader chooses one route to each process. shm and TCP connect to a peer only on
//     first use.
//   - Routes: the leader sends each rank the world communicator, whose members can now be reached.
//   - Sbgp: if any process has an RDMA port, the leaders exchange port cards, by an allreduce that
//     finds the longest card and then an allgather. The subgroups of the world are computed from the
//     cards.
//   - Start: the leader tells each rank to run its body.
//
// The subgroups of a later communicator are also computed from the cards, once in each process, and
// duplicates of the communicator share the result.
//
// # Buffered sends
//
// A buffered send is a rendezvous from a copy that the process owns (buffered.go). The sending rank may
// end at once, and its process waits for the message. If the receiving rank has ended, it refuses the
// RTS, and the sender records the message as never received.
//
// # Simulation
//
// All ranks of a simulated job are in one process, because the state that processes keep about their
// peers would otherwise grow with the square of the job. The process behaves as many in these ways:
//
//   - Each rank has a [Router] that knows no mailbox. So every message takes a pml.Link between two
//     ranks, with its credits and its rendezvous. An idle link is reused for another pair
//     (simulation_links.go).
//   - No rank can address any part of a window directly, so every one-sided operation takes an
//     osc.Link.
//   - All hosts are alike, so add_procs runs once, for one peer on the same host and one on another.
//   - Subgroups and collective algorithms are selected from the places that the platform gives the
//     ranks.
//   - Every rank has the instruments of the parameters check, trace and stats, which mark the start and
//     end of each call. There a search may switch goroutines, and the goroutines of a killed rank exit.
//
// Making communicators, agreements and files run as they do in any job of one process.
//
// # Optimizations that do not help
//
// These do not make the path of a message faster: prefetching in the receiver, pausing before a poll,
// polling a single socket through epoll, larger socket buffers, and shorter writes. Nor does REP MOVSB,
// except on the processors that package memory names.
package actors

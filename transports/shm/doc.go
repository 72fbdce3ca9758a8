// Package shm is the transport between the processes of one Linux host. It is part of the engine:
// programs select it by its name, "shm", and do not import it.
//
// Each process owns a segment: a sealed memfd with room for one FIFO for every other process of the
// host. A Unix socket to each peer in use carries what memory cannot: the proof of the job's secret,
// descriptors, heartbeats and the news of the peer's end.
//
// # How messages move
//
//   - A payload of up to 88 bytes travels in the slot of its header.
//   - Any other eager message goes through the FIFO's arena. Above 16 KiB it goes in parts, which a
//     waiting receiver copies out while the rest is copied in. Such a receive has matched and can no
//     longer be cancelled, so it waits for a stopped sender until that goes on or is lost.
//   - A large message goes by single copy, from the sender's buffer to the receiver's.
//   - Without single copy, or while both processes send, a large message goes in chunks, and small
//     messages pass between them.
//
// A small message is copied once, into the FIFO, and the runtime reads it there. On amd64, sending it
// takes one locked instruction. A poll takes one for each batch from a peer, and none if it finds
// nothing. Each side takes one more when the receiver gives room back, which it does in eighths of the
// slots or sixteenths of the arena.
//
// While ranks poll, senders make no system call. A poll visits only the active peers (control.go). A
// peer stays active until it has sent nothing for about 4 ms, and idle peers cost a poll one load for
// every 64 of them. When a rank sleeps, or none has polled for a millisecond or two, the process arms
// its doorbell, an eventfd, and a goroutine delivers what arrives. What does not fit a FIFO is queued
// in the sender, and moves on even while both processes compute.
//
// # Attaching
//
// Each process listens on an abstract Unix socket. Its card has the socket's name, and a digest of its
// running kernel, network namespace, user and security label. A peer with the same digest is taken to
// be within reach. For any other peer the process tries to connect, and leaves it to the next
// transport if it cannot. A sandbox that separates processes with the same digest, or allows
// connections in only one direction, therefore shows only on first use, as a lost peer.
//
// Two processes attach when either first sends to the other, so an unused peer costs no descriptor,
// mapping or shared memory. They prove the job's secret, and each allocates the other's FIFO and
// passes its memfd and doorbell. Messages wait in the sender meanwhile, in order. The ranks need not
// call the library for this, but if all the threads of a process compute, each step waits until Go
// preempts one.
//
//   - A process that may not connect to Unix sockets or make a memfd uses the next transport, and so
//     do its peers.
//   - At start-up a process reserves address space for all its FIFOs in both directions. It uses the
//     next transport if ulimit -v, ulimit -d or strict overcommit denies that, or if ulimit -f is
//     below the segment's size.
//   - If a process runs out of descriptors, a connection waits up to a second for one. Then the job
//     ends, and the error names the limit to raise.
//   - The two processes lose each other, with the reason, if a FIFO cannot be allocated or mapped on
//     first use. They also do if, for half of peer_timeout, the user has more descriptors in flight on
//     Unix sockets than ulimit -n.
//
// # Single copy
//
// The receiver reads a large message with process_vm_readv, so the sender need not take part. From 32
// KiB, a sender that is polling shares the work: it writes pieces from one end with process_vm_writev,
// while the receiver reads from the other. A piece is half of the message, or at most 512 KiB. A
// process receives one message at a time in this way, and reads any others alone. Sharing needs amd64
// or arm64, robust futexes, and a /proc of the process's own PID namespace.
//
// Neither side is free to help while the receiver has a large send of its own to the sender, or in a
// step of a collective where each rank both sends and receives. Such a message goes in chunks, whose
// two copies take less time than one process_vm_readv. If all the sender's threads compute, the
// receive then waits up to about 20 ms until Go preempts one.
//
// Where both ranks wait for a message, in a blocking call, Wait or WaitAll, package pml times both ways and takes the faster. A
// receive whose message goes in chunks waits for a sender that is stopped.
//
// A receive never returns while the sender can still write to its buffer. If a piece is a millisecond
// late, the receiver revokes it, so that a system call which has not begun fails (guard.go). It then
// waits until a call that has begun must be over:
//
//   - If the sender is only slow, the receiver waits for the piece, and reads it itself if the call
//     has failed.
//   - If the sender is stopped by a signal or a debugger, the receiver reads the piece once all the
//     sender's threads have stopped. The sender writes nothing when it is continued.
//   - If the sender has died, the receive fails.
//   - If the sender is frozen by a cgroup or stuck in the kernel, the receive waits until it goes on
//     or dies, even after it has been reported as lost. Other peers' messages still arrive.
//
// If the receiver dies, a robust futex revokes the piece, which takes one sleeping thread in each
// process.
//
// When two processes attach, each tries to read a nonce from the other. If that is denied, or they
// cannot see each other's process IDs, large messages go in chunks and nothing is reported. If only
// writing is denied, the receiver reads everything.
//
// Where Yama's ptrace_scope is 1, a process names a ptracer with PR_SET_PTRACER (yama.go). That
// replaces a ptracer which the program has named itself, unless single copy is off. A peer that knows
// the secret is trusted with the contents of the shared memory, though with no offset or length in a
// FIFO. With single copy it can read and write all of this process's memory.
//
// # Memory
//
// A FIFO is allocated as it is used (growth.go). With pages of 4 KiB, these are the largest sizes:
//
//	processes on the host  one FIFO   full segment  largest eager message
//	up to 5                2,116 KiB   9 MiB        128 KiB
//	9                      1,092 KiB   9 MiB        128 KiB
//	17                       580 KiB  10 MiB        128 KiB
//	33                       324 KiB  11 MiB         64 KiB
//	65                       164 KiB  11 MiB         32 KiB
//	129                       84 KiB  11 MiB         16 KiB
//	257                       44 KiB  12 MiB          8 KiB
//	1024                      24 KiB  24 MiB          4 KiB
//
// The last column caps eager_limit, and goes by the processes of the whole job. A process also maps
// its FIFO in each attached peer's segment, so its resident size counts both directions. Each attached
// peer costs three mappings, a goroutine and two descriptors, or briefly three while it attaches.
// Closing releases the memory at once, and the empty address ranges at a later garbage collection.
//
// # Failure detection
//
// A peer that exits or is killed is lost at once, because its socket ends. What it had put in the FIFO
// is delivered first, but messages that were still queued in it are lost. A peer that writes an
// impossible length into a FIFO is also lost at once. A stopped or frozen peer is lost by missed
// heartbeats, even while it is being attached. Use of the processor counts as a heartbeat if the
// peer's process ID is visible.
package shm

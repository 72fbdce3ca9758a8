// Package rdma is the protocol that the transports verbs, ofi and udapl share. Each of
// those is a provider: it finds ports and moves bytes (provider.go).
//
// A process has a module for each port. A rail joins one module of each of two processes, and the
// cards alone decide which (card.go). At start-up each module tries its rail to one peer
// (probe.go). An endpoint is one end of a rail. On first use it gets a link, once both ends
// have proved the job's secret (connect.go, greeting.go). Frames are copied through
// registered buffers (buffers.go, send.go, receive.go), as far as the receiver has given
// credit (credits.go). A stream is read by its receiver straight from the sender's memory
// (stream.go, placement.go). A window's memory stays registered (exposure.go), and peers
// write and read it without the help of its ranks (transfer.go). Waiting ranks, or else one
// goroutine, take the completions (progress.go).
//
// To add a library, implement [Port] and [Link]. No provider has run on an adapter, so the sizes below
// are not tuned.
//
// # Rails and the probe
//
// A process's n'th port on a network pairs with the peer's n'th port there, unless the peer is on
// another machine and that port has an address which this machine has too. A port can be reached from
// the fabric even when the job is on one machine, and drops what does not prove the secret.
//
// In the probe, each process trades an 8 KiB message with the next process on each rail, and the last
// with the first. If one gets no answer, the whole job gives that rail up, and the process of rank 0
// says so once. That is an error if the parameter transports names the transport and no rail is left.
// The probe also runs where the job will use another transport, as on one host.
//
// # Messages
//
// The greetings that make a link are signed with the job's secret, and are repeated until they are
// answered. What follows is neither encrypted nor signed.
//
// A message of up to 8 KiB is copied through a registered buffer, and that size caps eager_limit. A
// longer one waits for its receive and travels in pieces of up to 4 MiB. The receiver fetches a piece
// by RDMA reads, in segments of 1 MiB. The tests of verbs count these work requests, leaving out
// credits and the one send each way by which a long message finds its receive:
//
//	                           registrations  sends, there  reads or
//	                           at each end    and back      writes
//	a message of up to 8 KiB   0              1 and 0       0
//	a piece of 32 KiB, copied  0              4 and 0       0
//	a piece of up to 1 MiB     1              2 and 1       1
//	a piece of 4 MiB           4              5 and 4       4
//
// A Put or Get of up to 32 KiB registers nothing, and takes one write or read for each 8 KiB. A longer
// one takes one for each MiB, and as many registrations at the origin.
//
// The sender announces a piece first, so both ends register at the same time, and each segment travels
// while the next is registered. No registration is cached, because Go may reuse the memory. At most 16
// pieces, of 16 MiB together, are registered for each peer, rail and direction. The peer may only read
// a send buffer, and a receive buffer is open only to the local device.
//
// # Credits and buffers
//
// A sender has a credit for each receive buffer that it may fill, and queues what it has no credit
// for. It starts with 8, and gets 16 and then 32 if it keeps sending. The receiver adds buffers to
// match, and 3 more for each link. A peer keeps its credits when it falls idle, and a port gives out
// at most 2,048 beyond the first 8 of each peer.
//
// At start-up a port has 1032 KiB of buffers, and 62 bytes for each process of the job. A connected
// peer adds 89 KiB, or 282 KiB if it has 32 credits, which at most 85 peers can have. If all 64 send
// buffers are in use at a heartbeat, the port adds 258 KiB of them, up to 16 MiB. Peers share the send
// buffers, so two that stall can delay the others by a tenth of peer_timeout, and 64 can stop them.
//
// Buffers come in slabs of 516 KiB, and stay until the job ends. A shared receive queue holds at most
// 4,096 under verbs, and what the provider allows under ofi. Beyond that, or if no more memory can be
// locked, senders wait when the queue is empty. Where each link has its own queue, a peer for whose
// buffers there is no memory is lost.
//
// # Windows
//
// Put and Get need no credits, and take turns with messages and heartbeats. At most 16 MiB of an
// origin's memory are registered for each peer and rail. Atomic operations and locks are messages that
// the target's process serves, so they stay atomic against ranks that reach the same element through
// memory.
//
// Each rank's part of a window is registered once with every port in use, until Free. A peer may read
// and write those bytes and no others. Messages, Puts and Gets from or into that memory use the same
// registration, and one that is under way at Free keeps it until it ends. So the receiver of such a
// message learns the window's key, except under ofi, where a send makes a key of its own.
//
// A write or read of a window that its target has freed breaks the link. Only a goroutine that races
// with its rank's Free, or outlives its rank, can make one. After a Free that fails, a rank's part
// stays registered until every member has freed the window, failed or returned.
//
// # Locked memory
//
// A segment that cannot be registered is copied through the buffers. If a rank's part of a window
// cannot be registered, Put and Get on it travel as messages. A link needs locked memory too, and if
// there is none, transfers are copied until the link has been made. A window is registered only if it
// leaves room for links: 32 KiB for each process and port, with the link's buffers if it has its own,
// up to 1.5 MiB. Linux counts locked memory for the whole process, so the virtual hosts of
// mpi.WithLayout share one limit.
//
// # Failure detection
//
// Anything that arrives from a peer counts as a heartbeat. A peer that closes the transport says so in
// a last greeting. One that is killed or cut off is lost when the library reports an error, or else by
// missed heartbeats, though mpirun-go usually sees a killed process first. A peer that never answers
// the first greeting is lost after peer_timeout, or after half a second once the job has failed.
//
// # Tests
//
// The ordinary tests run the protocol on a provider in memory that reorders and refuses requests, and
// verbs on a fake device. rigs/verbs-vm runs a command in a QEMU guest with two Soft-RoCE devices on
// different subnets.
//
// The first command below needs root, gcc and the three libraries, and builds with
// GOEXPERIMENT=cgocheck2. In the guest it runs each transport's tests, part of the suite in ./mpi on
// verbs and ofi, jobs of real processes, and NAS CG on all three. One job puts and gets while its
// target is stopped. On loopback it runs ofi's tests and the suite, without the slow tests that no
// transport changes. The last command takes half an hour on two emulated cores.
//
//	go test -timeout 20m -tags rigs -run RDMA ./rigs
//	go test -tags verbs -exec "$PWD/rigs/verbs-vm" ./transports/verbs
//	go test -tags verbs -exec "$PWD/rigs/verbs-vm" ./mpi -run TestLongBlocks -layout verbs
//	FI_PROVIDER=shm go test -tags ofi ./mpi -layout ofi
//	FI_PROVIDER=verbs,ofi_rxm VERBS_VM_MEM=8G VERBS_VM_TIMEOUT=3600 \
//	  go test -timeout 1h -tags ofi -exec "$PWD/rigs/verbs-vm" ./mpi -layout ofi
package rdma

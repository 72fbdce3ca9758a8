// Package pml is the point-to-point layer, named after Open MPI's: matching, the eager and rendezvous
// protocols, the credits for unexpected messages, and add_procs, which chooses a route to each process.
// It is plain state that takes frames and completes requests. It starts no goroutine and knows no
// actor. The package is part of the engine and carries no promise of compatibility.
//
// # Matching
//
// Each rank has a [Matcher]. [Matcher.ArriveExpected] is the one fast path. A message that it does not
// take goes to [Matcher.Arrive], which finds a receive with a specific source and tag in constant time,
// or else keeps the message in the unexpected queue.
//
// A program pays only for the indexes that it needs. A wildcard receive looks at the first eight
// unexpected messages of its context. Only if it must look further does the matcher index them by tag
// or by source. Likewise, the matcher indexes the receives by context and source only when a revocation
// or a failure first finds one pending.
//
// # Eager messages
//
// An eager message carries its data with its envelope. While it is unexpected it counts against the
// parameter unexpected_limit, even if it is empty. Each process of the job gets an equal share of that
// limit as credits. A send for which there are no credits becomes a rendezvous, so an envelope can
// always be sent.
//
// shm writes an eager message in parts of 16 KiB, or of one grain (see package typemap) if that is
// less, and shows how much it has written. If the receiver is polling and its first posted receive
// takes the whole message, [Matcher.ArriveBegun] matches it at once. Each poll then copies what has
// been written, so the sender's copy and the receiver's overlap.
//
// # Rendezvous
//
// A rendezvous first sends only the envelope, as an RTS (ready to send). Within a process the data is
// then copied once, in pieces of at most 128 KiB so that the garbage collector can stop the world
// between them. If both ranks are waiting, both copy, except in a step of a collective where each has a
// message of its own to copy.
//
// Between processes, [Link] runs the protocol. If the transport can read the sender's memory, the
// buffer is pinned and copied once, and over shm both processes copy. Otherwise the receiver answers
// with a CTS (clear to send), and the sender streams the data. shm also streams while both processes
// are sending.
//
// # Views
//
// The buffer of a request is a typemap.Buffer, which need not be contiguous. Within a process, such
// data is copied straight from one type map to the other. Between processes it is never read from the
// sender's memory (packing.go). shm packs it into its FIFO, a few grains at a time. Any other transport
// is given packed pieces through the public contract, and the receiver unpacks each piece when it has
// arrived.
package pml

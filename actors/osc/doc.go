// Package osc is one-sided communication, named after Open MPI's: windows, their atomic updates and
// locks, and the protocol by which a process serves the others. Like package pml, it is plain state
// that takes frames and completes requests. It starts no goroutine and knows no actor. The package is
// part of the engine and carries no promise of compatibility.
//
// A part is one rank's memory in a window. A part is direct if this process can address it. A Put or
// Get on a direct part is a copy in mpi/win_handle.go, and [Window] makes the atomic updates. Neither
// takes a token or a request.
//
// Any other operation is a frame, which the target's process gives to a [Link] and not to a mailbox.
// The goroutine that drives the transport serves the frame and sends the answer, so no rank takes part.
//
//   - An Accumulate, or a Put of up to 32 KiB, is copied and counted. The target confirms the count,
//     and a write asks for that unless a confirmation is on its way. So one Put and a Flush take one
//     round trip.
//   - A longer Put, a Get and an atomic fetch are transfers, which last until they are answered. Their
//     data is streamed straight into the window or the caller's slice.
//   - Over RDMA, a Put or a Get is a transfer that the device completes. The processes exchange the
//     keys for that when they make the window.
//   - A lock is a queue in the process of its owner. Another process claims it with a frame.
//
// Atomic updates never use a device's atomic operations, which need not be atomic against the
// processor's. An aligned element of 4 or 8 bytes is updated by an atomic instruction, and any other
// element under a spin lock that lies beside its part.
package osc

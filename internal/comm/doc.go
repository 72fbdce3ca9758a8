// Package comm is communicators and the calls on them, once package mpi has checked their arguments and
// dropped their types. Every context that this package takes may be nil, which stands for one that
// never ends and costs nothing.
//
// # Communicators
//
// A communicator is three structs. An actors.Group is what its members in one process share: the id,
// the members and whether it is revoked. A [Comm] is one member's end. An mpi.Comm is the user's handle
// on that end, and adds the caller's context.
//
// One member chooses a communicator's id alone, so concurrent calls of Dup cannot collide. The id
// consists of that rank's number, the lowest index that none of its other ids has, and a generation. No
// member learns an id before all have joined in making it. So a message with an unknown id has come
// early if its receiver is making a communicator, and it waits. Otherwise it is stale, and is dropped.
//
// CreateGroup uses a third matching context of its parent, beside those of messages and collectives.
// Each member sends a digest of the group to the lowest member, which answers with the id.
//
// # Collectives
//
// messenger.go implements collectives.Messenger, which connects an algorithm to its rank. Every message
// of a collective carries a digest of the call, type, length, root and operator, by which ranks notice
// that they disagree. When ranks outnumber cores, the main cost is switching goroutines. The combining
// algorithms therefore give each core a combining node of its own, which keeps the goroutines' memory
// in one cache. On cores that share no cache, that saves a third of the time.
//
// # Windows
//
// A window has a communicator of its own, and in each process one table of the members' parts, which
// the process's leader makes (win_create.go). If Free fails, the window is released only after an
// agreement among the survivors, because an RDMA write to a closed region would break its link.
//
// # Instruments
//
// The parameters check, trace and stats are reached through one pointer in each rank. It is nil without
// them, except in a simulation.
package comm

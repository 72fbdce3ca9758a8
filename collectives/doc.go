// Package collectives holds the collective algorithms and the table that selects among them. Each
// algorithm is sequential code over bytes, which reaches other ranks only through a [Messenger]. The
// package imports no actors, starts no goroutines and reads no clock. It is part of the engine and
// carries no promise of compatibility.
//
// Each algorithm has a file, headed by its source, its preconditions and its cost. Costs are given for
// p ranks and n bytes, with α the time for a message, β for moving a byte and γ for reducing one.
//
// # Selection
//
// The first row of table.go that applies is used. A forced algorithm is also used where another
// algorithm has that collective as a step. The thresholds for more than two ranks with a core each
// follow MPICH's or come from benchmarks/predict, and have not been measured.
//
// In an oversubscribed job, the cost is the number of times that a rank parks. The trees then have
// radix 64 for up to 16 KiB. Otherwise they have radix 2.
//
// These calls have no table:
//
//   - Scan and Exscan use recursive doubling.
//   - Gatherv and Scatterv are linear.
//   - Alltoallv and AlltoallView are scattered. Above [MaxDense] ranks they skip the empty parts, after
//     an Allreduce has checked that both ends agree on those.
//   - ReduceScatterv is pairwise on 2 ranks, or if the parts average more than 1 KiB and none is above
//     twice that average. Otherwise it is the tree, on a packed copy.
//   - Allgatherv is Allgather on a packed copy, or the ring straight on the parts if they average more
//     than 8 KiB.
//   - The neighbourhood collectives start a receive and a send on every edge at once.
//   - In Exchange, a sparse reduce-scatter tells each rank how many parts to expect, and the parts go
//     straight to it. In an oversubscribed job, one rank in 64 routes the counts. If its ranks are also
//     in one process, they pass copies of their parts without messages.
//   - ExactSum is an Allreduce on a fixed-point number of 584 bytes.
//   - A value form is the slice form for a value without pointers. Otherwise it sends direct messages,
//     or uses a tree to broadcast.
//
// # Within a process
//
// Messages between the ranks of a process carry references, and a long one is copied once, from buffer
// to buffer. The tree, recursive_doubling, ring and rabenseifner reductions borrow long operands, which
// means that they read them in the sender's buffer. In the combining algorithms, each rank sends a
// single message that contributes its buffers to a combining node. The last rank to arrive, the
// combiner, does the work for all.
//
// # The hierarchy
//
// A hierarchical collective goes up through the subgroups, across the top one and down again, with the
// table's choice of algorithm in each.
//
// A hierarchical reduction keeps the fixed order of operands that order.go defines. A subgroup's ranks
// may not be one branch of that tree, as with 3 hosts of 12 ranks or with ranks dealt round-robin. Its
// leader then passes on a partial result for each branch that the subgroup holds whole. That takes no
// more messages, but longer ones. So beyond 64 KiB of partial results, a flat algorithm is chosen
// unless hierarchical is forced. For 32 ranks dealt round-robin, that happens from 257 float64s.
//
// # Cases that are predicted to be slow
//
// In the model of benchmarks/predict, reducing and copying take no time, a message within a host has no
// overhead, and a link has no limit on messages a second. So the table follows a prediction only where
// the gain is large and does not rest on those assumptions. These cases remain slow on that command's
// platforms:
//
//   - Gatherv, and GatherValue of a value with pointers, take 1.2 ms for 8 B on 4,096 ranks of fabric,
//     which is 40 times Gather. The root takes a message from every rank.
//   - BcastValue of a value with pointers takes 3.0 ms for 1 MiB on 256 ranks of fabric, which is 11
//     times Bcast.
//   - Alltoall of 256 B takes twice as long as scattered on 200 ranks of multicore and ethernet,
//     because bruck sends more bytes over links that ranks share.
//   - Gather of 2 KiB takes 2 to 2.7 times as long as tree on 4,000 ranks, because linear is bound by
//     the root's overhead.
//   - The barrier that the parameter check adds takes 2 to 3 times as long as Barrier on 16,384 ranks,
//     because its tree has radix 64.
//
// # The interface to the engine
//
// A [Topology] is a communicator as one rank sees it. [Arguments] holds one rank's buffers and
// operator, and the [Description] that all ranks must agree on. A [Call] is one rank's part in a
// collective. It keeps its scratch buffer and its schedule, so a reused Call allocates nothing. The
// engine implements [Messenger].
//
// After one Init, a blocking collective calls Reset, Enter, Run and Err. A non-blocking one calls Reset
// and Start, then Finish or else Advance until it is Done, and then Err.
//
// The first error ends a call. When the Messenger returns one, it has already ended its pending
// operations and released the other ranks. After any other error, such as a panic in an operator or a
// malformed message in AllgatherBlobs, the engine must do both.
//
// # Adding an algorithm
//
//  1. Write a function with the signature of its collective's table, in a file named
//     <collective>_<algorithm>.go. It must be correct for any number of ranks, for empty buffers and in
//     place. barrier_dissemination.go is the shortest one to start from.
//  2. Add a row in table.go, such as row("linear", barrierLinear, when{needs: local, minRanks: 3}). The
//     field needs lists the traits without which the algorithm is wrong. The other fields say where it
//     is the fastest. An algorithm may have several rows. A row after the one with when{} runs only
//     when it is forced.
//  3. Add its thresholds to TestTheTableChooses.
//  4. Run "go test ./collectives ./internal/params -update", which tests the new row and adds it to the
//     manual.
//
// An algorithm runs as rank c.rank of c.size, and c.ahead(n) and c.behind(n) are its neighbours on a
// ring. It is made of the steps in steps.go. A send or a receive owns its buffer until the next wait,
// and a send need not complete before its receive has started. An algorithm takes temporary memory from
// takeScratch, and ends with nothing pending. A reduction keeps the order of operands, or else its row
// needs the trait commutes.
//
// The same code serves blocking and non-blocking calls. A non-blocking call executes steps up to the
// first wait that would block, and records the remaining steps in a schedule. The barrier that check
// adds is part of that schedule. So an algorithm must keep to two rules, unless its row needs the trait
// blocking:
//
//   - It touches the bytes of a buffer only through the steps of its [Call], such as send, recv,
//     borrow, copy, reduce and apply.
//   - Its control flow depends on neither received data nor an error. After an error, every step does
//     nothing.
//
// # Tests
//
// The tests use an in-memory Messenger on which the ranks take turns in a seeded random order. It
// reports a deadlock, a message of the wrong length, and a buffer that changes while an operation owns
// it. Each row is forced, blocking and as a schedule, on flat, local and two layered layouts. The
// results are compared with a serial reference on 1 to 13, 16, 33 and 67 ranks, and an operator that is
// not associative shows the order of operands. Other tests fail each call to the Messenger in turn, and
// check that a reused Call allocates nothing.
//
//	go test ./collectives -run 'SerialAnswer/Allreduce/ring'   # one row
//	go test ./collectives -run '^$' -bench FixedCost           # the package's share of an 8-byte collective
package collectives

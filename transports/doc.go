// Package transports is the contract between the runtime and whatever moves its bytes.
//
// A transport connects processes, not ranks. It carries frames, each of which is a fixed-size [Header]
// and a payload, and it never looks inside either. Matching, the rendezvous protocol and flow control
// belong to the runtime.
//
// A [Transport] opens a [Module] for each interface or port. A module publishes a card, which holds
// what a peer needs to reach it, and gives the runtime an [Endpoint] for each peer that it reaches. It
// passes what arrives to the peer's [Inbox]. [Poller] and [MemoryReader] are optional. Only built-in
// transports can coalesce small sends, or hand a polling rank its messages without the Inbox.
//
// Give a transport of your own to mpi.WithTransport, and test it with package transporttest. The
// runtime encrypts nothing for it: Config.Encryption says what the user wants.
//
// # How routes are chosen
//
// A job of one process opens only the transport self, whatever the user asks for. In any other job,
// each process opens its transports, publishes its cards, and offers all the job's processes to each
// module. Then, for each peer:
//
//   - It keeps the modules of the highest exclusivity that reach the peer, and releases the others'
//     endpoints.
//   - It weights the modules by their share of the total bandwidth, or equally if any of them states
//     none.
//   - The modules of the lowest latency carry envelopes and small messages. All frames for one rank
//     take the same module, which keeps them in order.
//   - A message of 64 KiB or more that has waited for its receive is striped over all the modules, by
//     weight.
//
// A peer that nothing reaches is an error at start-up, which names both ranks and each transport's
// reason. A transport that cannot be opened for lack of descriptors is an error too, even if another
// could be opened.
//
// # Failure detection
//
// The built-in transports and the launcher all detect silence in the same way. A process has a timer
// that ticks ten times in each Config.Timeout, and sends its heartbeats at those ticks. It reports a
// peer as lost after eight ticks in a row with no sign of life.
//
// Count ticks in your own transport too, and set no deadline by the clock. A job that is stopped and
// continued as a whole then misses only one tick. A transport need not watch a peer with which it has
// exchanged nothing, because the runtime watches every process by itself.
package transports

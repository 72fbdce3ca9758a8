// Package inet implements the transports tcp and sctp, except for their sockets, which a Protocol
// makes.
//
// A process has a module for each interface. A rail joins one module of each of two processes, and the
// cards alone decide which (pairing.go). An endpoint is one end of a rail. It has one channel for
// frames and one for streams, so that small messages never wait behind large ones.
//
// A channel queues what is sent (send.go, coalesce.go), gets a connection on first use (dial.go,
// accept.go) and decodes what arrives (frame.go). The connection serves both directions, even if both
// ends dial at once. An engine moves the bytes. On Linux it is the reactor, which ranks can poll.
// Elsewhere it is two goroutines for each connection, and all rails have equal weights. Between
// machines, TLS lies between the channel and the socket (tls_linux.go).
//
// # Addresses
//
// A process listens on a port of every address that it uses, and leaves out an address that has no
// free port in port_range. A job on one machine listens only on loopback, even if tcp_if_exclude lists
// it, unless tcp_if_include names other interfaces. A CIDR block in tcp_if_include replaces the mask
// of the addresses in it. Host names are never resolved, and link-local addresses are not used.
//
// The first of these rules that gives any rail decides:
//
//   - Processes of one kernel and network namespace use loopback.
//   - Each interface takes the peer's first free interface with the same subnet and mask.
//   - One rail goes through the routing table.
//
// Between hosts, neither loopback nor an address that both have, such as that of docker0, is dialled.
// If a rail's address refuses, fails the handshake or is slow to answer, the peer's other addresses
// are tried. The rail then keeps its weight, which follows the link's speed.
//
// # Frames and buffers
//
// A frame has 36 bytes of header and at most 128 KiB of payload, or 4 MiB if it is a piece of a large
// message. A peer that sends anything else is lost. A large message goes straight from the sender's
// buffer to the receiver's, unless it is encrypted. A small one is written at once, unless it queues
// behind a full socket or another writer, or is coalesced.
//
// A connection has a read buffer of 16 KiB, or of 128 KiB after a frame that needs it. An encrypted
// one also keeps buffers that grow with its traffic, to about 0.5 MiB. Encryption runs on the core of
// the rank that sends or receives. It makes one system call for eight TLS records of 16 KiB, where
// crypto/tls alone makes one for each.
//
// # Coalescing
//
// A run is the Isends on one rail since any rank of the process last waited, tested or probed. The
// first 4 of a run are always written at once. The rest are held if the last run of more than 4 had no
// pause of a millisecond before its Wait. Held messages are written when a rank of the process waits,
// tests or probes, when anything else is sent on their connection, when 60 KiB have gathered, or when
// a timer of 0.2 ms fires.
//
// While every thread computes, that timer waits for Go to preempt one. A pause therefore starts a
// back-off: nothing is held until 17 runs of more than 4 have had no pause. So a program that always
// computes before its Wait is never delayed.
//
// # Failures
//
// A peer that closes its connections is lost at once. Any bytes from a peer count as a heartbeat,
// whether or not they have been read. A goroutine sends the heartbeats, and Go has no priorities.
// Where hundreds of ranks compute on each thread, that goroutine can wait seconds for its turn, so
// such a job should not shorten peer_timeout.
//
// A process that runs out of descriptors ends the job: at once if it is dialling, and after a second
// if a peer is dialling it. Each module keeps one descriptor in reserve, so that it can still accept
// that connection and tell a peer from a stranger.
package inet

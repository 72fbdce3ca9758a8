// Package verbs is the transport over InfiniBand and RoCE v2, and a provider for package
// rdma. It needs Linux, cgo, libibverbs and the build tag "verbs"; in any other build it
// only says so.
//
// It chooses ports (choose.go), and has one completion queue on each (port.go). A link is a
// reliable connected queue pair (link.go). Greetings travel in datagrams between two queue
// pairs that the cards name, so InfiniBand needs no IP network.
//
// The package is part of the engine and carries no promise of compatibility:
// programs select it by its name, "verbs", and do not import it.
//
// # Ports
//
// Each active port is a module, whose bandwidth is the port's rate. Its network is its GID prefix and
// partition on InfiniBand, and the IP network of its GID on RoCE. Ports pair in the order of their
// devices' names. Two InfiniBand fabrics with the default prefix look like one, and the probe gives up
// a rail that pairs them wrongly. A pair uses the smaller of its two MTUs, so no switch between them
// may have a smaller one. Devices without reliable connections are not supported.
//
// The verbs_ parameters may differ between processes, and a host ignores names in verbs_devices that
// it lacks. By default a port uses its first GID on InfiniBand. On RoCE it uses the first RoCE v2 GID
// with an IPv4 address, or else with an IPv6 address that is not link-local. verbs_pkey may have its
// top bit set or not, and has no effect on RoCE. If "mpirun-go info" says that a port is not in the
// partition, the subnet manager has to add it.
//
// On RoCE the kernel must find the peer's Ethernet address. If that times out, it is tried again until
// peer_timeout. The links of a port share one receive queue. On a device that has none, such as
// Intel's irdma, each link has its own.
//
// A killed peer is lost when the device's retries run out: with the default timeout, nominally 7.5 s
// after the next message or heartbeat. The error then says "transport retry counter exceeded".
//
// # On-demand paging
//
// A device with implicit on-demand paging gets one region for all the process's memory, which no peer
// may use. The receiver of a message and the origin of a Put or Get then register nothing. If the
// driver refuses that region with relaxed ordering, it is made without.
//
// Memory that a peer is to read or write is still locked, because the peer would wait for each page's
// first use. If locking fails and the device has any on-demand paging, the memory is registered
// without being locked.
//
// # Relaxed ordering
//
// Every region but a window's asks for relaxed ordering of PCIe writes, because its bytes are read
// only after a completion. A device without that feature ignores the request. Some Linux kernels keep
// no cache of such keys for an mlx5 device that cannot change the ordering of an existing key. Each
// registration is then a command to the firmware, which is slower.
//
// # Rules that hardware enforces
//
// Soft-RoCE forgives most of these. They follow the rdma-core manual pages, and the fake device checks
// most of them.
//
//   - A send queue must not overflow. It has 32 entries, and a request counts until its completion, or
//     a later one, is polled.
//   - A completion queue must not overflow. It has an entry for each buffer that the job's size
//     allows, and for 256 unsignalled sends, which complete if their link breaks.
//   - An unsignalled send keeps its entry. So only inline sends are unsignalled, and every eighth of
//     those is signalled.
//   - The limit of inline data cannot be queried. So 256 bytes are asked for, and halved until the
//     device agrees. A message has a head of 40.
//   - A request must not exceed max_msg_sz. Reads and writes are cut to the smaller of the two ports'
//     limits.
//   - A receiver may have no buffer. rnr_retry is 7, which is endless, with a wait of 0.64 ms, and
//     heartbeats bound it. For lost packets, retry_cnt is 6.
//   - max_rd_atomic must not exceed the peer's max_dest_rd_atomic. The card carries the latter: the
//     device's limit, or 16 if that is less.
//   - Nothing may be sent to a queue pair that is not ready. Each side waits for the other's greeting
//     that says so.
//   - A failed completion has no opcode. The request's ID tells its kind.
//   - Every event must be acknowledged. Completion events and asynchronous ones are acknowledged as
//     they are read.
//   - A remote write needs the permission of both the queue pair and the region. Every connected queue
//     pair gives it, but only the regions of windows do.
//   - Destroying a queue pair can lose buffers of the shared queue. One that fails is put in the error
//     state, and destroyed only at the end.
//   - An object must be destroyed before those that it uses. The order is connected queue pairs and
//     address handles, regions, the other queues, the protection domain, and the device.
//
// # What has been tested
//
// Soft-RoCE has run RoCE v2 with and without a shared receive queue, a dead port, a limit on locked
// memory, and an injected timeout of a neighbour look-up. It accepts the service level, the traffic
// class and relaxed ordering, with no effect that a test can see. InfiniBand's addresses and
// partitions, on-demand paging and the rules above have run only on the fake device.
package verbs

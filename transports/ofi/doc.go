// Package ofi is the transport over libfabric's reliable datagram endpoints, and a provider for
// package rdma. It needs Linux, cgo, libfabric and the build tag "ofi"; in any other build it
// only says so.
//
// It chooses one of libfabric's providers (choose.go), and has an endpoint in each of its domains
// (port.go). A link is an entry of the address vector (link.go). Such an endpoint neither says who
// has sent a message nor completes messages in order, so each has a prefix for that (prefix.go).
//
// The package is part of the engine and carries no promise of compatibility:
// programs select it by its name, "ofi", and do not import it.
//
// # Providers and domains
//
// Unless it is told otherwise, the transport takes only a provider with hardware behind it: the first
// of efa, cxi, opx, psm2, gni, usnic, or verbs on anything but Soft-RoCE and Soft-iWARP. If there is
// none and the parameter transports names ofi, it takes the first that libfabric lists, but
// tcp;ofi_rxm before plain tcp. That is also the way to use psm3, which may run on plain sockets.
// libfabric's own FI_PROVIDER works as well as ofi_provider.
//
// A host ignores names in ofi_domains that it lacks. fi_info, from Debian's libfabric-bin, shows the
// names. Domains with IP addresses pair by subnet, and others in the order of their names.
//
// A provider must have ordered messages, reads, and writes that complete on delivery. It may ask for
// these modes and no others:
//
//   - FI_CONTEXT and FI_CONTEXT2: each request has a context.
//   - FI_MR_LOCAL: local memory is registered, which it otherwise is not.
//   - FI_MR_VIRT_ADDR: peers name memory by address, and otherwise by offset.
//   - FI_MR_ALLOCATED: only memory that exists is registered.
//   - FI_MR_PROV_KEY: the provider's key is used, and otherwise a random one.
//   - FI_MR_ENDPOINT: each region is bound to the endpoint and enabled.
//
// A provider with no descriptor to wait for, such as shm or the efa of libfabric 1.17, is polled once
// a millisecond while no rank polls. A sleeping rank may wake that much later.
//
// # Effects on the process
//
// Before its first call of libfabric, the transport sets these variables, which child processes
// inherit. It leaves all but the first alone if the user has set them. open.go gives the reasons.
//
//	FI_MR_CACHE_MAX_COUNT       0
//	FI_UNIVERSE_SIZE            the job's processes, and at least 64
//	FI_OFI_RXM_USE_SRX          1; a device with no shared receive queue needs 0
//	FI_OFI_RXM_MSG_RX_SIZE      8 for each process, from 128 to 4,096
//	FI_AV_REMOVE_CLEANUP        1, from libfabric 1.18
//	FI_EFA_ENABLE_SHM_TRANSFER  0
//
// It also removes the signal handlers that shm and the PSM libraries install, because they would break
// Go's. Debian's libfabric adds about half a second to the start of a program.
//
// # Lost peers
//
// libfabric cannot cancel a read or write. When a peer is lost, the regions of its transfers are
// closed, which stops verbs;ofi_rxm. Its address is also removed, which stops tcp;ofi_rxm from
// libfabric 1.18. Any other provider may still finish a transfer into the buffer of a call that has
// failed, or into a window that has been freed.
//
// # Faults of the software providers
//
//   - tcp;ofi_rxm and net in 1.17 may crash if a connection fails while a read arrives. At its end a
//     process waits up to a second for such reads, and then leaves the endpoint open.
//   - net in 1.17 keeps a core busy in an idle process.
//   - shm checks no key on reads and writes, so those are not used. Long messages are copied, and Put
//     and Get are messages.
//   - shm may leave a file in /dev/shm if a process is killed, or ended by the launcher.
//   - With shm in 1.17, a process that is stopped while it sends can silence its peers, which are then
//     lost too.
//   - shm in 2.6 loses messages in the transport's tests.
//
// # What has been tested
//
// The tests use libfabric 1.17, with tcp;ofi_rxm, shm, and verbs;ofi_rxm over Soft-RoCE. The last asks
// for four of the FI_MR modes. A wrapper of tcp;ofi_rxm asks for FI_MR_ENDPOINT and the contexts. The
// loss of a process is also tested on tcp;ofi_rxm of libfabric 2.6.
package ofi

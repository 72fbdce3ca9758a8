// Package udapl is the transport over uDAPL 2.0, and a provider for package rdma. It needs Linux,
// cgo, libdat2 and the build tag "udapl"; in any other build it only says so.
//
// It opens the interface adapters of the DAT registry (open.go), each of which has a service point
// and one dispatcher for all transfers (port.go). A link is an endpoint (link.go).
//
// The package is part of the engine and carries no promise of compatibility:
// programs select it by its name, "udapl", and do not import it.
//
// # Adapters
//
// Each adapter that opens and has an IPv4 address is a module. Of several with one address, the first
// is used. Adapters pair by subnet, and both masks must match. A CIDR block in udapl_include replaces
// the mask, so 10.0.0.0/8 joins subnets that have a route between them. An entry of the registry must
// say nonthreadsafe. An adapter whose link is down still opens, and the probe then gives its rail up.
//
// Each link has its own receive queue. At the end of a job, an adapter waits up to 250 ms for its
// unanswered requests to connect.
//
// # Limits
//
// The library is not thread-safe, so all calls of a process take turns, including registrations. An
// adapter does not tell its rate, so large messages are striped equally. The library chooses the
// partition, the traffic class and the timeouts, and the verbs_ parameters do not apply. It writes its
// log to standard output, so the transport sets DAPL_DBG_TYPE to 0 unless that is set.
//
// # What has been tested
//
// The tests use Debian's DAPL 2.1.10 on Soft-RoCE. iWARP has not been run.
//
//   - libdaplofa, which uses the RDMA connection manager, is the provider to prefer. It passes
//     transporttest, and runs NAS CG and windows.
//   - libdaploscm, which connects by TCP, runs messages, windows and recovery from a killed peer, on
//     one rail. It gives all its adapters one address of the host: that of the interface in
//     DAPL_SCM_NETDEV, if that is set.
//   - libdaploucm is not used, because its adapters have no IPv4 address.
package udapl

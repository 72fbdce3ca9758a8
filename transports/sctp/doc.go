// Package sctp is the transport over SCTP, on Linux. It makes the sockets, and
// package inet does the rest, as for TCP.
//
// It needs neither cgo nor libsctp. If the parameter transports names both sctp and tcp, large
// messages are striped over both. The connections that start and supervise a job are always TCP.
//
// Each association has one ordered stream between one pair of addresses. SCTP's multihoming and
// further streams are not used, because rails spread the load and a rail that breaks fails the job. An
// SCTP message has at most 15,000 bytes, or half the send buffer.
//
// A receiver whose buffer is full drops data, and the rail then waits for a retransmission. So the
// retransmission timer is set to between 10 and 250 ms (options_linux.go), which does not suit a path
// whose round trip nears 250 ms.
//
// The transport has run only within one emulated guest, on Linux 6.1, and no speed has been measured.
// Its tests have the build tag sctp. The command below needs root, and runs transporttest and every
// collective algorithm in the guest of rigs/verbs-vm.
//
//	go test -tags rigs -run SCTP ./rigs
//
// The package is part of the engine and carries no promise of compatibility:
// programs select it by its name, "sctp", and do not import it.
package sctp

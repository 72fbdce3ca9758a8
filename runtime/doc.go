// Package runtime takes one process through a job's life. The process joins the job through a
// bootstrap, which is its link to whatever has started it. It then opens the transports, starts the
// wire-up that package actors describes, and runs the ranks' bodies.
//
// When its ranks have ended, a process asks each peer that it has sent to which messages that peer has
// dropped (receipts.go). So finding a message that was never received costs one round trip at the end,
// and nothing for each message. The processes then wait for each other at the bootstrap before they
// close their transports.
//
// Under mpirun-go --simulate, one process simulates the whole job under the launcher's usual
// supervision, and sends the launcher the predicted time (join_simulated.go).
//
// The package is part of the engine and carries no promise of compatibility.
package runtime

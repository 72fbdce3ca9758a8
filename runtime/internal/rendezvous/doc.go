// Package rendezvous takes the place of a launcher, for processes that know only an address, their
// number and a secret.
//
// Process 0 listens at the address (listen.go) and serves all processes, itself included
// (server.go). They dial it until it answers (dial.go). The rendezvous is open until all are
// present at once, and until then any of them may leave and come again (session.go). Then the job
// starts, and each fence gives every process what all have put (client.go). The first process to
// leave after that ends the rendezvous for all, so that the address is free for the next job.
//
// docs/containers.md describes its use, and package tasks says when a process uses it.
//
// The package is part of the engine and carries no promise of compatibility.
//
// # The variables
//
// Only one of MPIGO_SECRET and MPIGO_SECRET_FILE may be set, and the file has at most 64 KiB. If the
// secret is text, a byte-order mark and surrounding white space are not part of it, and its line ends
// may be of any kind. Other bytes, and the Secret of mpi.WithRendezvous, count as they are.
// MPIGO_SECRET is refused if it is a file's absolute path, or a $(...) or ${...} that nothing has
// expanded.
//
// A process that has only some of the variables exits with status 2 and says what to set. So does a
// process with a WORLD_SIZE above 1 that has a number and no secret, or a secret and no number.
//
// torchrun usually listens at MASTER_PORT itself, and says so with TORCHELASTIC_USE_AGENT_STORE=True.
// The rendezvous is then at that port plus 1000, or minus 1000 if the sum is too high. A PyTorchJob
// sets no RANK unless it has a Master replica, and its operator multiplies WORLD_SIZE by nprocPerNode.
//
// While Main or Join runs, the secret, MPIGO_RENDEZVOUS, MPIGO_PROCESS and MPIGO_PROCESSES are out of
// the environment. They are put back afterwards, so a second call joins a second job. With
// mpi.WithRendezvous, Join prints nothing and leaves nothing behind. Run and simulations refuse that
// option.
//
// # Meeting
//
// A process looks the name up again for each attempt, so the name may resolve late. Process 0 does not
// need its own name to resolve, and the address may be that of a service which forwards to it.
//
// A process with another secret, another count of processes or a number that is taken fails at once
// with ErrArg, and the others go on. If a process never comes, each of the others names it when its
// own launch_timeout, or that of process 0, runs out. A process that dies while it waits can be
// started again, even process 0. If its host has vanished, its number is free after about 12 s.
// Nothing kills a process that freezes during the job: that is left to whatever started it.
//
// Both ends of a connection to process 0 prove the user's secret, and between hosts they use TLS. The
// job's own connections use a fresh secret, which process 0 makes. Process 0 keeps a descriptor for
// each process, and sends each of them under 1 KiB for every other. So the cost of a start grows with
// the square of the processes, and not with their ranks.
//
// # What has been tested
//
// The command below runs the manual's Indexed Job, MPIJob and compose file on hosts in network
// namespaces, by taking their variables and commands. It also kills, restarts and cuts off processes.
//
//	go test -tags rigs ./rigs -run TestRendezvous
//
// Kubernetes 1.34's API server has accepted the Indexed Job, and the MPIJob with the operator's
// schema. Its Job controller made pods with the expected names and variables. "docker compose config"
// has accepted the compose file. PyTorch 2.13's torchrun has run jobs on two hosts and with
// --standalone. The advice on PyTorchJob comes from reading the operator's source. The largest job had
// 400 processes, all as goroutines of one test.
package rendezvous

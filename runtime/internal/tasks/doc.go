// Package tasks makes one job of processes that mpirun-go does not supervise. Such a process is called
// a task.
//
// The tasks' Launcher offers a key-value store, a fence, and a request to kill the job. It does not
// tell a task that another has failed. So the tasks use it only to learn where the others are
// (roster.go), to get the job's secret (secret.go) and to connect to a few others (position.go,
// links.go). Over those links they exchange their transports' cards and agree on how the job has ended
// (tree.go). One task prints the first cause, also under Join (ending.go). If a rendezvous takes the
// place of the launcher, every task prints it (rendezvous.go).
//
// The package is part of the engine and carries no promise of compatibility.
//
// # Which job a process joins
//
// A process joins the first of these that it finds, so where launchers nest it joins the inner one:
//
//   - The rendezvous of mpi.WithRendezvous.
//   - The job of mpirun-go. This fails if MPIGO_RENDEZVOUS, MPIGO_PROCESS or MPIGO_PROCESSES is set.
//   - The rendezvous that those three variables describe, or that of torchrun if a secret is set.
//   - The job of a PMI launcher, if the process has inherited its socket, or else of a PMIx launcher.
//   - The rendezvous that PyTorch's variables describe, if something other than torchrun has set them.
//
// Tasks may differ in MPIGO_RANKS_PER_PROCESS. They ignore MPIGO_NP, and leave GOMAXPROCS as it is.
// However, the only task of an srun --mpi=pmix or of Open MPI's mpirun has nothing to join, and runs
// as it would with no launcher. So a shell under srun --pty can run one program after another. A
// program that has lost its whole environment, as under env -i, also runs as a job of its own.
//
// Main and Join remove PMI_FD, PMI_RANK, PMI_SIZE and the launcher's PMIX_ variables, and keep the
// connection from children. A program that is started before that inherits the variables, and must not
// be an mpigo program.
//
// # Start-up
//
// Each task publishes a public key in the store, and task 0 seals the job's secret for each of them.
// Each task reads an entry of every other. A task keeps TCP links to at most 16 others, whatever the
// parameter transports says. The links obey tcp_if_include, tcp_if_exclude, port_range and
// peer_timeout, and take one port for each address.
//
// Tasks must all call Main or Join within ten times peer_timeout. The others cannot name a task that
// exits or is stopped before that. Open MPI and srun --kill-on-bad-exit end the job at once if such a
// task's status is not 0. A task that cannot listen, or has no address in common with another, has the
// launcher kill the job, and several tasks may print that cause.
//
// # Failures
//
// All tasks end if the launcher dies. Hydra and the PMIx launchers notice a task's abrupt end
// themselves, and their report may replace ours. Under srun, a task that exits early gives its own
// status, or 1 for 0, and under PMIx possibly 137. A silent task gives 1 under PMIx and 137 under PMI.
//
// After a silence, Main asks the launcher to kill the job. If a whole host is silent, the tasks there
// end themselves, and srun waits about 30 s more for that host.
//
// Join never ends its process. It returns the cause when the process's ranks have returned, however
// long they take. After a silence or a failure to start, some tasks may never end by themselves. A
// task that has noticed then has the launcher kill the job, once its own program has exited. That
// kills the healthy tasks too, often before their Join has returned. Open MPI also kills them as soon
// as one task exits with a status other than 0.
//
// A task that runs out of descriptors says so itself, and another may also report it as lost. If the
// network splits, each part prints a cause of its own. So may a stopped task, which Open MPI resumes
// in order to kill it. No task is watched once the job has ended, so the launcher waits for one that
// is stopped after that.
package tasks

// Package daemons starts mpirun-go on other hosts and connects those daemons
// into a tree. What they then do is the business of package launch.
//
// An agent, such as ssh or srun, runs a fixed script that reads which
// mpirun-go to run. All else passes over the agent's standard streams:
//
//	daemon   hello, with its version; then its public key
//	inviter  the invitation, with the job's secret sealed for that key; then the files to copy
//	daemon   its contact: where it listens
//
// The parent dials that contact, both prove the secret, and the parent sends
// the adoption. The daemon lives for as long as this connection does. With ssh
// each parent invites its own children. With a central agent, such as srun, the
// launcher invites all, and their contacts travel down the tree in the adoptions.
//
// Where there is no shell or no standard input, the agent runs mpirun-go itself with
// a [greeting] for its argument. A TCP connection then takes the place of the input.
//
// The package is part of the engine and carries no promise of compatibility.
//
// # Finding out what an agent can do
//
// mpirun-go is looked for in the bin of --prefix, then at the launcher's path, and then on the login's
// PATH. An agent may give one line to a shell, as ssh does, or pass on separate words, as kubectl exec
// does. It may pass on no standard input, as Kubeflow's kubexec.sh, or find no shell on the host. The
// inviter finds out which by running the agent a few times. Exit status 255 is taken for a refused
// login, and ends that search.
//
// Without a shell or standard input, the daemon's argument holds only a public key. The daemon seals a
// secret of its own for that key and prints it. The inviter connects with that secret and sends the
// job, which the parameter encryption covers. --preload-binary cannot work this way. Nor is a path to
// mpirun-go tried that a shell would change, such as one with a space. An agent that neither passes on
// nor closes its standard input fails after launch_timeout.
//
// pbs_tmrsh passes on no stream at all, so each daemon answers through a private file in the user's
// home directory.
//
// # Connections
//
// Parents dial their children, at the addresses that those report and that the parameters allow. The
// launcher therefore accepts no connection from other hosts. A daemon needs its port only until its
// parent has connected. A job that is all on the launcher's host has no daemon. With
// plm_rsh_no_tree_spawn the launcher logs in to every host, up to 4,096, and keeps the tree for
// messages. Open MPI's routed value "direct" is the largest radix.
//
// # Timeouts
//
// A login and its copies may take launch_timeout, and connecting to the daemon as much again. Only
// time in which the inviter could run counts. If ssh cannot yet resolve the name or connect, the
// launcher says so once and tries again, at most 2 s apart. Cleaning up after a host that never
// answers takes up to 3 s more.
//
// Daemons that are cut off kill their processes after at most 1.4 times peer_timeout, and at once if
// the launcher is killed. Even after Ctrl-C, the launcher waits for a silent host until peer_timeout.
package daemons

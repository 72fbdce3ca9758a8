// Package launch starts the processes of a job and supervises them until they end.
//
// A node runs the processes of one host. It is part of the launcher on the launcher's host, and part
// of a daemon on any other. Nodes carry out orders and report events. Only the launcher's supervisor
// decides what an event means for the job.
//
// docs/launcher.md and docs/cluster.md describe what users rely on. The sections below have the finer
// rules.
//
// The package is part of the engine and carries no promise of compatibility.
//
// # Programs and processes
//
// A program's ranks share a process if its Go build info names mpigo. A job is refused if the build
// info of its programs names two versions of mpigo. A program that was built from a directory has no
// version, and is refused only if its wire format differs.
//
// Each process has a control connection to its node, over TCP on loopback, with frames of at most 16
// MiB. The job's secret reaches the process in its environment and on one inherited descriptor, never
// in a command line. The process gives up both when it joins.
//
// The MPIGO_JOB_ variables that the manual does not list are private. Variables that an outer PMI or
// PMIx launcher has set for mpirun-go itself are not passed on. A C program of Open MPI or MPICH is
// always a job of its own.
//
// Comm.Hostname is the name that a host has for itself, whereas messages use the name under which the
// host was listed. Two hosts that report the same name still count as two.
//
// # Other hosts
//
// An executable is looked for where the launcher found it, and then by the name that the user typed.
// If a host lacks it, the status is 127 and no program starts. A package is built once, by the
// launcher, and is always copied. A host that lacks the launcher's working directory uses that of the
// login, but a --wdir must exist. The launcher's environment overrides the login's, with the
// exceptions that package agent lists.
//
// Copies of programs go into a private directory under the host's TMPDIR. They are removed when the
// job ends or the launcher dies, but not if Slurm sends SIGKILL to the whole step. What a wrapper runs
// is not copied.
//
// --preload-files puts files into the working directory. A path that leads out of the launcher's
// directory keeps only its last element. Archives are not unpacked. If a file exists already, it must
// have the same content and is left alone.
//
// # Several programs in turn
//
// Every program that calls Main or Join counts towards the next job, because the launcher cannot tell
// a helper from the real program. That job starts when the previous one has succeeded and all its
// programs have exited. SIGUSR1 and --timeout say for whom it waits. If a wrapper exits while others
// wait for it, the launcher fails with that wrapper's status, or with 1.
//
// Two programs of one wrapper cannot run at once. The second is refused, after a wait of 5 s if the
// first has finished its job and has yet to exit. A second Main or Join in one process is an error.
//
// # Wrappers that remove the environment
//
// On Linux a program finds its job, and the job's parameters, even if a wrapper has removed the
// variables. Other variables, such as GOMAXPROCS and those of -x, stay removed.
//
//   - If the wrapper keeps descriptors open, as env -i does, the program joins through the inherited
//     descriptor.
//   - If the wrapper closes them but remains an ancestor, as sudo does, the program joins if it runs
//     as the same user or as root.
//   - If the wrapper gives the program its own network, the program fails and says that it cannot
//     reach mpirun-go.
//   - If the wrapper removes MPIGO_JOB_TICKET but keeps MPIGO_JOB_SIZE, the program runs as a job of
//     its own.
//   - If a server starts the program, as under docker run, or it runs as another user, it runs as a
//     job of its own. The launcher warns if PROGRAM is docker, podman, sudo or the like and no process
//     has joined. It cannot see such a command inside a script.
//
// # Output
//
// A job of one local process, without tags or files, inherits the launcher's streams and so sees the
// terminal. Otherwise the launcher holds each line back until it ends, up to 16 MiB. After about 0.1 s
// it shows an unfinished line in these cases, and never writes any text twice:
//
//   - On a terminal it shows any line. The lines of other processes wait up to 1 s for its end, and
//     then interrupt it.
//   - Into a pipe it writes a prompt: a line of less than 4 KiB from the process that reads standard
//     input, if that input is a terminal or a pipe. The lines of other processes, up to 16 MiB of
//     them, wait for its end.
//   - Anywhere it shows a progress bar: a line with a carriage return. The lines of other processes
//     interrupt it at once.
//
// Except on a terminal, the unfinished end of a write of 4 KiB or more is taken for a full buffer and
// is not shown. The launcher's own messages never wait.
//
// In a process of several ranks, tagged lines of Comm.Stdout travel separately from the process's own
// output. The two keep no order between them, and a wrapper's redirection catches only the second.
//
// Output files are all created or emptied before the job starts. --output-filename has the layout of
// Open MPI 4. A process writes its own output to the file of its first rank. --output-filename and
// --output also copy the text to the launcher's streams, unless :nocopy is given. -outfile-pattern
// does not.
//
// # Input
//
// On the launcher's host, the process that reads standard input inherits the launcher's. So text that
// is typed ahead and not read is left for the shell, and a job that reads in the background stops
// until fg.
//
// For a process on another host, and with --stdin all, the launcher reads the input and sends it on.
// Like ssh, it then consumes what is typed ahead. In the background it waits for fg while the job runs
// on. --stdin all gives each process one copy, at the pace of the slowest.
//
// # Failures and signals
//
// After the first failure, processes that have joined are told the cause and the others get SIGTERM.
// All are killed after kill_grace. When a process reports a lost peer, the launcher waits up to 0.5 s
// for that peer's own cause or status, and prefers it. A process that exits with 0 before its ranks
// have returned, or without joining when others did, gives status 1.
//
// After a signal, each process keeps all of kill_grace, even if its wrapper dies of the signal or
// another process exits first. Its calls do fail after such an exit. A signal to a daemon ends the job
// in the same way, with status 1. A batch system has a limit of its own, such as Slurm's KillWait. A
// TSTP that arrives while daemons are starting takes effect once they all run.
//
// Each process leads a process group, so that signals reach what a wrapper starts. If the launcher is
// killed on Linux, each of these groups is killed at once. In a process that survives, the job ends:
// Main exits within 1 s, and Join returns the cause.
//
// The exception is a process that inherits a terminal. It stays in the launcher's group and gets INT
// and QUIT from the keyboard, so in the foreground the launcher does not repeat those two. On Linux
// other signals reach its descendants too, but a KILL of the launcher does not.
//
// # Silent processes
//
// A node watches every process of a job of several, whatever transports it uses and whether or not it
// has sent a message.
//
//   - Before it calls Main or Join, a process is silent while Linux reports it as stopped, or as a
//     sleeping wrapper whose children are all stopped. A program in a pipeline is not watched until it
//     has joined.
//   - After that, it is silent while it sends no heartbeat on its control connection and, on Linux,
//     uses no processor time. If a wrapper has moved the program to another process group or PID
//     namespace, only its heartbeats count.
//   - Once it has heard that the job is over, it is never silent, unless it is in a later job.
//
// Silence counts only while the launcher hears another process of the job. The timeouts of start-up
// likewise count only time in which the waiting process could run. So a job whose processes are all
// stopped goes on when they are continued, and only --timeout ends it otherwise. If only the launcher
// gets SIGSTOP, its daemons take it for silent.
package launch

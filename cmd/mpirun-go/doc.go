// Command mpirun-go starts an mpigo job.
//
//	mpirun-go [flags] PROGRAM [ARGUMENT...] [: [flags] PROGRAM [ARGUMENT...]]...
//	mpirun-go info
//
// "mpirun-go --help" lists the common flags. The manual describes its use in docs/launcher.md, and
// every flag in docs/flags.md. This comment has the finer rules of the command line. Package
// internal/launch has those of the running job.
//
// # Programs
//
// PROGRAM is looked up from the launcher's directory, whatever --wdir says. A package directory or a
// .go file is built first. The build gets the tags in GOFLAGS, and also the tag verbs, ofi or udapl if
// the parameter transports names that transport. "info" describes the launcher's own build and host,
// so mpirun-go needs those tags only for "info".
//
// # Flags and variables
//
// A flag's value is the next word, or follows "=". The form -n4 works too. The command line overrides
// a file of flags, and a file overrides variables. An empty variable counts as unset. An I_MPI_
// variable also counts if -genv or -env sets it. Where a flag takes no value, its variable or MCA name
// takes a boolean, such as 1, 0, true or no.
//
// The variables OMPI_MCA_NAME and PRTE_MCA_NAME also set mpigo's own parameters, and there a boolean
// may stand for on or off. Only mpirun-go reads the variables that set no parameter, and only
// mpirun-go prints notices: one line for each reason to ignore something, unless --quiet is given.
//
// An unknown name after --mca is an error. So is a name that is nearly that of a parameter or of an
// honoured MCA name, and an MPIGO_ variable that nearly names a parameter. The error suggests the
// nearest name. Other MPIGO_ variables are ignored, because Kubernetes sets such variables for a
// service with a name like mpigo-worker.
//
// In sizes, k, KB and the like mean the same as KiB. The parameter transports also takes Open MPI's
// names: sm and vader for shm, and openib for verbs.
//
// # Open MPI's btl
//
// The MCA name btl sets the parameter transports, with these differences:
//
//   - vader, sm and smcuda mean shm, but ^smcuda leaves shm on. openib means verbs, and udapl means
//     udapl.
//   - ofi, uct, usnic, ugni, portals4, scif, ucx, mxm, psm, psm2, mx, gm and elan mean verbs or ofi
//     where one is available, and otherwise tcp, with a notice. After ^, only ofi has an effect.
//   - A list in the variable OMPI_MCA_btl permits transports and demands none, because sites set it
//     for all their hosts. In it, openib and udapl are treated like ofi, and an unknown name after ^
//     has no effect.
//   - The value ^vader,tcp,openib is ignored, and so is any value beside a pml other than ob1, because
//     Open MPI then sends through UCX or libfabric. However, a pml in the environment does not cancel
//     a btl on the command line.
//
// # Files of flags
//
// In a file for --app, the per-program flags of the command line are defaults for each program. If the
// file names no program, its flags are defaults for the command line.
//
// In the files for --app and --tune, quotes keep spaces in a word, a backslash continues a line, and
// nothing is expanded. A comment starts at any # or at a word that starts with //. A file is UTF-8, or
// UTF-16 with a byte-order mark, and has at most 1 MiB. It cannot name another file of its kind.
//
// # Simulation
//
// With --simulate, one process on this host simulates all the ranks, so slots, cores and a Slurm
// allocation do not limit the job. An error in the platform names its line and gives status 2 before
// anything is built. On a platform where nothing takes time, such as latency=0, --seed chooses among
// the orders that MPI allows. On any other platform it only breaks ties.
//
// The predicted time runs from the start of the ranks' bodies to the end of the last. The counts of
// messages and bytes include those of collectives. --stats and the parameter trace use simulated time.
// Parameters, --check, variables, --wdir, --stdin, tags, wrappers, signals and exit statuses work as
// in any job. The choice of transports and the variables for placement have no effect. Nor has the
// parameter deadlock, because a deadlock always ends a simulation.
//
// A program that ends without having simulated anything fails, with its own status or else 1. That
// happens if it never calls Main or Join, or if its version of mpigo cannot simulate and so refuses to
// run its ranks. A program that a simulated rank starts is an ordinary job.
//
// # A launcher within a job
//
// An mpirun-go that a rank starts stays on its own host. It ignores the batch system's allocation, and
// variables such as HYDRA_HOST_FILE that it inherits unchanged, because the outer job is using those
// hosts. It reaches other hosts if its command line names them or has -rmk. It recognises this case by
// the variable MPIRUN_GO_OUTER_JOB, which has no effect in a different batch job. An mpirun-go that is
// a task of srun also stays on its node, and warns if there are several.
package main

// Package pmix is a client of the PMIx servers in Slurm and in Open MPI's launchers.
//
// The PMIx standard defines no wire protocol, so this is that of OpenPMIx, the library in those
// servers. The client presents itself as version 3, which each later version serves.
//
// It is tested with Slurm 22.05 on OpenPMIx 4.2, also in a heterogeneous step, with Open MPI 4.1 on
// OpenPMIx 3.2 and Open MPI 5.0 on OpenPMIx 5.0, also with several programs, and with OpenPMIx 6.1
// under a small test launcher on one host. The largest job had 120 tasks.
//
// The package is part of the engine and carries no promise of compatibility.
//
// # Security modes
//
// A server lists its modes in PMIX_SECURITY_MODE, and Slurm's usually offers munge,native. The client
// uses only native, in which it states its user and group. The server listens on loopback and checks
// both. A task joins once, so a second program of one task exits with status 2.
//
// To allow the mode, an administrator sets psec = munge,native in the PMIx settings file that
// restricts it, or PMIX_MCA_psec in slurmd's environment. That variable has no effect in a Slurm job's
// environment, because the server runs in Slurm's own daemon. Under Open MPI, a user can set it for
// mpirun.
package pmix

// Package pmi is a client of PMI-1.1, which srun --mpi=pmi2, Hydra and Flux serve, and Flux RFC 13
// specifies.
//
// It is tested with Slurm 22.05 and MPICH 5, with up to 12 tasks, and not with Flux. Hydra's -pmi-port
// is not supported: each of several tasks exits with status 2 and says what to use instead.
//
// Each task keeps one idle /bin/sh, which finalizes the connection to the launcher if the task exits
// abruptly. Without it, Hydra can end with status 0 after one task's os.Exit(0), and Join cannot have
// a silent task killed.
//
// The package is part of the engine and carries no promise of compatibility.
package pmi

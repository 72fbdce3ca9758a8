// Package rigs holds the tests that need more than one host has. The script
// test-cluster makes hosts out of Linux namespaces, with sshd and Slurm, and verbs-vm
// an emulated guest with Soft-RoCE and SCTP. They need root, and the prefixes of
// MPICH, of Open MPI 5 and 4, and of libpmix 6:
//
//	RIG_MPICH=DIR RIG_OPENMPI=DIR RIG_OPENMPI4=DIR RIG_PMIX6=DIR go test -timeout 30m -tags rigs ./rigs/...
package rigs

// Package hosts reads the hosts that a job may use, from a hostfile, a list or
// a batch system's allocation.
//
// The package is part of the engine and carries no promise of compatibility.
//
// # Lists and hostfiles
//
// A list looks like a,me@b:4,node[01-16]:32,[2001:db8::7]:2, and its flag may be repeated. In a list,
// a:* has the slots that a would have in a hostfile. Names consist of letters, digits, dots,
// underscores and hyphens.
//
// A hostfile may mix the forms of Open MPI and Hydra:
//
//	node1 slots=16 max_slots=32
//	me@node2:16
//	node3 user=me          // a comment
//	2001:db8::7 slots=4    # a comment
//	head slots=0           /* left out */
//	^node7                 # left out, whatever other lines say
//
// Open MPI's other spellings of the keys work, such as cpu and slots_max. The file is UTF-8, or UTF-16
// with a byte-order mark, with any line ends, and has at most 16 MiB. It counts as Open MPI's if it
// has slots= or max_slots=. Otherwise it counts as Hydra's if it has a count after a colon, or comes
// from -f or a Hydra variable.
//
// A host without a count that is named once has one slot in a list or in HYDRA_HOST_FILE. In any other
// hostfile it has the allocation's slots, which makes -machinefile $PBS_NODEFILE exact. Failing that,
// it has a slot for each CPU that the job may use there, also under -f, where Hydra would give it one.
//
// Programs that name only the same hostfile share its slots, as do programs that use the first
// program's hosts. I_MPI_HYDRA_HOST_FILE has the precedence of HYDRA_HOST_FILE. A default hostfile
// that names no host is ignored.
//
// # The launcher's own host
//
// This host needs no login. It is recognised as localhost, by its name with or without the domain, and
// by its addresses. Its name with another domain, as Kubernetes names a pod, is recognised if it
// resolves to one of those addresses, unless the list has more than four such names. No other name is
// resolved. So any other name for this host, or a name with a user, goes through ssh.
//
// # Allocations
//
// The first system whose variable is set counts, unless -rmk picks one:
//
//	slurm   SLURM_JOB_NODELIST and SLURM_TASKS_PER_NODE
//	pbs     PBS_NODEFILE
//	lsf     LSB_MCPU_HOSTS, or else LSB_DJOB_HOSTFILE or LSB_HOSTS
//	sge     PE_HOSTFILE
//	ll      LOADL_HOSTFILE
//	cobalt  COBALT_NODEFILE
//
// A file of hosts has at most 64 MiB. An allocation of only the launcher's host sets the default of
// -n, and no limit. Under Slurm a node has a slot for each task, in a batch script, under salloc and
// in the shell of srun --pty. A heterogeneous job has the slots of its components in their order, and
// a node that is in several has the slots of all.
package hosts

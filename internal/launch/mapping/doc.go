// Package mapping decides where each rank runs, in Open MPI's three steps. Mapping gives each host,
// and each object of its topology, a number of ranks. Ranking numbers them. Binding gives each its CPUs.
//
// docs/placement.md has the common forms. The sections below have the rest.
//
// The package is part of the engine and carries no promise of compatibility.
//
// # Slots
//
// A host that states no count has a slot for each CPU. With PE=N it has one for every N cores, with
// --cpu-set one for each core in the set, and with the MCA name orte_set_default_slots what that says.
// -N, -ppn and ppr replace the slots of every host, but -N and ppr need --oversubscribe to exceed a
// host's count. --nooversubscribe makes every count a limit. Ranks beyond the slots are spread evenly
// over the hosts without a count, or over all with --oversubscribe.
//
// # Mapping
//
// Words may be in any case, and may be abbreviated. "socket" is another name for package. The default
// object is that of --bind-to. Two flags of which one would undo the other are refused, such as
// --rankfile with --map-by slot, or -N 2 with ppr:1:numa. So is mapping near a device: dist, and
// Hydra's gpu and ib.
//
//	OBJECT:N            like OBJECT, with groups of N objects, as in Hydra
//	seq, seq:file=FILE  one rank for each line of the hostfile, or entry of the list
//	rankfile:file=FILE  the same as --rankfile
//
// With PE=N, a host is full when its cores are taken. HWTCPUS and CORECPUS say whether PE=, lists and
// rankfiles count hardware threads or cores, and the object hwthread implies the first. PE-LIST=LIST
// is --cpu-set. With ORDERED as well, a host's ranks take one core of the list each.
//
// A rankfile is read like a hostfile, and needs a line for every rank from 0 on. Without -n, the job
// has as many ranks as the file has lines. slot=0:0;1:0 is the first core of each of two packages.
//
// # Ranking
//
// The default is that of Open MPI 5: node when mapping by node, span with SPAN, and otherwise fill.
// Hydra numbers ranks as slot does. Ranking by an object lets a host's objects take turns.
//
// # Binding
//
//	none              all the CPUs that the job may use
//	OBJECT            those of the object that holds the rank's core
//	OBJECT:N          those of N objects, as in Hydra
//	cpu-list:ordered  a host's ranks take the cores of --cpu-list in turn
//	user:0+2,1+3      as in Hydra, a host's ranks take these sets of the kernel's CPUs in turn
//	rr                as in Hydra, a host's ranks take all its CPUs in turn
//
// A core includes all its hardware threads. Without --bind-to, ranks are bound to the mapping's
// object, to the cores of PE=, or to those of a rankfile. The policies slot, node and ppr:N:node bind
// nothing. --cpu-set restricts the job even with --bind-to none. With PE=, ranks may share cores only
// with :overload-allowed or --oversubscribe.
//
// A host that cannot bind, or lacks the object, fails the job. It runs unbound with a warning instead
// if the binding has :if-supported, or only follows from an object or PE= in the mapping.
//
// In a job that needs it, each host reads its topology from /sys, within its affinity mask. Cores and
// packages have logical numbers, which count from 0, package by package and NUMA node by NUMA node,
// among those that the job may use.
//
// Ranks that --bind-to binds to different caches get different processes, as do ranks on different
// packages or NUMA nodes. --ranks-per-process overrides that: a process then takes that many of its
// host's ranks in order, wherever they are bound. The GOMAXPROCS of a bound process is its share of
// its CPUs.
package mapping

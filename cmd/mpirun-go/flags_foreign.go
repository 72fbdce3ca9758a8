package main

import "strings"

// frameworks returns the MCA names of some of Open MPI's frameworks and of all their parameters.
func frameworks(list string) []string {
	var names []string
	for name := range strings.FieldsSeq(list) {
		names = append(names, name, name+"_*")
	}
	return names
}

const (
	daemonLogsNotice = "mpirun-go's daemons keep no logs, and their errors always reach the launcher"
	recoveryRemedy   = "a program goes on without its failed ranks if it gives Main the option mpi.WithRecovery"
)

// foreignFlags are about parts of other MPIs that have no counterpart here.
var foreignFlags = []flag{
	{mca: []string{"pml"}, values: "VALUE", treatment: ignored, set: setPML, help: pmlNotice},
	{mca: append(frameworks("mtl bml spml vprotocol"), "pml_ob1_unexpected_limit", "pml_*"), values: "VALUE", treatment: ignored, help: pmlNotice,
		variables: []string{"I_MPI_FABRICS", "I_MPI_FABRICS_LIST", "I_MPI_DEVICE", "I_MPI_FALLBACK", "I_MPI_OFI_*", "I_MPI_DAPL_*", "I_MPI_SHM*"}},
	{names: []string{"-ucx", "-ofi", "-psm", "-psm2", "-mxm", "-ib", "-rdma", "-dapl", "-tmi"}, treatment: ignored, help: pmlNotice},
	{mca: []string{"btl_openib_if_exclude", "btl_openib_*"}, values: "VALUE", treatment: ignored,
		help: "\"mpirun-go info\" lists the parameters of mpigo's transport verbs"},
	{mca: append(frameworks("smsc"), "btl_usnic_if_include", "btl_usnic_if_exclude", "btl_*"), values: "VALUE", treatment: ignored,
		help: "it tunes a transport of Open MPI; \"mpirun-go info\" lists mpigo's parameters"},
	{mca: frameworks("coll op"), variables: []string{"I_MPI_ADJUST_*", "I_MPI_COLL_*"}, values: "VALUE", treatment: ignored,
		help: "mpigo has its own collectives; parameters such as coll_allreduce choose their algorithms"},
	{mca: frameworks("osc io fs fbtl fcoll sharedfp topo part"), values: "VALUE", treatment: ignored,
		help: "mpigo has one implementation of windows, files and topologies"},
	{mca: []string{"mca_base_param_files", "mca_param_files"}, values: "FILES", treatment: ignored,
		help: "mpirun-go reads a file of parameters only if --tune names it"},
	{variables: []string{"I_MPI_PIN", "I_MPI_PIN_*"}, values: "VALUE", treatment: ignored,
		help: "processes are bound only by --bind-to and --map-by, as in --map-by slot:PE=4"},
	{mca: []string{"orte_startup_timeout"}, variables: []string{"I_MPI_JOB_STARTUP_TIMEOUT"}, values: "SECONDS", treatment: ignored,
		help: "the parameter launch_timeout limits the start of each host"},
	{variables: []string{"MPIEXEC_PREFIX_*", "MPIEXEC_STDOUTBUF", "MPIEXEC_STDERRBUF", "MPIEXEC_STDIN_DEST"}, values: "VALUE", treatment: ignored,
		help: "only MPICH's older launchers read it; see -prepend-pattern and --stdin"},
	{variables: []string{"MPIEXEC_TIMEOUT_SIGNAL", "I_MPI_JOB_TIMEOUT_SIGNAL"}, values: "SIGNAL", treatment: ignored,
		help: "a job that runs out of time ends like any other that fails"},
	{mca: append(frameworks("mpi ompi oshmem opal orte prte pmix mca accelerator allocator atomic backtrace bcol common compress crs dl dpm "+
		"errmgr ess event filem gds grpcomm hook hwloc if installdirs iof memchecker memcpy memheap memory mpool odls oob patcher pcompress "+
		"pnet preg prtereachable psec pstat ptl pubsub rcache reachable regx rml rtc schizo shmem snapc sshmem sstore state threads timer"),
		"plm_*", "ras_*", "rmaps_*", "routed_*", "sbgp_*"),
		variables: []string{"OMPI_MCA_*", "PRTE_MCA_*", "PMIX_MCA_*"}, values: "VALUE", treatment: ignored,
		help: "it only sets an internal of Open MPI"},
	{variables: []string{
		"I_MPI_*", "MPIR_CVAR_*", "MPIEXEC_UNIVERSE_SIZE", "HYDRA_DEMUX", "HYDRA_TOPOLIB", "HYDRA_DEBUG", "HYDRA_TOPO_DEBUG",
		"HYDRA_HOSTNAME_PROPAGATION", "HYDRA_USE_LOCALHOST", "HYDRA_USE_DDD", "HYDRA_USE_STRACE", "HYDRA_USE_VALGRIND",
		"HYDRA_PROXY_RETRY_COUNT", "HYDRA_LAUNCHER_AUTOFORK",
	}, values: "VALUE", treatment: ignored, help: "it only sets an internal of MPICH or Intel MPI"},
	{variables: []string{
		"I_MPI_ROOT", "I_MPI_CC", "I_MPI_CXX", "I_MPI_FC", "I_MPI_F77", "I_MPI_F90", "I_MPI_PMI_LIBRARY", "I_MPI_LIBRARY_KIND", "I_MPI_LINK",
	}, values: "VALUE", help: "no effect: these say where Intel MPI is installed and how to compile for it"},
	{names: []string{"-demux", "-topolib", "--personality", "-branch-count", "-pmi-connect", "-pmi_args"}, values: "NAME", treatment: ignored, help: "it only sets an internal of another launcher"},
	{names: []string{
		"-pmi-port", "-profile", "-enable-hostname-propagation", "-disable-hostname-propagation", "--novm", "--use-regexp",
		"--do-not-resolve", "--hetero-nodes", "--hetero-apps", "--uniform-nodes", "--no-aggregate-help", "-noconf", "-norm", "-silent-abort",
		"--no-app-prefix", "-prefork", "--fwd-mpirun-port", "--enable-instant-on-support", "--no-ready-msg", "--set-sid",
	}, treatment: ignored, help: "it only sets an internal of another launcher"},
	{names: []string{"--pmix-prefix", "--app-pmix-prefix"}, values: "DIR", treatment: ignored, help: "mpigo needs no PMIx library"},
	{mca: []string{"opal_set_max_sys_limits", "prte_set_max_sys_limits"}, values: "LIMITS", treatment: ignored,
		help: "Go raises its limit of open files itself; for other limits, call ulimit in a wrapper script"},
	{mca: []string{"orte_allocation_required", "prte_allocation_required"}, values: "VALUE", treatment: ignored,
		help: "a job outside an allocation runs on this host, unless -rmk demands a batch system"},
	{mca: []string{"btl_tcp_port_min_v6", "btl_tcp_port_range_v6"}, values: "NUMBER", treatment: ignored,
		help: "the parameter port_range holds for both IPv4 and IPv6"},
	{names: []string{"--tmpdir"}, values: "DIR", treatment: ignored, help: "a job has no session directory; TMPDIR says where builds and copies go"},
	{names: []string{"--debug-devel", "-d", "--debug-daemons", "--debug-daemons-file", "--leave-session-attached", "--show-progress"},
		treatment: ignored, help: daemonLogsNotice},
	{names: []string{"-usize", "--pset", "--initial-errhandler", "--memory-alloc-kinds", "--gpu-support"}, values: "VALUE", treatment: ignored,
		help: "mpigo has no spawning, sessions, error handlers or kinds of memory"},
	{names: []string{"--report-child-jobs-separately", "--disable-recovery", "-enable-auto-cleanup"},
		help: "no effect: there are no child jobs, and the first failure ends a job unless its program asks for recovery"},
	{names: []string{"--enable-recovery", "-disable-auto-cleanup"}, mca: []string{"orte_enable_recovery", "mpi_ft_enable"},
		treatment: ignored, help: recoveryRemedy},
	{names: []string{"--with-ft"}, values: "KIND", treatment: ignored, help: recoveryRemedy},
	{names: []string{"--output-proctable", "--display-comm", "--display-comm-finalize"}, treatment: ignored,
		help: "--display-map prints the processes and their transports, and the first process to fail is always named"},
}

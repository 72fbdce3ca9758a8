package main

const (
	restartRemedy  = "no process is started again; " + recoveryRemedy
	debuggerRemedy = "run the debugger as the program, or attach it to a process"
	serverRemedy   = "jobs do not connect to each other, or to a standing server; join programs with \":\""
)

// refusedFlags ask for something that other launchers do and mpirun-go does not.
var refusedFlags = []flag{
	{names: []string{"--continuous"}, treatment: refused, help: restartRemedy},
	{names: []string{"--max-restarts"}, mca: []string{"orte_max_restarts", "prte_max_restarts"}, values: "NUMBER", treatment: refused, help: restartRemedy},
	{names: []string{"--debug", "-tv", "-gdb", "--stop-on-exec", "--stop-in-init", "--stop-in-app"}, treatment: refused, help: debuggerRemedy},
	{names: []string{"--debugger", "-gtool", "-gdba"}, values: "COMMAND", treatment: refused, help: debuggerRemedy},
	{names: []string{"-trace", "-aps", "-mps"}, treatment: refused, help: "use --stats, or the parameter trace"},
	{names: []string{"-check_mpi"}, treatment: refused, help: "use --check"},
	{names: []string{"--dvm", "--terminate", "--system-server"}, treatment: refused, help: serverRemedy},
	{names: []string{"--hnp", "--ompi-server", "-nameserver", "--report-uri", "--report-events", "--keepalive", "--singleton"},
		values: "ADDRESS", treatment: refused, help: serverRemedy},
	{names: []string{"--do-not-launch"}, mca: []string{"orte_do_not_launch"}, treatment: refused,
		help: "to see the placement, use --display-map with /bin/true as the program"},
	{names: []string{"--runtime-options", "--rtos"}, values: "LIST", treatment: refused,
		help: "use --timeout for a limit of time; " + recoveryRemedy},
	{names: []string{"--spawn-timeout"}, values: "SECONDS", treatment: refused, help: "use --mca launch_timeout"},
	{names: []string{"--index-argv-by-rank"}, treatment: refused, help: "a process finds its ranks in MPIGO_JOB_RANKS"},
	{names: []string{"--set-cwd-to-session-dir"}, treatment: refused, help: "a job has no session directory; use --wdir"},
	{names: []string{"--exec-agent"}, mca: []string{"orte_fork_agent", "prte_exec_agent"}, values: "COMMAND", treatment: refused,
		help: "put that command before the program, as a wrapper"},
	{names: []string{"--app-prefix"}, values: "DIR", treatment: refused, help: "use --prefix, or --prepend-env for PATH and LD_LIBRARY_PATH"},
	{names: []string{"--max-vm-size"}, mca: []string{"orte_max_vm_size", "prte_max_vm_size"}, values: "HOSTS", treatment: refused,
		help: "name the hosts to use with --host, or limit the ranks with -n"},
	{names: []string{"-hosts-group", "-use-app-topology"}, values: "VALUE", treatment: refused, help: "use --host, or --rankfile"},
	{names: []string{"-output-from"}, values: "RANK", treatment: refused, help: "keep the ranks' output apart with -outfile-pattern"},
	{names: []string{"-envuser", "-genvuser"}, treatment: refused, help: "leave it out: variables that describe a host or a login stay on their host anyway"},
	{names: []string{"-soft"}, values: "SIZES", treatment: refused, help: "give one size with -n, or none to use every slot"},
	{names: []string{"-arch", "--cartofile", "-cf"}, values: "VALUE", treatment: refused, help: "name the hosts with --host or --hostfile"},
	{names: []string{"-file"}, values: "FILE", treatment: refused, help: "list the programs in a file for --app"},
	{names: []string{"--parsable", "--parseable", "-p"}, treatment: refused, help: "--help and --version have one form"},
	{names: []string{"-umask", "-gumask"}, values: "MASK", treatment: refused, help: "call umask in a wrapper script"},
	{mca: []string{"plm_rsh_force_rsh"}, treatment: refused, help: "use -launcher rsh"},
	{mca: []string{"btl_base_include", "btl_base_exclude"}, values: "LIST", treatment: refused, help: "use the parameter transports"},
	{names: []string{"--cpu-bind"}, values: "TYPE", treatment: refused,
		help: "it is a flag of Cray's launcher; use --bind-to; for a depth use --map-by slot:PE=4, and for a list use --rankfile"},
	{names: []string{"--depth"}, values: "CPUS", treatment: refused,
		help: "it is a flag of Cray's launcher, as is -d with a number; give each rank its cores as in --map-by slot:PE=4"},
	{names: []string{"--mem-bind"}, values: "TYPE", treatment: refused, help: "it is a flag of Cray's launcher; put numactl before the program"},
}

package main

import (
	"strings"

	"github.com/mpigo/mpigo/internal/launch/agent"
)

// remoteFlags say which batch system names the hosts, and how those are reached.
var remoteFlags = []flag{
	{names: []string{"-rmk"}, values: "SYSTEM", set: setBatchSystem,
		help: "take the hosts from this batch system: slurm, pbs, lsf, sge, ll or cobalt; user means no batch system"},
	{variables: []string{"HYDRA_RMK", "I_MPI_HYDRA_RMK"}, yieldsTo: []string{"-rmk"}, values: "SYSTEM", set: preferBatchSystem,
		help: "like -rmk, but without effect outside a job of that system"},
	{mca: []string{"ras"}, yieldsTo: []string{"-rmk"}, values: "LIST", set: setAllocators,
		help: "the batch systems that may name the hosts, or after ^ those that may not"},

	{names: []string{"-launcher", "-bootstrap"}, variables: []string{"HYDRA_LAUNCHER"}, values: "AGENT", set: setLauncher,
		help: "start daemons with ssh, rsh, slurm, pbs, lsf or sge; fork starts them all on this machine"},
	{variables: []string{"HYDRA_BOOTSTRAP", "I_MPI_HYDRA_BOOTSTRAP"}, yieldsTo: []string{"-launcher"}, values: "AGENT", set: setBootstrap,
		help: "like -launcher, but the value slurm has no effect, because Slurm itself sets it"},
	{mca: []string{"plm"}, values: "LIST", set: setLaunchModules,
		help: "the agents that may be chosen (ssh or rsh, slurm, tm, lsf), or after ^ those that may not"},
	{mca: []string{"plm_rsh_disable_qrsh", "plm_ssh_disable_qrsh"}, help: "do not choose qrsh under Grid Engine",
		set: func(o *options, _ []string) error {
			o.job.Agent.Excluded = append(o.job.Agent.Excluded, agent.GridEngine)
			return nil
		}},
	{names: []string{"--launcher-exec", "-bootstrap-exec"}, values: "COMMAND", set: setAgent,
		variables: []string{"HYDRA_LAUNCHER_EXEC", "HYDRA_BOOTSTRAP_EXEC", "I_MPI_HYDRA_BOOTSTRAP_EXEC"},
		help:      "start daemons with this command, also inside an allocation"},
	{mca: []string{"plm_rsh_agent", "plm_ssh_agent", "orte_rsh_agent", "prte_ssh_agent", "pls_rsh_agent"}, values: "COMMANDS",
		set:  func(o *options, v []string) error { o.job.Agent.RemoteShell = v[0]; return nil },
		help: `start daemons with the first installed command of a list such as "ssh -p 2222 : rsh"; only srun takes precedence`},
	{names: []string{"-bootstrap-exec-args"}, values: "ARGUMENTS",
		variables: []string{"HYDRA_LAUNCHER_EXTRA_ARGS", "HYDRA_LAUNCH_EXTRA_ARGS", "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS"},
		set:       func(o *options, v []string) error { o.job.Agent.Args = strings.Fields(v[0]); return nil },
		help:      "add these words to the agent's command"},
	{mca: []string{"plm_rsh_args", "plm_ssh_args"}, values: "ARGUMENTS",
		set:  func(o *options, v []string) error { o.job.Agent.ShellArgs = strings.Fields(v[0]); return nil },
		help: "add these words to the command of ssh, rsh, qrsh or an agent of your own"},
	{mca: []string{"plm_slurm_args"}, values: "ARGUMENTS",
		set:  func(o *options, v []string) error { o.job.Agent.SrunArgs = strings.Fields(v[0]); return nil },
		help: "add these words to the command of srun"},
	{mca: []string{"plm_rsh_no_tree_spawn", "plm_ssh_no_tree_spawn"},
		set:  func(o *options, _ []string) error { o.job.Agent.Central = true; return nil },
		help: "have the launcher itself log in to every host"},
	{names: []string{"-enable-x"}, set: func(o *options, _ []string) error { o.job.Agent.ForwardX = true; return nil },
		help: "have ssh forward X11"},
	{names: []string{"-disable-x"}, set: func(o *options, _ []string) error { o.job.Agent.ForwardX = false; return nil },
		help: "do not have ssh forward X11, which is the default"},

	{names: []string{"--prefix"}, values: "DIR", set: setPrefix,
		help: "on other hosts, look for mpirun-go in DIR/bin first, and prepend DIR/bin to PATH and DIR/lib to LD_LIBRARY_PATH"},
	{names: []string{"--noprefix"}, set: func(o *options, _ []string) error { o.job.InstallPrefix = ""; return nil },
		help: "use no prefix, which is the default"},
	{names: []string{"--preload-binary", "-s"}, set: func(o *options, _ []string) error { o.job.Preload = true; return nil },
		help: "copy mpirun-go and the programs to the other hosts"},
	{names: []string{"--preload-files"}, values: "FILES", set: addPreloadFiles,
		help: "copy these files, separated by commas, to each host's working directory for the time of the job"},
	{names: []string{"-hybrid-hosts"}, help: "no effect: a host that lacks the program at the launcher's path always searches for it"},
	{mca: []string{"orte_keep_fqdn_hostnames", "prte_keep_fqdn_hostnames"}, values: "BOOLEAN",
		help: "no effect: the agent always gets a host's name as it was written"},

	{names: []string{"--launch-agent"}, mca: []string{"orte_launch_agent", "prte_launch_agent"}, values: "COMMAND", treatment: refused,
		help: "the daemon is mpirun-go; say where it is with --prefix, or wrap it in a script for --launcher-exec"},
	{mca: []string{"plm_rsh_chdir", "plm_ssh_chdir"}, values: "DIR", treatment: refused, help: "use --wdir"},
	{mca: []string{"plm_rsh_pass_libpath", "plm_ssh_pass_libpath"}, values: "DIR", treatment: ignored,
		help: "the daemons need no library, and ranks get the launcher's LD_LIBRARY_PATH"},
	{names: []string{"-localhost"}, values: "NAME", treatment: ignored,
		help: "daemons never connect to the launcher, so they do not need its name"},
	{mca: []string{"plm_rsh_num_concurrent", "plm_ssh_num_concurrent", "plm_rsh_delay", "plm_ssh_delay"}, values: "VALUE", treatment: ignored,
		variables: []string{"HYDRA_LAUNCHER_SSH_*"},
		help:      "the parameter routed_radix limits how many logins a host makes at once"},
}

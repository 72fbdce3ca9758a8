// Package agent chooses the command that runs a program on another host, such as ssh or srun,
// and makes its command lines. Package daemons runs them.
//
// The package is part of the engine and carries no promise of compatibility.
//
// # Choosing the agent
//
// The first of these that applies chooses it:
//
//   - -launcher with ssh, rsh, slurm, pbs, lsf or sge. With fork there is no agent, and every host's
//     daemon runs on this machine.
//   - --launcher-exec COMMAND. Together with -launcher, it replaces that agent's executable.
//   - srun, if all hosts belong to a Slurm allocation.
//   - The MCA name plm_rsh_agent: a command, or the first that exists of a list such as "ssh : rsh".
//   - Another batch system's agent (pbs_tmrsh, blaunch or qrsh -inherit), if all hosts belong to its
//     allocation. ssh takes its place if it is not installed, as under Torque, or if files must be
//     copied.
//   - ssh.
//
// The launcher itself runs a batch system's agent for every host. A user's own command is split at
// spaces, and gets no option such as Hydra's -x.
//
// # ssh
//
//	ssh -T -x -o BatchMode=yes -o ConnectTimeout=20 -- HOST SCRIPT
//
// The timeout is two thirds of launch_timeout. Words from plm_rsh_args or HYDRA_LAUNCHER_EXTRA_ARGS
// come before these options, and so override them. The script is fixed text. Paths, arguments and
// variables travel on its standard input, so no shell interprets them.
//
// # srun
//
// Each daemon gets the CPUs, memory and GPUs that the job has on its node. Options that srun would
// take from the environment, such as SLURM_GPUS or SLURM_MEM_PER_GPU, do not apply to the daemons.
//
// From Slurm 23.11 the daemons run under srun --external-launcher, which is tested only with a mock of
// srun. Earlier versions use srun --overlap, once for each set of nodes for which scontrol shows the
// same GPUs. There a job that asks for GPUs by node gets that number, even if --exclusive grants more.
// In a heterogeneous job, the daemon of a node that is in several components runs within the resources
// of the first.
//
// # Variables that stay on their host
//
// These go to other hosts only if -x or -genv names them:
//
//   - The account: HOME, USER, LOGNAME and SHELL. srun and blaunch make no login, so they do pass
//     these on.
//   - The session: PWD, HOST, HOSTNAME, TMPDIR, DISPLAY, XAUTHORITY, KRB5CCNAME,
//     DBUS_SESSION_BUS_ADDRESS, SSH_* and XDG_*.
//   - GPUs: *_VISIBLE_DEVICES, GPU_DEVICE_ORDINAL and ZE_AFFINITY_MASK.
//   - The batch system, whose agent supplies them on each host: SLURM_*, SLURMD_*, PBS_NODENUM,
//     PBS_VNODENUM, PBS_TASKNUM, PBS_MOMPORT, LSF_PM_TASKID, LSB_BIND_CPU_LIST, SGE_BINDING and
//     SGE_JOB_SPOOL_DIR.
package agent

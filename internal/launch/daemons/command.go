package daemons

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The scripts pass through a login shell of any family between single quotes,
// so they hold no single quote, backslash, newline or exclamation mark. Nothing
// of the user's is ever part of them. They outlive signals in order to clean up.
const (
	prologue = `trap : HUP INT TERM PIPE USR1 USR2; ` +
		`fail() { echo "` + marker + saysFailed + ` $` + nodeVariable + ` $*"; exit 1; }; `
	epilogue = `"$self" ` + Flag + ` || fail "mpirun-go exited with status $?"`

	// installedScript reads the path of mpirun-go.
	installedScript = prologue +
		`IFS= read -r path || exit; self=$path; test -x "$self" || self=$(command -v mpirun-go) || ` +
		`fail "mpirun-go is neither at $path nor on PATH there; install it, or add --preload-binary"; ` +
		epilogue

	// preloadScript reads the size of mpirun-go, and then its bytes. Nothing follows
	// those until the daemon has said hello, so head cannot read too far.
	preloadScript = prologue +
		`read -r size || exit; dir=$(mktemp -d "${TMPDIR:-/tmp}/mpirun-go-XXXXXXXX") || fail "it has no temporary directory"; ` +
		`clean() { rm -rf -- "$dir"; }; trap clean EXIT; self=$dir/mpirun-go; ` +
		`head -c "$size" >"$self" && test $(wc -c <"$self") -eq "$size" && chmod 700 "$self" || fail "mpirun-go was not copied"; ` +
		epilogue
)

// command returns the agent that starts the daemons of members. Only srun takes more than one.
func (p *Plan) command(members []int) *exec.Cmd {
	script := installedScript
	if p.Preload {
		script = preloadScript
	}
	if p.Slurm {
		return p.srun(members, script)
	}
	words := p.Agent
	if words == nil {
		// ssh gives up first, so that the user learns its reason.
		connect := max(p.LaunchTimeout*2/3/time.Second, 1)
		words = []string{"ssh", "-T", "-x", "-o", "BatchMode=yes", "-o", fmt.Sprintf("ConnectTimeout=%d", connect), "--"}
	}
	return exec.Command(words[0], slices.Concat(words[1:], []string{p.Hosts[members[0]].Login(), "exec /bin/sh -c '" + script + "'"})...)
}

// stepVariables start the names of those that srun takes for options, and that
// are meant for steps of the user's own tasks.
var stepVariables = []string{
	"SLURM_CPUS_PER_TASK=", "SRUN_CPUS_PER_TASK=", "SLURM_TRES_PER_TASK=", "SLURM_GPUS_PER_TASK=", "SLURM_NTASKS_PER_",
	"SLURM_EXACT=", "SLURM_EXCLUSIVE=", "SLURM_DISTRIBUTION=", "SLURM_HOSTFILE=", "SLURM_CPU_BIND",
	"SLURM_LABELIO=", "SLURM_UNBUFFEREDIO=", "SLURM_STDINMODE=", "SLURM_STDOUTMODE=", "SLURM_STDERRMODE=",
}

// srun gives each daemon all that the allocation has on its node, and leaves it
// to the launcher to end the others when one fails.
func (p *Plan) srun(members []int, script string) *exec.Cmd {
	var nodes []string
	for _, m := range members {
		nodes = append(nodes, p.Hosts[m].Name)
	}
	count := strconv.Itoa(len(nodes))
	cmd := exec.Command("srun", "--nodelist="+strings.Join(nodes, ","), "--nodes="+count, "--ntasks="+count, "--ntasks-per-node=1",
		"--overlap", "--cpu-bind=none", "--mpi=none", "--export=ALL", "--kill-on-bad-exit=0", "--wait=0",
		"--job-name=mpirun-go", "/bin/sh", "-c", script)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(stepVariables, func(start string) bool { return strings.HasPrefix(entry, start) })
	})
	return cmd
}

package agent

import (
	"os"
	"os/exec"
	"slices"

	"github.com/mpigo/mpigo/internal/launch/hosts"
)

// A Kind is a family of agents, by the name that Hydra's -launcher has for it.
type Kind string

// The kinds.
const (
	SSH        Kind = "ssh"
	RSH        Kind = "rsh"
	Fork       Kind = "fork" // no agent: every host is this machine
	Slurm      Kind = "slurm"
	LSF        Kind = "lsf"
	GridEngine Kind = "sge"
	PBS        Kind = "pbs"
	Custom     Kind = "custom" // the user's own command, of which nothing is known
)

// lacksInput reports whether the agent's standard input is of no use. pbs_tmrsh has none, that of qrsh
// hangs on binary data, and Hydra does without that of blaunch.
func (k Kind) lacksInput() bool { return k == PBS || k == GridEngine || k == LSF }

// An Agent runs a program on other hosts.
type Agent struct {
	Kind    Kind
	Command []string // the words before the host
	// Central says that the launcher starts all daemons. Otherwise each starts its own children.
	Central bool
	Steps   []Step // of srun, which between them reach all hosts
}

// Cmd returns the command that runs words on a host. The agent is not srun.
func (a *Agent) Cmd(h hosts.Host, words []string) *exec.Cmd {
	if a.Kind != Fork {
		words = slices.Concat(a.Command, []string{h.Login()}, words)
	}
	cmd := exec.Command(words[0], words[1:]...)
	if a.Kind == LSF { // blaunch passes on its environment
		cmd.Env = without(os.Environ(), sessionVariables)
	}
	return cmd
}

//go:build unix

package daemons

import (
	"os"
	"syscall"
)

// kill ends an agent's group, which holds the real ssh if the agent is a script.
func kill(agent *os.Process) { _ = syscall.Kill(-agent.Pid, syscall.SIGKILL) }

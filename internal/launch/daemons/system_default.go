//go:build !unix

package daemons

import (
	"os"
	"syscall"
)

func detached(bool) *syscall.SysProcAttr { return nil }

func kill(agent *os.Process) { _ = agent.Kill() }

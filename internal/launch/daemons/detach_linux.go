package daemons

import "syscall"

func detached(mortal bool) *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setsid: true}
	if mortal {
		attributes.Pdeathsig = syscall.SIGKILL
	}
	return attributes
}

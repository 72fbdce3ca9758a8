//go:build unix

package launch

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// endingSignals returns the signals that end a job. Under nohup, SIGHUP is not one.
var endingSignals = sync.OnceValue(func() []os.Signal {
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
})

// relaySignals sends to c the signals that are only passed on.
func relaySignals(c chan<- os.Signal) {
	signal.Notify(c, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTSTP, syscall.SIGCONT)
}

// Signals travel by name, since their numbers differ between systems.
func signalName(sig os.Signal) string { return unix.SignalName(sig.(syscall.Signal)) }

func signalNamed(name string) os.Signal { return unix.SignalNum(name) }

func requestsDump(sig os.Signal) bool { return sig == syscall.SIGUSR1 }

func suspends(sig os.Signal) bool { return sig == syscall.SIGTSTP }

func resumes(sig os.Signal) bool { return sig == syscall.SIGCONT }

func suspendSelf() { _ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) } // a process may always signal itself

// sentByTerminal reports whether sig is a key's and the launcher has the
// keyboard, in which case its whole process group is taken to have got it.
func sentByTerminal(sig os.Signal) bool {
	if sig != syscall.SIGINT && sig != syscall.SIGQUIT {
		return false
	}
	own, _ := unix.Getpgid(0) // it fails only for another process
	for fd := range 3 {
		if foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err == nil {
			return foreground == own
		}
	}
	return false
}

// failBackgroundReads makes a read of the terminal fail, instead of stopping
// the launcher, while it is in the background. Children would inherit this.
func failBackgroundReads() { signal.Ignore(syscall.SIGTTIN) }

// signal reaches the child's descendants too, if it leads a group. It fails
// only when there is nobody left to signal.
func (c *child) signal(sig os.Signal) {
	if c.grouped {
		_ = syscall.Kill(-c.process.Pid, sig.(syscall.Signal))
	} else {
		_ = c.process.Signal(sig)
	}
}

func (c *child) attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: c.grouped} }

//go:build !unix

package launch

import (
	"os"
	"syscall"
)

// Here there are no process groups and no job control, and the console sends
// Ctrl-C to every process itself.

func endingSignals() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }

func relaySignals(chan<- os.Signal) {}

func followSignal(os.Signal) {}

func sentByTerminal(sig os.Signal) bool { return sig == os.Interrupt }

func failBackgroundReads() {}

func (p *process) signal(sig os.Signal) {
	if !sentByTerminal(sig) {
		_ = p.child.Kill() // it fails only if the child has exited
	}
}

func (*process) attributes() *syscall.SysProcAttr { return nil }

func startJanitor(string) (dismiss func()) { return func() {} }

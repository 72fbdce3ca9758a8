//go:build !linux

package launch

import "os/exec"

func allowedCPUs() []int { return nil }

func (p *process) spawn(cmd *exec.Cmd) error {
	cmd.SysProcAttr = p.attributes()
	return cmd.Start()
}

// A tether needs Linux. Elsewhere only the control connection ties a process to the launcher.
type tether struct{}

func (*tether) release(bool) {}

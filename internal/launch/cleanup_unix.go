//go:build unix

package launch

import (
	"os/exec"
	"syscall"
)

// startCleanup has dir removed even if this process is killed, by a shell that
// waits for its input to close. Without a shell the job runs all the same.
func startCleanup(dir string) (stopCleanup func()) {
	cmd := exec.Command("/bin/sh", "-c", `read -r line; rm -rf -- "$1"`, "cleanup", dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = input.Close()
	}
}

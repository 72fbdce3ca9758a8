// Execprobe replaces itself with the probe on PATH. It is for a test in which the launcher
// builds the program, as it links much faster than the probe.
package main

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// Only the first thread has the parent-death signal that the launcher has set.
func init() { runtime.LockOSThread() }

func main() {
	probe, err := exec.LookPath("probe")
	if err == nil {
		err = syscall.Exec(probe, os.Args, os.Environ())
	}
	panic(err)
}

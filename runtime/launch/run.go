package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/mpigo/mpigo/runtime/params"
)

// patience is how long a process has to end after a signal has been passed on.
const patience = 5 * time.Second

// A Job is a program to run with all its ranks in one process.
type Job struct {
	Path  string
	Args  []string
	Env   []string
	Ranks int
}

// Run runs the job and returns an *Error unless it succeeds. It passes on the
// first of signals, and kills the job at the second or when patience runs out.
func (j *Job) Run(signals <-chan os.Signal) error {
	cmd := exec.Command(j.Path, j.Args...) //nolint:noctx // signals end it
	cmd.Env = append(j.Env, params.RanksVariable+"="+strconv.Itoa(j.Ranks))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = attributes()

	// The signal on the parent's death follows the thread that starts the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return &Error{StatusNotExecutable, err}
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()

	var deadline <-chan time.Time
	for {
		select {
		case err := <-exited:
			return j.outcome(err)
		case signal := <-signals:
			if deadline == nil && cmd.Process.Signal(signal) == nil {
				deadline = time.After(patience)
				continue
			}
		case <-deadline:
		}
		_ = cmd.Process.Kill() // it fails only if the process has exited
	}
}

func (j *Job) outcome(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return &Error{statusSignal + int(status.Signal()), fmt.Errorf("the job's process ended by %v", exit)}
	}
	return &Error{Status: exit.ExitCode()}
}

package launch

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func allowedCPUs() []int {
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) != nil {
		return nil
	}
	var cpus []int
	for cpu, count := 0, set.Count(); len(cpus) < count; cpu++ {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// spawn starts a child that dies with the calling thread, and its group with this process.
func (c *child) spawn(cmd *exec.Cmd) (err error) {
	cmd.SysProcAttr = c.attributes()
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	if c.CPUs != nil {
		// A child inherits the mask of the thread that starts it, so it never runs unbound.
		restore, err := bindThread(c.CPUs)
		if err != nil {
			return fmt.Errorf("binding to CPUs %v: %w", c.CPUs, err)
		}
		defer restore()
	}
	if !c.grouped {
		return cmd.Start()
	}
	c.tether, err = startTethered(cmd)
	return err
}

// isStopped reports whether a signal has stopped the child, or all that it has started.
func (c *child) isStopped() bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_PID, c.process.Pid, &info, unix.WSTOPPED|unix.WNOHANG|unix.WNOWAIT, nil)
	return err == nil && (info.Signo != 0 || wrapsStopped(c.process.Pid))
}

// wrapsStopped reports whether a process sleeps while each of its children, of which
// it has some, is stopped or is such a wrapper. A debugger's hold is not a stop.
func wrapsStopped(pid int) bool {
	// Those of the main thread are enough for a shell, and cost one read.
	list, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid)) // without it there are none
	children := strings.Fields(string(list))
	for _, text := range children {
		if child, err := strconv.Atoi(text); err != nil || procState(child) != "T" && !wrapsStopped(child) {
			return false
		}
	}
	return len(children) > 0 && procState(pid) == "S"
}

// procState returns the letter for the state of a process, or "" if it has gone.
func procState(pid int) string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// It follows the command's name, which may itself hold parentheses.
	state, _, _ := strings.Cut(strings.TrimSpace(string(stat[bytes.LastIndexByte(stat, ')')+1:])), " ")
	return state
}

// leads reports whether a process is the child, or one that signals to the child reach.
func (c *child) leads(pid int) bool {
	return pid == c.process.Pid || inGroup(pid, c.process.Pid) || !c.grouped && slices.Contains(descendants(c.process.Pid), pid)
}

func bindThread(cpus []int) (restore func(), err error) {
	var before, set unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		return nil, err
	}
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	return func() { _ = unix.SchedSetaffinity(0, &before) }, unix.SchedSetaffinity(0, &set)
}

// A tether has the kernel kill a process group when its node dies, which
// Pdeathsig does for the child alone and not for what a wrapper starts.
//
// It is a pipe that nobody writes to. The group inherits the read end, set up
// for signal-driven I/O with SIGKILL as the signal and the group as its target
// (fcntl(2), F_SETOWN and F_SETSIG). Closing the write end raises that signal.
type tether struct{ read, write int }

// startTethered starts cmd, which must lead a group. No other child may be
// started meanwhile. Where a sandbox refuses the set-up, the job runs without it.
//
// The group has no id until the child runs, so F_SETOWN alone has to follow the start. A node
// that is killed between the two takes only the child with it.
func startTethered(cmd *exec.Cmd) (*tether, error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	t := &tether{ends[0], ends[1]}
	t.set(unix.F_SETFD, 0)
	t.set(unix.F_SETSIG, int(unix.SIGKILL))
	t.set(unix.F_SETFL, unix.O_ASYNC)
	if err := cmd.Start(); err != nil {
		t.release(false)
		return nil, err
	}
	t.set(unix.F_SETOWN, -cmd.Process.Pid)
	t.set(unix.F_SETFD, unix.FD_CLOEXEC)
	return t, nil
}

func (t *tether) set(command, value int) { _, _ = unix.FcntlInt(uintptr(t.read), command, value) }

// release kills what is left of the group, or lets it be. A nil tether holds nothing.
func (t *tether) release(kill bool) {
	if t == nil {
		return
	}
	if !kill {
		t.set(unix.F_SETFL, 0)
	}
	_ = unix.Close(t.write)
	_ = unix.Close(t.read)
}

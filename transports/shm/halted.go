//go:build linux

package shm

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/abstract"
)

// procIsOurs reports whether /proc numbers processes as this one does. It lists
// one ID for each PID namespace from its own down to ours.
var procIsOurs = sync.OnceValue(func() bool { return statusField("/proc/self", "NSpid") == strconv.Itoa(os.Getpid()) })

// statusField returns the value of a line in the status of a process or thread, if it can.
func statusField(dir, name string) string {
	status, _ := os.ReadFile(dir + "/status")
	_, rest, _ := bytes.Cut(status, []byte("\n"+name+":"))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return string(bytes.TrimSpace(line))
}

// halted reports whether it is certain that no write which the peer had begun is still
// under way. If its process ID has been reused the peer is dead, so no answer is unsafe.
//
// A failed read of the peer's memory would prove nothing. ESRCH only says that its first
// thread has ended, and EFAULT is also what the kernel says when it is short of memory.
func (p *peer) halted() bool {
	// A child that the peer has forked may keep its socket open.
	return p.hungUp() || errors.Is(unix.Kill(p.memory.pid, 0), unix.ESRCH) || threadsHalted(p.memory.pid)
}

// hungUp reports whether the peer's socket is closed. The peer closes it after its last
// write, and the kernel after all its threads have ended or it has become another program.
// Neither side may ever shut the socket down, as that could look the same.
func (p *peer) hungUp() bool { return abstract.Polls(p.conn, unix.POLLHUP) }

// threadsHalted reports whether each thread of a process is stopped or has ended.
func threadsHalted(pid int) bool {
	dir := fmt.Sprintf("/proc/%d", pid)
	threads, err := os.ReadDir(dir + "/task")
	if err != nil {
		return false
	}
	// A listing can miss threads while others end. It has not if it is as long as a
	// later count, and all that it lists are still there after that count.
	if len(threads) == 0 || statusField(dir, "Threads") != strconv.Itoa(len(threads)) {
		return false
	}
	for _, thread := range threads {
		state := statusField(dir+"/task/"+thread.Name(), "State")
		if strings.IndexAny(state, "TtZX") != 0 {
			return false
		}
	}
	return true
}

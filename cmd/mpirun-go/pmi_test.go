//go:build linux

package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// A pmiLauncher stands in for srun, so that the probe runs as the tasks of a PMI
// job. It kills them if it is asked to abort, and otherwise waits for them all.
type pmiLauncher struct {
	*running // the output of all tasks
	tasks    []*exec.Cmd
	sockets  []*os.File
	kill     context.CancelFunc // ends the tasks
	die      func()             // ends the launcher alone

	mu      sync.Mutex
	store   map[string]string
	waiting int
}

// startPMI starts tasks that run script in a shell.
func startPMI(t *testing.T, tasks int, script string) *pmiLauncher {
	ctx, kill := context.WithCancel(t.Context())
	output, w := pipe(t)
	l := &pmiLauncher{running: &running{t: t, output: bufio.NewReader(output)}, kill: kill, store: make(map[string]string)}
	for task := range tasks {
		ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
		require.NoError(t, err)
		ours, theirs := os.NewFile(uintptr(ends[0]), "launcher"), os.NewFile(uintptr(ends[1]), "task")
		cmd := exec.CommandContext(ctx, "sh", "-c", script)
		cmd.Env = append(cmd.Environ(), "PMI_FD=3", fmt.Sprint("PMI_RANK=", task), fmt.Sprint("PMI_SIZE=", tasks))
		cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = w, w, []*os.File{theirs}
		require.NoError(t, cmd.Start())
		require.NoError(t, theirs.Close())
		l.tasks, l.sockets = append(l.tasks, cmd), append(l.sockets, ours)
	}
	require.NoError(t, w.Close())
	l.die = func() {
		_ = output.Close()
		for _, socket := range l.sockets {
			_ = socket.Close()
		}
	}
	t.Cleanup(l.die)
	for _, socket := range l.sockets {
		go func() {
			for requests := bufio.NewScanner(socket); requests.Scan(); {
				l.serve(socket, requests.Text())
			}
		}()
	}
	return l
}

func (l *pmiLauncher) serve(socket *os.File, line string) {
	request := make(map[string]string)
	for word := range strings.FieldsSeq(line) {
		key, value, _ := strings.Cut(word, "=")
		request[key] = value
	}
	answer := func(to *os.File, text string) { _, _ = fmt.Fprintln(to, "cmd="+text) }
	l.mu.Lock()
	defer l.mu.Unlock()
	switch request["cmd"] {
	case "init":
		answer(socket, "response_to_init")
	case "get_maxes":
		answer(socket, "maxes vallen_max=1024")
	case "get_my_kvsname":
		answer(socket, "my_kvsname kvsname=job")
	case "put":
		l.store[request["key"]] = request["value"]
		answer(socket, "put_result")
	case "get":
		answer(socket, "get_result value="+l.store[request["key"]])
	case "barrier_in":
		l.waiting++
		if l.waiting%len(l.sockets) == 0 {
			for _, each := range l.sockets {
				answer(each, "barrier_out")
			}
		}
	case "finalize":
		answer(socket, "finalize_ack")
	case "abort":
		l.kill()
	}
}

// statuses waits for the tasks. The status of one that was killed is -1.
func (l *pmiLauncher) statuses() (all []int) {
	for _, task := range l.tasks {
		_ = task.Wait()
		all = append(all, task.ProcessState.ExitCode())
	}
	return all
}

//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
)

// peerTimeout is short enough to sit out, and long enough for a loaded machine.
var peerTimeout = pace.Brief(2800 * time.Millisecond)

// pastTimeout is longer than that, in seconds.
var pastTimeout = fmt.Sprint((peerTimeout * 3 / 2).Round(time.Millisecond).Seconds())

// together runs subtests that mostly wait. Parallel would run only a few at a time. An emulated
// process takes most of a second to start, so there they take turns.
type together struct {
	*testing.T
	subtests sync.WaitGroup
}

func (g *together) run(name string, test func(*testing.T)) {
	if pace.Emulated() {
		g.Run(name, test)
		return
	}
	g.subtests.Go(func() { g.Run(name, test) })
}

// stopScript runs "probe stop" over a transport.
func stopScript(transport, arguments string) string {
	return fmt.Sprintf("MPIGO_PEER_TIMEOUT=%v MPIGO_TRANSPORTS=stopper,%s exec probe stop %s", peerTimeout, transport, arguments)
}

// launchScript starts three processes that run script, on this host or behind a chain of daemons.
func launchScript(t *testing.T, daemons bool, script string) *running {
	args := []string{"-n", "3", "--mca", "peer_timeout", peerTimeout.String()}
	if daemons {
		args = append(args, "-H", "a,b,c", "--launcher-exec", login(t, ""), "--mca", "routed", "linear", "--mca", "tcp_if_include", "127.0.0.0/8")
	}
	return start(t, launcher(t, append(args, "sh", "-c", script)...))
}

// login returns a stand-in for ssh, which first runs prologue.
func login(t *testing.T, prologue string) string {
	path := filepath.Join(t.TempDir(), "login")
	require.NoError(t, os.WriteFile(path, []byte(prologue+"\nexec sh -c \"$2\"\n"), 0o600))
	return "sh " + path
}

// TestOverTime has the tests that sit out a timeout, so that their waits overlap.
func TestOverTime(t *testing.T) {
	t.Parallel()
	g := together{T: t}
	defer g.subtests.Wait()
	g.run("a stopped process is lost", testStoppedProcess)
	g.run("a process that only waits or computes is kept", testBusyProcess)
	g.run("a job that is stopped as a whole goes on", testStoppedJob)
	g.run("Ctrl-Z during a login waits for the daemons", testCtrlZDuringALogin)
	g.run("Join never ends its process", testJoinNeverExits)
	g.run("ranks that ignore an interrupt are killed", testIgnoredInterrupt)
	g.run("a report names a process that does not answer", testUnansweredReport)
}

func testStoppedProcess(t *testing.T) {
	g := together{T: t}
	defer g.subtests.Wait()
	// A transport that has a connection to the process may be the first to notice.
	cause := `(?m)^mpirun-go: .*(rank 1: sh has been silent for ` + peerTimeout.String() + ` \(peer_timeout\)|lost rank 1.*silent.*)\n\z`
	for _, c := range []struct {
		transport, arguments string
		daemons              bool
	}{
		{"tcp", "main receive", false},
		{"tcp", "open receive", false},
		{"tcp", "add_procs receive", false},
		{"shm,tcp", "add_procs receive", false},
		{"tcp", "body receive", false},
		{"tcp", "body receive", true},
		{"tcp", "body return", false},
		{"mute", "body receive", false},
		{"tcp", "never stop-it", false},
	} {
		g.run(fmt.Sprint(c), func(t *testing.T) {
			require.Regexp(t, cause, launchScript(t, c.daemons, stopScript(c.transport, c.arguments)).end(1))
		})
	}
	g.run("under a wrapper, with a timeout of its own", func(t *testing.T) {
		job := start(t, launcher(t, "-n", "2", "--mca", "peer_timeout", "1h", "--mca", "transports", "tcp",
			"sh", "-c", "OWN_TIMEOUT="+peerTimeout.String()+" probe stop body receive; true"))
		require.Regexp(t, cause, job.end(1))
	})
	g.run("under two wrappers, before it joins", func(t *testing.T) {
		require.Regexp(t, cause, launchScript(t, false, "sh -c 'probe stop main receive; true'; true").end(1))
	})
	for _, daemons := range []bool{false, true} {
		g.run(fmt.Sprint("recovery ", daemons), func(t *testing.T) {
			output := launchScript(t, daemons, stopScript("tcp", "body shrink recovering")).end(0)
			require.Regexp(t, `rank 1: sh was ended by signal 9 .*; the job goes on\n`, output)
			require.Contains(t, output, "2 survive\n")
		})
	}
	for _, point := range []string{"open", "body"} {
		g.run("PMI "+point, func(t *testing.T) {
			require.Regexp(t, "mpi: .*lost rank 1 ", startPMI(t, 3, stopScript("tcp", point+" receive")).rest())
		})
	}
}

func testBusyProcess(t *testing.T) {
	g := together{T: t}
	defer g.subtests.Wait()
	// Heartbeats then wait longer than the timeout for their turn.
	for _, transport := range []string{"shm", "tcp"} {
		g.run("with many ranks on one thread, over "+transport, func(t *testing.T) {
			require.Empty(t, start(t, launcher(t, "-n", "2000", "--ranks-per-process", "1000", "-x", "GOMAXPROCS=1", "--mca", "deadlock", "off",
				"--mca", "peer_timeout", peerTimeout.String(), "--mca", "transports", transport, "probe", "compute", pastTimeout)).end(0))
		})
	}
	g.run("before it joins", func(t *testing.T) {
		launchScript(t, false, `test $MPIGO_JOB_RANKS != 1 || sleep `+pastTimeout+`; exec probe hello`).end(0)
	})
	g.run("before it joins, beside a helper that is stopped", func(t *testing.T) {
		launchScript(t, false, `test $MPIGO_JOB_RANKS != 1 || { sh -c 'kill -STOP $$' & sleep `+pastTimeout+`; kill -CONT $!; }; exec probe hello`).end(0)
	})
	g.run("behind output that nobody reads", func(t *testing.T) {
		job := start(t, launcher(t, "--tag-output", "--mca", "peer_timeout", peerTimeout.String(), "--mca", "transports", "tcp",
			"-n", "2", "probe", "long", ":", "probe", "stop", "never", "return"))
		time.Sleep(peerTimeout * 3 / 2)
		job.end(0)
	})
}

// awaitStop reads the ids of three processes of "probe stop", and waits until one has stopped.
func (r *running) awaitStop() (pids []int) {
	for range 4 {
		if line := r.line(); line != "stopping" {
			pid, err := strconv.Atoi(line)
			require.NoError(r.t, err, line)
			pids = append(pids, pid)
		}
	}
	require.Eventually(r.t, func() bool { return slices.ContainsFunc(pids, isStopped) }, watchdog, 10*time.Millisecond)
	return pids
}

func isStopped(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return strings.Contains(string(status), "T (stopped)")
}

// suspend keeps processes stopped for longer than the timeout.
func suspend(t *testing.T, stop syscall.Signal, pids ...int) {
	for _, pid := range pids {
		require.NoError(t, syscall.Kill(pid, stop))
	}
	time.Sleep(peerTimeout * 3 / 2)
	for _, pid := range pids {
		require.NoError(t, syscall.Kill(pid, syscall.SIGCONT))
	}
}

func testStoppedJob(t *testing.T) {
	g := together{T: t}
	defer g.subtests.Wait()
	// The others are then within shm's wire-up, or TCP's handshake.
	for transport, point := range map[string]string{"shm": "add_procs", "tcp": "body"} {
		script := stopScript(transport, point+" barrier")
		g.run(transport+" with its launcher", func(t *testing.T) {
			job := launchScript(t, false, script)
			suspend(t, syscall.SIGSTOP, append(job.awaitStop(), job.Process.Pid)...)
			require.Empty(t, job.end(0))
		})
		g.run(transport+" without its launcher", func(t *testing.T) {
			job := launchScript(t, false, script)
			suspend(t, syscall.SIGSTOP, job.awaitStop()...)
			require.Empty(t, job.end(0))
		})
		g.run(transport+" under PMI", func(t *testing.T) {
			job := startPMI(t, 3, script)
			suspend(t, syscall.SIGSTOP, job.awaitStop()...)
			require.Empty(t, job.rest())
			require.Equal(t, []int{0, 0, 0}, job.statuses())
		})
	}
	g.run("by Ctrl-Z, while its daemons run", func(t *testing.T) {
		job := launchScript(t, true, stopScript("tcp", "body barrier"))
		job.awaitStop()
		suspend(t, syscall.SIGTSTP, job.Process.Pid)
		require.Empty(t, job.end(0))
	})
}

func testCtrlZDuringALogin(t *testing.T) {
	// Host b has the launcher stopped, most likely once a's daemon is listening to it.
	agent := login(t, `test "$1" = a || { sleep 0.3; kill -TSTP $PPID; }`)
	cmd := launcher(t, "-H", "a,b", "--launcher-exec", agent, "--mca", "peer_timeout", peerTimeout.String(),
		"--mca", "tcp_if_include", "127.0.0.0/8", "probe", "hello")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // the kernel ignores the signal in an orphaned group
	job := start(t, cmd)
	_, err := syscall.Wait4(job.Process.Pid, nil, syscall.WUNTRACED, nil)
	require.NoError(t, err)
	time.Sleep(peerTimeout * 3 / 2)
	job.signal(syscall.SIGCONT)
	require.Equal(t, 2, strings.Count(job.end(0), " of 2 "))
}

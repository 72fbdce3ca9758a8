//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// watchdog turns a hang into a failure.
const watchdog = time.Minute

// A running is a launcher whose output a test reads.
type running struct {
	*exec.Cmd
	t      *testing.T
	output *bufio.Reader
}

func launcher(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), "mpirun-go", args...)
}

// quick shortens some kinds of wait in a launcher and its probes. Package pace names them.
func quick(kinds string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Environ(), "QUICK="+kinds)
	return cmd
}

// pipe returns one for a job's output.
func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _ = r.Close() })
	require.NoError(t, r.SetReadDeadline(time.Now().Add(watchdog)))
	return r, w
}

func start(t *testing.T, cmd *exec.Cmd) *running {
	r, w := pipe(t)
	cmd.Stdout, cmd.Stderr = w, w
	require.NoError(t, cmd.Start())
	require.NoError(t, w.Close())
	return &running{cmd, t, bufio.NewReader(r)}
}

func (r *running) line() string {
	line, err := r.output.ReadString('\n')
	require.NoError(r.t, err)
	return strings.TrimSpace(line)
}

// processes reads the process ids that a job of two ranks prints, and returns a descriptor for each.
func (r *running) processes() (pidfds []int) {
	for range 2 {
		pid, err := strconv.Atoi(r.line())
		require.NoError(r.t, err)
		fd, err := unix.PidfdOpen(pid, 0)
		require.NoError(r.t, err)
		r.t.Cleanup(func() { _ = unix.Close(fd) })
		pidfds = append(pidfds, fd)
	}
	return pidfds
}

func (r *running) signal(sig os.Signal) { require.NoError(r.t, r.Process.Signal(sig)) }

// rest returns the output up to its end.
func (r *running) rest() string {
	rest, err := io.ReadAll(r.output)
	require.NoError(r.t, err, "%s", rest)
	return string(rest)
}

// end checks the launcher's status, and returns the rest of its output.
func (r *running) end(status int) string {
	rest := r.rest()
	_ = r.Wait()
	require.Equal(r.t, status, r.ProcessState.ExitCode(), "%s", rest)
	return rest
}

func requireGone(t *testing.T, pidfds []int) {
	for _, fd := range pidfds {
		n, err := 0, error(unix.EINTR)
		for err == unix.EINTR { //nolint:errorlint // straight from the system call
			n, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(watchdog.Milliseconds()))
		}
		require.Equal(t, 1, n, "a process lives on (%v)", err)
	}
}

func TestInterruptLetsRanksCleanUp(t *testing.T) {
	t.Parallel()
	for _, perProcess := range []string{"1", "2"} {
		job := start(t, launcher(t, "-n", "2", "--ranks-per-process", perProcess, "probe", "cleanup"))
		job.processes()
		job.signal(os.Interrupt)
		require.Equal(t, "cleaned\ncleaned\nmpirun-go: the job was ended by signal 2 (interrupt)\n", job.end(130))
	}
}

func testIgnoredInterrupt(t *testing.T) {
	for name, grace := range map[string]time.Duration{"by a second one": time.Hour, "in time": peerTimeout} {
		t.Run(name, func(t *testing.T) {
			job := start(t, launcher(t, "-n", "2", "--mca", "kill_grace", grace.String(), "sh", "-c", "probe wait stubbornly; true"))
			ranks := job.processes()
			job.signal(os.Interrupt)
			require.Equal(t, []string{"interrupted", "interrupted"}, []string{job.line(), job.line()})
			if grace == time.Hour {
				job.signal(os.Interrupt)
			}
			job.end(130)
			requireGone(t, ranks)
		})
	}
}

func TestOtherSignalsArePassedOn(t *testing.T) {
	t.Parallel()
	job := start(t, launcher(t, "-n", "2", "sh", "-c", `trap 'echo got; exit 0' USR1; (echo $$; exec sleep 1000) & wait`))
	job.processes()
	job.signal(syscall.SIGUSR1)
	require.Equal(t, "got\ngot\n", job.end(0))
}

func TestNothingOutlivesAKilledLauncher(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"a rank":                      "exec probe wait",
		"a rank under a wrapper":      "probe wait; true",
		"a rank in another session":   "setsid probe wait; true",
		"a child that has not joined": "sleep 1000 & echo $!; wait",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			job := start(t, quick("grace", launcher(t, "-n", "2", "sh", "-c", script)))
			processes := job.processes()
			job.signal(os.Kill)
			job.end(-1)
			requireGone(t, processes)
		})
	}
}

// The first process prints long before the last one is started.
func TestNothingOutlivesALauncherThatIsKilledUponTheFirstLine(t *testing.T) {
	t.Parallel()
	for range 5 {
		r, inherited := pipe(t)
		cmd := launcher(t, "--oversubscribe", "-n", "16", "sh", "-c", "sleep 1000 & echo up; wait")
		cmd.ExtraFiles = []*os.File{inherited}
		job := start(t, cmd)
		require.NoError(t, inherited.Close())
		require.Equal(t, "up", job.line())
		job.signal(os.Kill)
		job.end(-1)
		_, err := io.ReadAll(r)
		require.NoError(t, err, "a process lives on")
	}
}

func TestAKilledJobLeavesNoFile(t *testing.T) {
	t.Parallel()
	shm, tmp := filepath.Join("/dev/shm", "*"), t.TempDir()
	before, _ := filepath.Glob(shm)
	cmd := launcher(t, "-n", "2", "--ranks-per-process", "1", "--mca", "transports", "shm", "./testdata/execprobe", "wait")
	cmd.Env = append(cmd.Environ(), "TMPDIR="+tmp)
	job := start(t, cmd)
	ranks := job.processes()
	job.signal(os.Kill)
	job.end(-1)
	requireGone(t, ranks)

	after, _ := filepath.Glob(shm)
	require.Subset(t, before, after)
	require.Eventually(t, func() bool {
		left, err := os.ReadDir(tmp)
		return err == nil && len(left) == 0
	}, watchdog, 10*time.Millisecond, "the program that was built remains")
}

// openTerminal returns both ends of a new pseudo-terminal.
func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = keyboard.Close() })
	require.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	return keyboard, terminal
}

// startOnTerminal runs the launcher in the foreground of a new terminal, whose keyboard it returns.
func startOnTerminal(t *testing.T, args ...string) (*running, io.Writer) {
	keyboard, terminal := openTerminal(t)
	cmd := launcher(t, args...)
	cmd.Stdin, cmd.SysProcAttr = terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return start(t, cmd), keyboard
}

func TestTerminal(t *testing.T) {
	t.Parallel()
	const reader = `if read -r line; then test -t 0 && echo "terminal $line" || echo "pipe $line"; fi`
	for _, ranks := range []string{"1", "2"} {
		job, keyboard := startOnTerminal(t, "-n", ranks, "sh", "-c", reader)
		_, err := io.WriteString(keyboard, "typed\n")
		require.NoError(t, err)
		require.Equal(t, "terminal typed\n", job.end(0))
	}
	for _, perProcess := range []string{"1", "2"} {
		job, keyboard := startOnTerminal(t, "-n", "2", "--ranks-per-process", perProcess, "probe", "cleanup")
		job.processes()
		_, err := io.WriteString(keyboard, "\x03")
		require.NoError(t, err)
		require.Contains(t, job.end(130), "cleaned\ncleaned\n")
	}
}

//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestPeersThatCloseRaiseNoSignal(t *testing.T) {
	t.Parallel()
	require.Equal(t, "0 raised; <nil>\n", start(t, exec.CommandContext(t.Context(), "probe", "sigpipe", "shm")).end(0))
}

func TestALauncherThatDiesRaisesNoSignal(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "out")
	// With tags, the ranks of one process print over its control connection.
	job := start(t, launcher(t, "-l", "-n", "2", "--ranks-per-process", "2", "sh", "-c", "setsid probe sigpipe launcher >"+file+"; true"))
	job.line()
	pid, err := strconv.Atoi(strings.TrimPrefix(job.line(), "[0-1] "))
	require.NoError(t, err)
	process, err := unix.PidfdOpen(pid, 0)
	require.NoError(t, err)
	defer unix.Close(process) //nolint:errcheck // it holds no data
	job.signal(os.Kill)
	job.end(-1)
	requireGone(t, []int{process})
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Contains(t, string(text), "0 raised; lost the connection to mpirun-go")
}

//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// Rank 0 exits at once, and a shell dies of the signal. Neither may cut the checkpoint short,
// which outlasts the default graces of the launcher and a daemon together.
func TestACheckpointMayTakeTheWholeGrace(t *testing.T) {
	t.Parallel()
	g := together{T: t}
	defer g.subtests.Wait()
	program := []string{"--mca", "odls_base_sigkill_timeout", "500", "-n", "2", "sh", "-c", "probe checkpoint 0.8; true"}
	elsewhere := func() []string {
		return append([]string{"-H", "a,b", "--launcher-exec", login(t, ""), "--mca", "tcp_if_include", "127.0.0.0/8"}, program...)
	}
	for name, args := range map[string][]string{"here": program, "on other hosts": elsewhere()} {
		g.run(name, func(t *testing.T) {
			job := start(t, quick("grace", launcher(t, args...)))
			job.processes()
			job.signal(syscall.SIGTERM)
			require.Equal(t, "saved\nmpirun-go: the job was ended by signal 15 (terminated)\n", job.end(143))
		})
	}
	g.run("when a daemon gets the signal", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "daemon")
		args := elsewhere()
		args[len(args)-1] = "test $MPIGO_JOB_RANK = 0 || echo $PPID >" + file + "; exec probe checkpoint 0.8"
		job := start(t, quick("grace", launcher(t, args...)))
		job.processes()
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		daemon, err := strconv.Atoi(strings.TrimSpace(string(text)))
		require.NoError(t, err)
		require.NoError(t, syscall.Kill(daemon, syscall.SIGTERM))
		require.Equal(t, "saved\nmpirun-go: b: its daemon got SIGTERM\n", job.end(1))
	})
	g.run("but no longer", func(t *testing.T) {
		job := start(t, launcher(t, "--mca", "kill_grace", "0", "-n", "2", "--ranks-per-process", "1", "probe", "checkpoint", "4"))
		job.processes()
		job.signal(syscall.SIGTERM)
		require.NotContains(t, job.end(143), "saved")
	})
}

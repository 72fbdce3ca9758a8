//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func testJoinNeverExits(t *testing.T) {
	g := together{T: t}
	defer g.subtests.Wait()
	// A launcher that dies takes the standard streams with it.
	requireCauses := func(t *testing.T, file, cause string) {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		require.Regexp(t, `\A(Join returned .*`+cause+`.*\n){2}\z`, string(text))
	}

	g.run("a rank outstays a failed PMI job", func(t *testing.T) {
		job := startPMI(t, 2, "QUICK=grace exec probe outstay 0.8 boom")
		require.Equal(t, 2, strings.Count(job.rest(), "Join returned rank 0: boom\n"))
		require.Equal(t, []int{0, 0}, job.statuses())
	})
	g.run("a PMI launcher dies", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "out")
		job := startPMI(t, 2, "exec probe outstay 0 >>"+file)
		job.processes()
		job.die()
		require.Equal(t, []int{0, 0}, job.statuses())
		requireCauses(t, file, "lost the connection to the launcher")
	})
	g.run("mpirun-go dies", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "out")
		job := start(t, launcher(t, "-n", "2", "sh", "-c", "QUICK=grace setsid probe outstay 0.2 >>"+file+"; true"))
		ranks := job.processes()
		job.signal(os.Kill)
		job.end(-1)
		requireGone(t, ranks)
		requireCauses(t, file, "lost the connection to mpirun-go")
	})
	// The job is killed all the same, but only after the task has exited by itself.
	g.run("a PMI task is silent", func(t *testing.T) {
		job := startPMI(t, 2, stopScript("tcp", "body receive joining"))
		require.Regexp(t, "Join returned lost rank 1 ", job.rest())
		require.Equal(t, []int{3, -1}, job.statuses())
	})
	g.run("a PMI task cannot listen", func(t *testing.T) {
		job := startPMI(t, 2, "test $PMI_RANK = 1 || export MPIGO_TCP_IF_INCLUDE=absent0; "+stopScript("tcp", "never return joining"))
		require.Regexp(t, "Join returned cannot listen", job.rest())
		require.Equal(t, []int{3, -1}, job.statuses())
	})
}

//go:build rigs

package rigs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFiles(t *testing.T) {
	bin := t.TempDir()
	out, err := exec.Command("go", "build", "-buildvcs=false", "-o", bin, "../cmd/mpirun-go", "./testdata/files").CombinedOutput()
	require.NoError(t, err, "%s", out)
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	// everyRank wants the same of two ranks on each node.
	everyRank := func(t *testing.T, arguments, pattern string) {
		lines := strings.Split(strings.TrimSpace(prints(t, "mpirun-go -n 4 -H node1:2,node2:2 files "+arguments)), "\n")
		require.Len(t, lines, 4)
		for _, line := range lines {
			require.Regexp(t, pattern, line)
		}
	}

	t.Run("hosts that share no directory", func(t *testing.T) {
		const name, notShared = localDir + "/array", "rank 2, on node2: the ranks do not share the file system"
		everyRank(t, "save "+name+" 10", notShared)
		everyRank(t, "update "+name+" 10", notShared)
		for _, node := range nodes {
			require.NotRegexp(t, "array|draft", on(t, node, "ls -A %s", localDir))
			on(t, node, "cp /proc/sys/kernel/hostname %s", name)
			on(t, node, "touch -d 200%s-01-01 %s", node[4:], name)
			t.Cleanup(func() { on(t, node, "rm %s", name) })
		}
		for _, what := range []string{"save", "open", "update"} {
			everyRank(t, what+" "+name+" 10", notShared)
		}
		for _, node := range nodes {
			require.Equal(t, node, on(t, node, "cat %s", name))
		}
	})

	t.Run("hosts that share one", func(t *testing.T) {
		name := filepath.Join(t.TempDir(), "array")
		for _, what := range []string{"update", "save", "open"} {
			everyRank(t, what+" "+name+" 100000", "<nil>")
		}
		prints(t, `MPIGO_NP=4 files save alone 100000 && cmp alone "$1"`, name)
	})

	t.Run("a full disk", func(t *testing.T) {
		dir := t.TempDir()
		on(t, "node1", "mount -t tmpfs -o size=3m tmpfs %s", dir)
		t.Cleanup(func() { on(t, "node1", "umount %s", dir) })
		const job = `mpirun-go -n 4 --ranks-per-process 2 files `
		require.Equal(t, strings.Repeat("<nil>\n", 4), prints(t, job+`save "$1/array" 50000`, dir))
		old := on(t, "node1", "cksum %s/array", dir)
		require.Equal(t, strings.Repeat("ENOSPC\n", 4), prints(t, job+`save "$1/array" 60000`, dir))
		require.Equal(t, old, on(t, "node1", "cksum %s/array", dir))
		require.Equal(t, "array", on(t, "node1", "ls -A %s", dir))
		require.Equal(t, strings.Repeat("ENOSPC\n", 4), prints(t, job+`update "$1/other" 60000`, dir))
	})
}

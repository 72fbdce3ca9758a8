//go:build rigs

package rigs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestPMIx starts itself again in a cluster of its own, which has Slurm.
func TestPMIx(t *testing.T) {
	openMPI4, openMPI5 := pmiPeer(t, "RIG_OPENMPI4", "mpirun"), pmiPeer(t, "RIG_OPENMPI", "mpirun")
	if !inOwnCluster(t, "-n 3 --slurm", 6, "../benchmarks/cg") {
		return
	}

	// Jobs that overcommit take one CPU of each node, and so run side by side.
	srun := pmiLauncher{"srun", "--quiet", "--overcommit", "--mpi=pmix"}
	t.Run("munge only", func(t *testing.T) { pmixMungeOnly(t, srun) })
	t.Run("a heterogeneous step", func(t *testing.T) {
		l := pmiLauncher{"salloc", "--quiet", "-N", "3", "-n", "12", "srun", "--mpi=pmix", "-N", "1", "-n", "1"}
		require.Equal(t, slices.Repeat([]string{"size 7"}, 7), l.start(t, nil, slices.Concat(
			pmixProgram("size"), []string{":", "-N", "2", "-n", "3"}, pmixProgram("size", "MPIGO_RANKS_PER_PROCESS=2"))...).output(t))
	})
	pmixParallel(t, "Slurm", func(t *testing.T) {
		pmixSuite(t, func(_ *testing.T, each int) pmiLauncher {
			return srun.with("-N", "3", "-n", fmt.Sprint(3*each))
		})
		pmixParallel(t, "one task", func(t *testing.T) {
			require.Equal(t, []string{"size 2", "size 2"}, srun.with("-n", "1").run(t, "size", "MPIGO_NP=2").output(t))
		})
		pmixParallel(t, "around Hydra", func(t *testing.T) {
			l := srun.with("-N", "2", "-n", "2", pmiPeer(t, "RIG_MPICH", "mpiexec"), "-launcher", "fork", "-hosts", "localhost", "-n", "3")
			require.Equal(t, slices.Repeat([]string{"size 3"}, 6), l.run(t, "size").output(t))
		})
	})
	pmixParallel(t, "Open MPI 4", func(t *testing.T) { pmixOpenMPI(t, openMPI4) })
	pmixParallel(t, "Open MPI 5", func(t *testing.T) { pmixOpenMPI(t, openMPI5) })
	pmixParallel(t, "libpmix 6", func(t *testing.T) {
		l := pmiLauncher{buildPMIxRun(t), "6"}
		require.Regexp(t, `^6\.`, l.start(t, nil, "printenv", "PMIX_VERSION").output(t)[0])
		require.Equal(t, slices.Repeat([]string{"size 12"}, 12), l.run(t, "size", "MPIGO_RANKS_PER_PROCESS=2").output(t))
		l.run(t, "Abort").fails(t, 42, "rank 4: Abort with code 42")
		l.run(t, "stop", "MPIGO_PEER_TIMEOUT=3s").fails(t, 1, "lost rank 4")
	})
}

// buildPMIxRun returns the path of a launcher that serves the newest PMIx.
func buildPMIxRun(t *testing.T) string {
	program, prefix := filepath.Join(t.TempDir(), "pmixrun"), os.Getenv("RIG_PMIX6")
	require.NotEmpty(t, prefix, "RIG_PMIX6 must name the directory that holds lib/libpmix.so")
	out, err := exec.Command("sh", "-c",
		`cc -o "$0" testdata/pmixrun.c $(pkg-config --cflags pmix) -L"$1/lib" -Wl,-rpath,"$1/lib" -lpmix`, program, prefix).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return program
}

func pmixParallel(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
}

// pmixProgram sets the variables itself, because Open MPI passes none to other hosts unasked.
func pmixProgram(body string, variables ...string) []string {
	self, _ := os.Executable() // if it fails, so does env
	return slices.Concat([]string{"env", pmiBodyVariable + "=" + body}, variables, []string{self})
}

func (l pmiLauncher) with(words ...string) pmiLauncher { return slices.Concat(l, words) }

func (l pmiLauncher) run(t *testing.T, body string, variables ...string) *pmiJob {
	return l.start(t, nil, pmixProgram(body, variables...)...)
}

// output is succeeds for a launcher that prints warnings of its own.
func (j *pmiJob) output(t *testing.T) []string {
	lines, status := j.wait(t)
	require.Zero(t, status, "%s%s", &j.stderr, lines)
	require.NotContains(t, j.stderr.String(), "mpi: ")
	return lines
}

// pmixMungeOnly restricts the servers of the steps that start meanwhile, through the settings of the rig's root.
func pmixMungeOnly(t *testing.T, srun pmiLauncher) {
	const settings = "/run/cluster/home/.pmix"
	require.NoError(t, os.Mkdir(settings, 0o700))
	defer func() { require.NoError(t, os.RemoveAll(settings)) }()
	require.NoError(t, os.WriteFile(settings+"/mca-params.conf", []byte("psec = munge\n"), 0o600))

	j := srun.with("-N", "2").body(t, "size", "PMIX_MCA_psec=native") // which does not reach the server
	lines, status := j.wait(t)
	require.Empty(t, lines)
	require.Equal(t, 2, status, &j.stderr)
	require.Regexp(t, `only the security mode "munge".*srun --mpi=pmi2`, j.stderr.String())
	require.Equal(t, []string{"size 2", "size 2"}, srun.with("--mpi=pmi2", "-N", "2").run(t, "size").output(t))

	require.NoError(t, os.WriteFile(settings+"/mca-params.conf", []byte("psec = munge,native\n"), 0o600))
	require.Equal(t, []string{"size 2", "size 2"}, srun.with("-N", "2").run(t, "size").output(t))
}

func pmixOpenMPI(t *testing.T, path string) {
	// Jobs of version 4 that share a directory race to make and remove it.
	mpirun := func(t *testing.T) pmiLauncher {
		return pmiLauncher{"env", "OMPI_MCA_orte_tmpdir_base=" + pmixTempDir(t), path, "--allow-run-as-root"}
	}
	// Open MPI's daemons dial the decoy unless told otherwise, and fail or hang if another job listens on that port.
	// The tasks are not told: they must avoid it themselves.
	onNodes := func(t *testing.T, each int) pmiLauncher {
		return mpirun(t).with("--mca", "oob_tcp_if_include", "eth0", "--bind-to", "core:overload-allowed",
			"-H", fmt.Sprintf("node1:%d,node2:%[1]d,node3:%[1]d", each), "-n", fmt.Sprint(3*each),
			"env", "-u", "OMPI_MCA_oob_tcp_if_include")
	}
	pmixSuite(t, onNodes)
	pmixParallel(t, "CG with four ranks on each core", func(t *testing.T) {
		l := mpirun(t).with("--oversubscribe", "--bind-to", "core:overload-allowed", "-n", "2", "-x", "MPIGO_RANKS_PER_PROCESS=4")
		lines := l.start(t, nil, built("cg"), "-class", "S").output(t)
		require.Regexp(t, `Verification\s*=\s*SUCCESSFUL`, lines)
	})
	pmixParallel(t, "MPMD", func(t *testing.T) {
		require.Equal(t, slices.Repeat([]string{"size 5"}, 5), mpirun(t).with("--oversubscribe", "-n", "1").start(t, nil, slices.Concat(
			pmixProgram("size"), []string{":", "-n", "2"}, pmixProgram("size", "MPIGO_RANKS_PER_PROCESS=2"))...).output(t))
	})
	pmixParallel(t, "within Hydra", func(t *testing.T) {
		l := pmiLauncher{pmiPeer(t, "RIG_MPICH", "mpiexec"), "-n", "1"}.with(mpirun(t)...).with("--oversubscribe", "-n", "3")
		require.Equal(t, slices.Repeat([]string{"size 3"}, 3), l.run(t, "size").output(t))
	})
}

// pmixTempDir is short, for the sake of the sockets in it, and goes when the cluster does.
func pmixTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/run/cluster", "")
	require.NoError(t, err)
	return dir
}

// pmixSuite tests a launcher that starts so many tasks on each of three nodes.
func pmixSuite(t *testing.T, launcher func(t *testing.T, each int) pmiLauncher) {
	test := func(name string, test func(*testing.T, pmiLauncher)) {
		pmixParallel(t, name, func(t *testing.T) { test(t, launcher(t, 2)) })
	}
	test("routes", func(t *testing.T, l pmiLauncher) {
		require.ElementsMatch(t, pmiRoutes(2), l.run(t, "routes", "MPIGO_RANKS_PER_PROCESS=2").output(t))
	})
	pmixParallel(t, "36 tasks", func(t *testing.T) {
		require.Equal(t, slices.Repeat([]string{"size 36"}, 36), launcher(t, 12).run(t, "size").output(t))
	})
	test("a wrapper runs two programs", func(t *testing.T, l pmiLauncher) {
		j := l.with("sh", "-c", `"$@" && "$@"`, "sh").run(t, "size")
		lines, status := j.wait(t)
		require.Equal(t, slices.Repeat([]string{"size 6"}, 6), lines)
		require.Equal(t, 2, status, &j.stderr)
		require.Contains(t, j.stderr.String(), "start each program with an srun or mpirun of its own")
	})
	test("a rank's child is a job of its own", func(t *testing.T, l pmiLauncher) {
		require.Equal(t, slices.Repeat([]string{"size 1"}, 6), l.run(t, "parent").output(t))
	})
	for _, c := range []struct {
		body   string
		status int
		cause  string
	}{
		{"error", 1, "node3: rank 4: boom"},
		{"Abort", 42, "node3: rank 4: Abort with code 42"},
		{"again", 1, "can join only once"},
		{"Join error", 3, "node3: rank 4: boom"},
	} {
		test(c.body, func(t *testing.T, l pmiLauncher) { l.run(t, c.body).fails(t, c.status, c.cause) })
	}
	test("a bad parameter", func(t *testing.T, l pmiLauncher) {
		l.run(t, "size", "MPIGO_EAGER_LIMT=1").fails(t, 2, `did you mean "eager_limit"`)
	})
	// The launcher notices these itself, and may kill the other tasks before they report the loss.
	for _, body := range []string{"exit 0", "kill"} {
		test(body, func(t *testing.T, l pmiLauncher) {
			l.run(t, body).ends(t, `lost rank 4 on node3|rank 4 with PID|task 4`)
		})
	}
	for _, body := range []string{"stop", "Join stop"} {
		test(body, func(t *testing.T, l pmiLauncher) {
			l.run(t, body, "MPIGO_PEER_TIMEOUT=3s").ends(t, "mpi: .*lost rank 4 on node3.*timeout of 3s")
		})
	}
	test("the launcher dies", func(t *testing.T, l pmiLauncher) {
		j := l.run(t, "wait")
		pids := j.pids(t)
		require.NoError(t, j.Process.Kill())
		pmiAwaitExit(t, pids)
		j.wait(t)
	})
}

// ends requires a failure with that report, whatever else is printed.
func (j *pmiJob) ends(t *testing.T, report string) {
	_, status := j.wait(t)
	require.NotZero(t, status, &j.stderr)
	require.Regexp(t, report, j.stderr.String())
}

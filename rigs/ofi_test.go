//go:build rigs && !verbs

package rigs

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestOFILosesAPeer runs three real processes on loopback, of which one is killed or stopped amid long transfers.
// It takes the libfabric that comes with MPICH, as the provider tcp of Debian's may crash when it loses a peer.
func TestOFILosesAPeer(t *testing.T) {
	dir := t.TempDir()
	for _, command := range [][]string{
		{"go", "build", "-buildvcs=false", "-tags=ofi", "-o", dir, "../cmd/mpirun-go", "./testdata/lost"},
		{"go", "test", "-c", "-vet=off", "-tags=ofi", "-o", dir, "../transports/ofi"},
		{"gcc", "-shared", "-fPIC", "-o", filepath.Join(dir, "strict.so"), "testdata/strict.c"},
	} {
		build := exec.CommandContext(t.Context(), command[0], command[1:]...)
		build.Env = append(os.Environ(), "CGO_ENABLED=1")
		out, err := build.CombinedOutput()
		require.NoError(t, err, "the build needs gcc and libfabric-dev: %s", out)
	}

	libraries := filepath.Join(os.Getenv("RIG_MPICH"), "lib")
	require.FileExists(t, filepath.Join(libraries, "libfabric.so.1"), "RIG_MPICH must name the directory of MPICH")
	t.Setenv("LD_LIBRARY_PATH", libraries)
	require.Contains(t, prints(t, `"$1"/ofi.test -test.v -test.run=TestBreakEndsARead`, dir), "--- PASS")

	const killed, survive = `^mpirun-go: .*rank 2: .* signal 9`, `(?m)^\[2\] survive over ofi$`
	for _, c := range []struct {
		name, job string
		status    int
		stderr    string
	}{
		{"killed", "./lost kill", 137, killed},
		{"stopped", "--mca peer_timeout 2s ./lost stop", 1, `rank 2.* silent`},
		{"stopped under recovery", "--mca peer_timeout 2s ./lost stop recover", 0, killed + ".* silent"},
		{"killed under recovery on a strict provider", "env LD_PRELOAD=./strict.so ./lost kill recover", 0, killed},
		{"and with FI_MR_ENDPOINT", "env LD_PRELOAD=./strict.so STRICT_MR_ENDPOINT=1 ./lost kill recover", 0, killed},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := begin(t, `cd "$1" && ./mpirun-go -n 3 --ranks-per-process 1 --mca transports ofi --mca ofi_provider 'tcp;ofi_rxm' `+c.job, dir)
			if out := s.end(c.status); c.status == 0 {
				require.Regexp(t, survive, out)
			}
			require.Regexp(t, c.stderr, s.stderr.String())
		})
	}
}

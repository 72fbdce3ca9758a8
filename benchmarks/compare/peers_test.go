//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// scripts returns a directory of shell scripts with these names and bodies.
func scripts(t *testing.T, bodies map[string]string) string {
	dir := filepath.Join(t.TempDir(), "bin")
	require.NoError(t, os.Mkdir(dir, 0o755))
	for name, body := range bodies {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body+"\n"), 0o755))
	}
	return dir
}

const (
	sayOpenMPI = "echo 'mpirun (Open MPI) 5.0.7'"
	sayMPICH   = "echo 'HYDRA build details:'; echo '    Version:     5.0.1'"
)

func TestPeersAreToldApartOnPath(t *testing.T) {
	plain := scripts(t, map[string]string{"mpirun": sayMPICH, "mpicc": ""})
	debian := scripts(t, map[string]string{"mpirun": sayOpenMPI, "mpicc": "", "mpirun.openmpi": sayOpenMPI, "mpicc.openmpi": ""})
	t.Setenv("PATH", plain+":"+debian)
	found, err := settings{}.findPeers(t.Context())
	require.NoError(t, err)
	require.Equal(t, []installation{
		{openMPI, "5.0.7", debian + "/mpirun.openmpi", debian + "/mpicc.openmpi"},
		{mpich, "5.0.1", plain + "/mpirun", plain + "/mpicc"},
	}, found)

	found, err = settings{mpich: filepath.Dir(plain)}.findPeers(t.Context())
	require.NoError(t, err)
	require.Len(t, found, 1, "a flag turns the search off")

	_, err = settings{openMPI: filepath.Dir(plain)}.findPeers(t.Context())
	require.ErrorContains(t, err, "has no launcher and mpicc of Open MPI")
}

func TestWithoutPeersItSaysHowToInstallThem(t *testing.T) {
	t.Setenv("PATH", scripts(t, map[string]string{"mpirun": sayOpenMPI}))
	_, err := settings{}.findPeers(t.Context())
	require.ErrorContains(t, err, "micromamba create")
}

func TestAHangIsNamed(t *testing.T) {
	hung := &system{name: ourName, launcher: scripts(t, map[string]string{"hang": "exec tail -f /dev/null"}) + "/hang"}
	s := mustParse(t, "-timeout", "10ms", "-only", "^barrier/goroutines")
	_, err := s.measure(t.Context(), s.plan(s.rows(), []*system{hung}))
	require.ErrorContains(t, err, "2 ranks of mpigo, goroutines")
	require.ErrorContains(t, err, "timed out after 10ms")
}

package mpi_test

import (
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// With -launcher, each job that must pass runs in real processes: the launcher
// starts this binary again, for that one test, and there the job is joined.
var (
	launcher = flag.String("launcher", "", "run the jobs of the shm and tcp layouts in real processes, with this mpirun-go")
	joinJob  = flag.Int("join", 0, "in a launched process: which of the test's jobs to join, counted from 1")
	relay    = flag.String("relay", "", "in a launched process: the socket on which the sides of a pair meet")
)

// sharingMemory returns the job for a body that looks at variables of other
// ranks, or at the whole process. Its processes stay virtual.
func (j job) sharingMemory() job {
	j.name += "-virtual"
	return j
}

// jobsSeen counts the jobs of each test. No test with launched jobs is parallel.
var jobsSeen = make(map[*testing.T]int)

func (j job) isLaunched() bool {
	return (*launcher != "" || *joinJob > 0) && (j.name == "shm" || j.name == "tcp")
}

func (j job) passLaunched(t *testing.T, b body) {
	t.Helper()
	switch jobsSeen[t]++; *joinJob {
	case 0:
		j.launch(t)
	case jobsSeen[t]:
		require.NoError(t, mpi.Join(t.Context(), func(world *mpi.Comm) error {
			b(t, world)
			return nil
		}, j.opts...))
		t.Log("joined")
		t.SkipNow()
	}
}

func (j job) launch(t *testing.T) {
	t.Helper()
	dir, err := os.MkdirTemp("", "relay") // t.TempDir is too long for a socket's name
	require.NoError(t, err)
	defer func() { require.NoError(t, os.RemoveAll(dir)) }()
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	require.NoError(t, err)
	defer func() { require.NoError(t, listener.Close()) }()
	go joinSides(listener)

	self, err := os.Executable()
	require.NoError(t, err)
	perProcess := (j.ranks + maxProcesses - 1) / maxProcesses
	out, err := exec.CommandContext(t.Context(), *launcher,
		"-n", fmt.Sprint(j.ranks), "--ranks-per-process", fmt.Sprint(perProcess), "--mca", "transports", j.name,
		"-x", fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0)), // which the sizes of jobs follow
		"--timeout", patience.String(), self, "-test.v", "-join", fmt.Sprint(jobsSeen[t]), "-relay", listener.Addr().String(),
		"-test.run", "^"+strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^")+"$").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, (j.ranks+perProcess-1)/perProcess, strings.Count(string(out), ": joined\n"), "%s", out)
}

// joinSides connects the first two who call to each other.
func joinSides(listener net.Listener) {
	var conns [2]net.Conn
	for i := range conns {
		var err error
		if conns[i], err = listener.Accept(); err != nil {
			return
		}
	}
	for i, conn := range conns {
		go func() {
			_, _ = io.Copy(conn, conns[1-i])
			_ = conn.Close()
		}()
	}
}

// meetByRelay returns the meet function of one side of a launched pair.
func meetByRelay(t testing.TB) func() {
	conn, err := net.Dial("unix", *relay)
	require.NoError(t, err)
	return func() {
		_, err := conn.Write([]byte{0})
		require.NoError(t, err)
		_, err = conn.Read(make([]byte, 1))
		require.NoError(t, err)
	}
}

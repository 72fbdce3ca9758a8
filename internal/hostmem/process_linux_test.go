package hostmem

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/pace"
)

const childVariable = "HOSTMEM_TEST_CHILD"

func isChild() bool { return os.Getenv(childVariable) != "" }

// child returns a command that runs the calling test in a process of its own.
func child(t *testing.T) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	cmd.Env = append(os.Environ(), childVariable+"=1")
	return cmd
}

func passes(t *testing.T, cmd *exec.Cmd) {
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	if bytes.Contains(out, []byte("--- SKIP")) {
		t.Skipf("%s", out)
	}
	require.Contains(t, string(out), "--- PASS: "+t.Name())
}

// alone runs a test that changes its process in a child.
func alone(t *testing.T, test func()) {
	if isChild() {
		test()
	} else {
		passes(t, child(t))
	}
}

func setLimit(t *testing.T, resource int, most int64) {
	var r unix.Rlimit
	require.NoError(t, unix.Getrlimit(resource, &r))
	r.Cur = uint64(most)
	require.NoError(t, unix.Setrlimit(resource, &r))
	if now, _ := rlimit(resource); now != most {
		t.Skip("an emulator ignores this limit")
	}
}

// leave sets a limit at so many bytes above what the process has.
func leave(t *testing.T, resource int, usage string, bytes int64) {
	used, ok := field(host.Read("proc/self/status"), usage)
	require.True(t, ok)
	setLimit(t, resource, used+bytes)
}

func TestAnotherProcessAttaches(t *testing.T) {
	const size = 3 << 20
	if isChild() {
		var ticket Ticket
		require.NoError(t, binary.Read(os.Stdin, binary.NativeEndian, &ticket))
		s, err := Attach(t.Context(), ticket)
		require.NoError(t, err)
		require.NoError(t, s.Commit(size/2, size))
		s.Bytes()[size-1] = s.Bytes()[0] + 1
		s.Release()
		return
	}
	s, ticket := create(t, size)
	require.NoError(t, s.Commit(0, size/2))
	s.Bytes()[0] = 41
	message, err := binary.Append(nil, binary.NativeEndian, ticket)
	require.NoError(t, err)
	cmd := child(t)
	cmd.Stdin = bytes.NewReader(message)
	passes(t, cmd)
	require.EqualValues(t, 42, s.Bytes()[size-1])
}

func TestLimitOnAddressSpace(t *testing.T) {
	alone(t, func() {
		leave(t, unix.RLIMIT_AS, "VmSize:", 1<<30)
		_, err := Private(1 << 30)
		require.ErrorContains(t, err, `1073741824 bytes (1.0 GiB) are asked for, and the limit on address space ("ulimit -v") leaves`)
		_, _, err = Create(1 << 30)
		require.ErrorContains(t, err, "ulimit -v")
		pair(t, 1<<20)
		_, err = Private(1 << 20)
		require.NoError(t, err)
	})
}

func TestLimitOnData(t *testing.T) {
	alone(t, func() {
		leave(t, unix.RLIMIT_DATA, "VmData:", 400<<20)
		_, err := Private(400 << 20)
		require.ErrorContains(t, err, `the limit on data ("ulimit -d") leaves`)
		_, err = Private(1 << 20)
		require.NoError(t, err)
	})
}

func TestLimitOnFileSize(t *testing.T) {
	alone(t, func() {
		signals := make(chan os.Signal, 2)
		signal.Notify(signals, unix.SIGXFSZ, unix.SIGIO)
		setLimit(t, unix.RLIMIT_FSIZE, 8192)
		pair(t, 8192)
		_, _, err := Create(8193)
		require.ErrorContains(t, err, `8193 bytes are asked for, and the limit on a file's size ("ulimit -f") allows 8192`)
		// Pending signals arrive in the order of their numbers.
		require.NoError(t, unix.Kill(os.Getpid(), unix.SIGIO))
		require.Equal(t, unix.SIGIO, <-signals)
	})
}

func TestLimitOnDescriptors(t *testing.T) {
	t.Cleanup(pace.Shortage.Quicken())
	alone(t, func() {
		pair(t, 1)
		open := descriptors(t)
		setLimit(t, unix.RLIMIT_NOFILE, 64)
		var taken []int
		for fd, err := unix.Dup(0); err == nil; fd, err = unix.Dup(0) {
			taken = append(taken, fd)
		}
		spareOne := func() {
			require.NoError(t, unix.Close(taken[0]))
			taken = taken[1:]
		}
		for range 2 {
			_, _, err := Create(1)
			require.ErrorContains(t, err, "ulimit -Hn")
			spareOne()
		}
		// The caller gets a descriptor, and the creator none to answer it with.
		spareOne()
		s, ticket := create(t, 1)
		_, err := Attach(t.Context(), ticket)
		require.ErrorContains(t, err, "has run out of descriptors")
		s.Release()
		require.Equal(t, open+len(taken), descriptors(t))
	})
}

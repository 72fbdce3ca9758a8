package mpitest_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// failure matches a test's name and what Explore has reported, which ends in the command.
var failure = regexp.MustCompile(`--- FAIL: (\S+).*\n.*(seed \d+ fails:\n(?s:.*?)to repeat this run:\n +(.*))\n`)

// failures returns the matches in the output of a shell command that must fail.
func failures(t *testing.T, dir, command string) [][]string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.Error(t, err, "%s\n%s", command, out)
	found := failure.FindAllStringSubmatch(string(out), -1)
	require.NotEmpty(t, found, "%s\n%s", command, out)
	return found
}

// linkOnce gives go test a place to keep its binary, so that it links again only for a command that needs another one.
func linkOnce(t *testing.T) {
	flags, err := exec.CommandContext(t.Context(), "go", "env", "GOFLAGS").Output()
	require.NoError(t, err)
	t.Setenv("GOFLAGS", fmt.Sprintf(`%s -ldflags=-s "-o=%s/"`, bytes.TrimSpace(flags), t.TempDir()))
}

func TestTheCommandRepeatsThatRunAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the test needs a POSIX shell")
	}
	useSeeds(t, "", "")
	linkOnce(t)
	const root, dir, flags = "../..", "testdata/repeat", ` -tags 'one two' -short -word "don't panic"`
	tests, benchmarks := failures(t, dir, "go test"+flags), failures(t, dir, "go test -run '^$' -bench ."+flags)
	require.Len(t, tests, 5)
	require.Contains(t, tests[0][2], "rank 0: don't panic\n")

	t.Setenv(runsVariable, "1") // so that only the seed can find the race
	for _, test := range []struct {
		dir     string
		failure []string
	}{{root, tests[0]}, {dir, tests[1]}, {root, benchmarks[0]}} {
		again := failures(t, test.dir, test.failure[3])
		require.Len(t, again, 1)
		require.Equal(t, test.failure[1:], again[0][1:])
	}
}

func TestASlowRunTellsItsSeed(t *testing.T) {
	useSeeds(t, "", "7")
	r, w, err := os.Pipe()
	require.NoError(t, err)
	stderr, slowRun := os.Stderr, *mpitest.SlowRun
	os.Stderr, *mpitest.SlowRun = w, 0
	t.Cleanup(func() {
		os.Stderr, *mpitest.SlowRun = stderr, slowRun
		require.NoError(t, errors.Join(r.Close(), w.Close()))
	})
	mpitest.Explore(t, 1, func(t testing.TB, _ *mpi.Comm) {
		line, err := bufio.NewReader(r).ReadString('\n')
		require.NoError(t, err)
		require.Equal(t, "mpi: TestASlowRunTellsItsSeed has spent 0s on seed 7:\n", line)
	})
}

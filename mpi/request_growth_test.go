//go:build !race

package mpi_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A countedBinary is a test binary with a counter on each block of some packages.
type countedBinary string

// library is the packages that a request passes through.
const library = ".,../actors/...,../internal/comm,../collectives"

func buildCounted(t *testing.T, pkg, counted string) countedBinary {
	path := filepath.Join(t.TempDir(), "counted")
	out, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-o", path, "-buildvcs=false", "-vet=off", "-ldflags=-w",
		"-covermode=count", "-coverpkg="+counted, pkg).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return countedBinary(path)
}

// run runs it on one thread, where no rank spins for long and no count is lost.
func (b countedBinary) run(t *testing.T, args ...string) string {
	command := exec.CommandContext(t.Context(), string(b), args...)
	command.Env = append(os.Environ(), "GOMAXPROCS=1")
	out, err := command.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// statements returns how many one test executes with n requests.
func (b countedBinary) statements(t *testing.T, test string, n int) (total int64) {
	path := filepath.Join(t.TempDir(), "profile")
	b.run(t, "-test.run=^"+test+"$", "-test.timeout="+patience.String(), "-test.coverprofile="+path, "-n="+strconv.Itoa(n))
	profile, err := os.ReadFile(path)
	require.NoError(t, err)
	_, blocks, _ := strings.Cut(string(profile), "\n")
	for line := range strings.Lines(blocks) {
		var block string
		var statements, count int64
		_, err := fmt.Sscan(line, &block, &statements, &count)
		require.NoError(t, err, line)
		total += statements * count
	}
	return total
}

func TestManyRequestsCostLinearWork(t *testing.T) {
	parallel(t)
	requireLinearWork(t, library)
}

// requireLinearWork counts the statements of some packages in each program of testdata/requests.
func requireLinearWork(t *testing.T, counted string) {
	if testing.Short() || emulated {
		t.Skip("it builds the library with counters")
	}
	const few, many = 500, 5000
	binary := buildCounted(t, "./testdata/requests", counted)
	tests := regexp.MustCompile(`(?m)^Test\w+`).FindAllString(binary.run(t, "-test.list=."), -1)
	require.NotEmpty(t, tests)
	for _, test := range tests {
		t.Run(strings.TrimPrefix(test, "Test"), func(t *testing.T) {
			parallel(t)
			small, large := binary.statements(t, test, few), binary.statements(t, test, many)
			t.Logf("%d and %d statements for each request", small/few, large/many)
			if test == "TestWaitAny" { // each call must look at each element, and does no more with it
				require.Less(t, large, int64(2*many*many))
			} else {
				require.Less(t, large, 15*small)
			}
		})
	}
}

package main

import (
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/examples/exampletest"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// TestMain lets the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("HEAT_TEST_AS_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

// heat runs the program on three ranks, in dir.
func heat(t *testing.T, dir string, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	var out, errOut strings.Builder
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &errOut
	cmd.Env = append(os.Environ(), "HEAT_TEST_AS_MAIN=1", "MPIGO_NP=3", "GORACE=atexit_sleep_ms=0")
	err = cmd.Run()
	require.NotNil(t, cmd.ProcessState, "%v", err)
	return cmd.ProcessState.ExitCode(), out.String(), errOut.String()
}

func requireFiles(t *testing.T, dir string, count int) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, count)
}

func TestReportAndPicture(t *testing.T) {
	dir := t.TempDir()
	status, stdout, stderr := heat(t, dir, "-size", "64", "-png", "heat.png")
	require.Empty(t, stderr, "progress is for terminals only")
	require.Zero(t, status)
	require.Regexp(t, `^grid +64 x 64\nranks +3\nsolved .*\nerror .*\nchecksum +[0-9a-f]{16}\n$`, stdout)
	require.Contains(t, stdout, solved(t, 1, 64).checksum())
	requireFiles(t, dir, 1)

	file, err := os.Open(filepath.Join(dir, "heat.png"))
	require.NoError(t, err)
	img, err := png.Decode(file)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	require.Equal(t, "(0,0)-(64,64)", img.Bounds().String())
	red, _, blue, _ := img.At(32, 63).RGBA()
	require.Greater(t, red, 2*blue, "the bottom edge is hot")
	red, _, blue, _ = img.At(12, 0).RGBA()
	require.Greater(t, blue, 2*red, "the left of the top edge is cold")
}

func TestFailedRunKeepsTheOldPicture(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "heat.png")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))

	status, stdout, stderr := heat(t, dir, "-size", "64", "-max-iter", "3", "-png", path)
	require.Equal(t, 1, status)
	require.Empty(t, stdout)
	require.Contains(t, stderr, "not converged at -max-iter 3")
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "old", string(content))
	requireFiles(t, dir, 1)
}

func TestPictureIsWrittenThroughALink(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "heat.png"), filepath.Join(dir, "link.png")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	require.NoError(t, os.Symlink(path, link))

	require.NoError(t, writePNG(link, draw(solved(t, 1, minSize))))
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "\x89PNG", string(content[:4]))
	requireFiles(t, dir, 2)
}

func TestUnwritablePathFailsBeforeTheSolve(t *testing.T) {
	for _, path := range []string{"missing/heat.png", "missing/", "."} {
		// With one iteration, a solve would fail with an error of its own.
		status, _, stderr := heat(t, t.TempDir(), "-max-iter", "1", "-png", path)
		require.Equal(t, 1, status)
		require.Contains(t, stderr, "cannot write "+path+": ")
	}
}

func TestRestartOnOtherRanksGivesTheSameChecksum(t *testing.T) {
	const size = 100
	dir := t.TempDir()
	status, _, stderr := heat(t, dir, "-size", "100", "-max-iter", "110", "-checkpoint", "heat.npy")
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "not converged")
	requireFiles(t, dir, 1)
	checkpoint, err := os.ReadFile(filepath.Join(dir, "heat.npy"))
	require.NoError(t, err)

	finish := func(ranks int, name string) (iterations int, report string) {
		var out strings.Builder
		mpitest.Run(t, ranks, func(t testing.TB, world *mpi.Comm) {
			require.NoError(t, run(world, config{size: size, maxIter: defaultMaxIter, checkpoint: name}))
		}, mpi.WithStdout(&out), mpi.WithLayout(1, 2))
		_, err := fmt.Sscanf(strings.Split(out.String(), "\n")[2], "solved in %d", &iterations)
		require.NoError(t, err)
		return iterations, out.String()
	}
	whole, _ := finish(1, "")
	for _, ranks := range []int{1, 7} {
		name := filepath.Join(t.TempDir(), "heat.npy")
		require.NoError(t, os.WriteFile(name, checkpoint, 0o600))
		rest, report := finish(ranks, name)
		require.Equal(t, whole-saveEvery, rest)
		require.Contains(t, report, solved(t, 1, size).checksum()+"\nrestarted from "+name)
	}

	status, _, stderr = heat(t, dir, "-size", "64", "-checkpoint", "heat.npy")
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "heat.npy has the shape [100 100], and global is [64 64]")
}

func TestBadCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"-size 7":        "must be from 8 to 2048",
		"-size 2049":     "must be from 8 to 2048",
		"-size big":      `invalid value "big"`,
		"-max-iter 0":    "must be at least 1",
		"-png":           "needs an argument",
		"-png=":          "file name is empty",
		"-checkpoint=":   "file name is empty",
		"-colour":        "not defined: -colour",
		"-size 64 x.png": `unexpected argument "x.png"`,
	} {
		status, stdout, stderr := heat(t, t.TempDir(), strings.Fields(args)...)
		require.Equal(t, 2, status, args)
		require.Empty(t, stdout, args)
		require.Contains(t, stderr, want, args)
	}
}

func TestHelp(t *testing.T) {
	status, stdout, _ := heat(t, t.TempDir(), "-h")
	require.Zero(t, status)
	require.Equal(t, usage(), stdout)
}

func TestStatusLineNeverWraps(t *testing.T) {
	require.Equal(t, " 50% [############............] iteration 40, residual 1.0e-03", statusLine(0.5, 40, 1e-3, 0))
	for columns := 1; columns <= 80; columns++ {
		require.Less(t, len(statusLine(1, defaultMaxIter, 1e-13, columns)), columns)
	}
}

func TestInEveryOrder(t *testing.T) {
	exampletest.Explore(t, 3, func(world *mpi.Comm) error { return run(world, config{size: minSize, maxIter: defaultMaxIter}) })
}

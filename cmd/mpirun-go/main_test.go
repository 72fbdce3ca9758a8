//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/internal/prebuilt"
	"github.com/mpigo/mpigo/internal/testmain"
)

// TestMain puts mpirun-go, which is this binary, and testdata/probe on PATH.
// In both, the variable QUICK names the waits that are short.
func TestMain(m *testing.M) {
	pace.QuickenNamed(os.Getenv("QUICK"))
	testscript.Main(withProbe{m}, map[string]func(){"mpirun-go": main})
}

type withProbe struct{ *testing.M }

func (m withProbe) Run() int {
	launcher, err := exec.LookPath("mpirun-go")
	if err == nil {
		// To stamp a program with its commit, the go command writes to the module cache.
		// Debugging information only takes the linker time.
		err = os.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -buildvcs=false -ldflags=-w")
	}
	if err == nil {
		dir := filepath.Dir(launcher)
		err = errors.Join(prebuilt.Copy("./testdata/probe", dir), keepToThisMachine(dir), os.Setenv("GORACE", "atexit_sleep_ms=0"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot prepare the tests:", err)
		return 1
	}
	return testmain.RunMany(m.M)
}

func TestScripts(t *testing.T) {
	t.Parallel()
	host, err := os.Hostname()
	require.NoError(t, err)
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/scripts",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOST", host)
			env.Setenv("GOGC", os.Getenv("GOGC"))
			env.Setenv("G_SLICE", os.Getenv("G_SLICE")) // see .ci/arm64
			env.Setenv("GOCACHE", string(cache[:len(cache)-1]))
			return nil
		},
	})
}

// exits is the script command "exits STATUS COMMAND...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("the status is %d, not %s", status, args[0])
	}
}

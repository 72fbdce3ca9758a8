//go:build rigs && verbs

package rigs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// These run the scenarios of testdata/windows in the guest. Each prints a line for
// NewWin and one for AllocWin.

// runWindows runs a command on hosts that are all the guest, with no TCP between ranks.
func runWindows(t *testing.T, hosts, ranksPerProcess string, command ...string) string {
	t.Helper()
	login := filepath.Join(t.TempDir(), "login")
	require.NoError(t, os.WriteFile(login, []byte("#!/bin/sh\nexec sh -c \"$2\"\n"), 0o700))
	return inGuest(t, slices.Concat([]string{
		beside("mpirun-go"), "--timeout", guestPatience.String(), "--launcher-exec", login, "-H", hosts,
		"--ranks-per-process", ranksPerProcess, "--mca", "transports", "shm,verbs", "--mca", "tcp_if_include", "127.0.0.0/8",
	}, command)...)
}

func TestVerbsPutsAndGetsWhileTheTargetIsStopped(t *testing.T) {
	require.Equal(t, strings.Repeat("written while stopped\n", 2), runWindows(t, "localhost,b", "1", beside("windows"), "stopped"))
}

func TestVerbsSharesElementsWithShmAndSelf(t *testing.T) {
	out := runWindows(t, "localhost:3,b:2", "2", beside("windows"), "contended")
	require.Equal(t, strings.Repeat("[self self shm verbs verbs]\n", 2), out)
}

// The buffers of two ports leave room to register the window with one of them only.
func TestVerbsServesAWindowThatItCannotRegister(t *testing.T) {
	out := runWindows(t, "localhost,b", "1", underMemlock(3<<20, beside("windows"), "contended")...)
	require.Equal(t, 2, strings.Count(out, "[self verbs]\n"), out)
	require.Equal(t, 1, strings.Count(out, "verbs serves a window that it cannot register by messages"), out)
}

func TestVerbsFreesAWindowAfterAFailure(t *testing.T) {
	out := runWindows(t, "localhost:2,b:2", "1", "--mca", "transports", "verbs", beside("windows"), "failures")
	require.Regexp(t, "(?s)3 survive\n.*2 survive\n", out)
	require.NotContains(t, out, "panic")
	require.NotContains(t, out, "deadlock")
}

//go:build rigs && verbs

package rigs

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestRDMA runs these tests in the guest. The programs in all/ have every transport.

func launchOver(transport string, args ...string) []string {
	return slices.Concat([]string{
		beside("mpirun-go"), "--timeout", guestPatience.String(), "--ranks-per-process", "1", "--mca", "transports", transport,
	}, args)
}

func requireCGOnBothDevices(t *testing.T, transport, route string) {
	packets := countPackets(t)
	out := inGuest(t, launchOver(transport, "--display-map", "-n", "2", beside("all/cg"), "-class", "S")...)
	require.Regexp(t, "process 0 to 1: "+route, out)
	require.Regexp(t, `Verification\s*=\s*SUCCESSFUL`, out)
	require.NotContains(t, packets(), 0)
}

func TestUDAPLRunsNASCG(t *testing.T) {
	requireCGOnBothDevices(t, "udapl", "udapl rxe0.*udapl rxe1")
}

func TestUDAPLPutsAndGetsWhileTheTargetIsStopped(t *testing.T) {
	out := runWindows(t, "localhost,b", "1", "--mca", "transports", "udapl", beside("all/windows"), "stopped")
	require.Equal(t, strings.Repeat("written while stopped\n", 2), out)
}

func TestOFIRunsNASCG(t *testing.T) {
	t.Setenv("MPIGO_OFI_PROVIDER", "verbs")
	requireCGOnBothDevices(t, "ofi", "ofi verbs;ofi_rxm/rxe0.*ofi verbs;ofi_rxm/rxe1")
}

func TestOFIAndUDAPLAreUsedHereOnlyWhenNamed(t *testing.T) {
	info := beside("all/mpirun-go")
	out := inGuest(t, info, "info")
	require.Regexp(t, `ofi +unavailable: no provider has hardware here; verbs;ofi_rxm is used only when the parameter "transports" names ofi`, out)
	require.Regexp(t, `udapl +unavailable: it is used only when the parameter "transports" names it`, out)
	require.Contains(t, inGuest(t, "env", "MPIGO_TRANSPORTS=ofi,udapl", info, "info"),
		"  ofi verbs;ofi_rxm/rxe0 available\n  ofi verbs;ofi_rxm/rxe1 available\n  udapl rxe0 available\n  udapl rxe1 available\n")
}

func TestUDAPLLosesAFrozenPeer(t *testing.T) {
	command := launchOver("udapl", "-n", "2", "--mca", "peer_timeout", "5s", beside("all/probe"), "stop", "body", "receive")
	out, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	require.Error(t, err)
	require.Regexp(t, "mpirun-go: .*rank 1.* silent", string(out))
}

//go:build rigs && verbs

package rigs

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestRDMA runs these tests in the guest, with mpirun-go and its programs beside the
// binary and RIG_INSIDE set.

const (
	bothPorts     = "verbs rxe0:1 50%, verbs rxe1:1 50%"
	loopback      = "tcp lo 100%"
	guestPatience = 2 * time.Minute
)

// A guestProcess says how one process of a job differs from the default.
type guestProcess struct {
	params  map[string]string
	memlock int // in bytes, or 0 for no limit
}

func withParam(name, value string) guestProcess {
	return guestProcess{params: map[string]string{name: value}}
}

// underMemlock takes from a command the capability by which root ignores the limit.
func underMemlock(limit int, command ...string) []string {
	if limit == 0 {
		return command
	}
	return append([]string{"prlimit", fmt.Sprint("--memlock=", limit), "setpriv", "--bounding-set=-ipc_lock", "--inh-caps=-ipc_lock"}, command...)
}

// startInGuest starts a job on two virtual hosts, which share the guest's devices.
func startInGuest(t *testing.T, body string, zero, one guestProcess) (job [2]*process) {
	ctx, cancel := context.WithTimeout(t.Context(), guestPatience)
	t.Cleanup(cancel)
	dir := t.TempDir()
	for i, g := range []guestProcess{zero, one} {
		text, err := json.Marshal(plan{Dir: dir, Process: i, Host: nodes[i], Body: body, Params: g.params})
		require.NoError(t, err)
		command := underMemlock(g.memlock, os.Args[0])
		p := &process{Cmd: exec.CommandContext(ctx, command[0], command[1:]...)}
		p.Env, p.Stderr = append(os.Environ(), processVariable+"="+string(text)), &p.stderr
		stdout, err := p.StdoutPipe()
		require.NoError(t, err)
		p.stdout, job[i] = bufio.NewReader(stdout), p
		require.NoError(t, p.Start())
		t.Cleanup(func() { _ = p.Wait() }) // unless the test has
	}
	return job
}

// runInGuest runs a job that must succeed with that route, and returns what each
// process has written to standard error.
func runInGuest(t *testing.T, body, route string, zero, one guestProcess) (said [2]string) {
	t.Helper()
	job := startInGuest(t, body, zero, one)
	for _, p := range job {
		require.Equal(t, route, p.line(t))
	}
	for i, p := range job {
		p.succeeds(t)
		said[i] = p.stderr.String()
	}
	return said
}

// inGuest runs a command that must succeed, and returns its output.
func inGuest(t *testing.T, command ...string) string {
	t.Helper()
	out, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	require.NoError(t, err, "%v: %s", command, out)
	return string(out)
}

func beside(program string) string { return filepath.Join(filepath.Dir(os.Args[0]), program) }

// countPackets returns a function that tells how many each device has sent since.
func countPackets(t *testing.T) func() [2]int {
	read := func() (counts [2]int) {
		for i := range counts {
			_, rest, _ := strings.Cut(inGuest(t, "rdma", "statistic", "show", "link", fmt.Sprintf("rxe%d/1", i)), " sent_pkts ")
			_, err := fmt.Sscan(rest, &counts[i])
			require.NoError(t, err)
		}
		return counts
	}
	start := read()
	return func() [2]int {
		now := read()
		return [2]int{now[0] - start[0], now[1] - start[1]}
	}
}

func TestVerbsStripes20MiBOverBothRails(t *testing.T) {
	packets := countPackets(t)
	require.Zero(t, runInGuest(t, "20MiB", bothPorts, guestProcess{}, guestProcess{}))
	for _, n := range packets() {
		require.GreaterOrEqual(t, n, 10<<20/4096)
	}
}

func TestVerbsOutlastsTheCollector(t *testing.T) {
	require.Zero(t, runInGuest(t, "churn", bothPorts, guestProcess{}, guestProcess{}))
}

func TestVerbsCopiesUnderAMemlockLimit(t *testing.T) {
	limited := guestProcess{memlock: 8 << 20}
	const notice = `^mpi: verbs copies large messages .*limited to 8192 KiB: .*ulimit -l unlimited.*\n$`

	said := runInGuest(t, "64MiB", bothPorts, limited, limited)
	require.Regexp(t, notice, said[0])
	require.Regexp(t, notice+"|^$", said[1]) // the sender offers it little

	said = runInGuest(t, "mixed", bothPorts, guestProcess{}, limited)
	require.Empty(t, said[0])
	require.Regexp(t, notice, said[1])
}

func TestVerbsPairsPortsBySubnet(t *testing.T) {
	second := withParam("verbs_devices", "rxe1:1")
	runInGuest(t, "1MiB", "verbs rxe1:1 100%", guestProcess{}, second)
	packets := countPackets(t)
	runInGuest(t, "1MiB", loopback, withParam("verbs_devices", "rxe0"), second)
	require.Zero(t, packets())
}

func TestVerbsNamesAKilledPeerAndTheStatus(t *testing.T) {
	hasty := withParam("peer_timeout", "8s")
	job := startInGuest(t, "flood", hasty, hasty)
	for _, p := range job {
		require.Equal(t, bothPorts, p.line(t))
	}
	require.NoError(t, job[1].Process.Kill())
	require.Regexp(t, `lost .*node2.*: verbs rxe.:1: .*status 12, "transport retry counter exceeded"`, job[0].failure(t))
}

// The device of a stopped process goes on acknowledging.
func TestVerbsLosesAFrozenPeer(t *testing.T) {
	hasty := withParam("peer_timeout", "4s")
	job := startInGuest(t, "wait", hasty, hasty)
	for _, p := range job {
		require.Equal(t, bothPorts, p.line(t))
	}
	require.NoError(t, job[1].Process.Signal(syscall.SIGSTOP))
	require.Regexp(t, "lost .*node2.*the peer is silent", job[0].failure(t))
}

// The guest is the one place that has SCTP too.
func TestVerbsAndSCTPLoseAProcessThatStopsBeforeItsFirstMessage(t *testing.T) {
	for _, transport := range []string{"verbs", "sctp"} {
		out, err := exec.Command(beside("mpirun-go"), "--timeout", guestPatience.String(), "-n", "2", "--ranks-per-process", "1",
			"--mca", "transports", transport, "--mca", "peer_timeout", "5s", beside("probe"), "stop", "body", "receive").CombinedOutput()
		require.Error(t, err)
		require.Regexp(t, "mpirun-go: .*rank 1.* silent", string(out))
	}
}

func TestVerbsRunsNASCG(t *testing.T) {
	launch := []string{beside("mpirun-go"), "--timeout", guestPatience.String(), "--ranks-per-process", "1"}
	cg := []string{beside("all/cg"), "-class", "S"}
	packets := countPackets(t)
	out := inGuest(t, slices.Concat(launch, []string{"--mca", "transports", "verbs", "--mca", "sbgp", "ibnet", "--display-map", "-n", "2"}, cg)...)
	require.Regexp(t, `ibnet: 0-1 on .* over 2 rails`, out)
	require.Regexp(t, `Verification\s*=\s*SUCCESSFUL`, out)
	require.NotContains(t, packets(), 0)
}

func TestVerbsFormsASubgroupOnEachSubnet(t *testing.T) {
	on := func(device string) []string {
		return []string{"-n", "2", "-x", "MPIGO_VERBS_DEVICES=" + device, beside("samplesort"), "-keys", "20000"}
	}
	out := inGuest(t, slices.Concat([]string{
		beside("mpirun-go"), "--timeout", guestPatience.String(), "--ranks-per-process", "1", "--display-map",
		"--mca", "transports", "verbs,tcp", "--mca", "sbgp", "ibnet",
	}, on("rxe0"), []string{":"}, on("rxe1"))...)
	require.Regexp(t, `\n  p2p: 0,2 on .*\n    ibnet: 0-1 on .*\n    ibnet: 2-3 on .*\n`, out)
	require.Contains(t, out, "process 0 to 1: verbs rxe0:1\n  process 0 to 2-3: tcp lo\n")
	require.Contains(t, out, "process 3 to 0-1: tcp lo\n  process 3 to 2: verbs rxe1:1\n")
	require.Contains(t, out, "in order, with none lost or changed")
}

// A third device is active on rxe0's subnet, but all packets between the two are lost.
func TestVerbsGivesWayIfAPortPassesNothing(t *testing.T) {
	inGuest(t, "sh", "-ec", `ip link add dead type dummy; ip address add 192.0.2.2/24 dev dead; ip link set dead mtu 9000 up
		ip route delete table local 192.0.2.2; rdma link add rxe2 type rxe netdev dead`)
	t.Cleanup(func() { inGuest(t, "sh", "-ec", "rdma link delete rxe2; ip link delete dead") })
	on := func(devices string) guestProcess {
		return guestProcess{params: map[string]string{"verbs_devices": devices, "peer_timeout": "9s"}}
	}
	const notice = `^mpi: verbs passes nothing on 192.0.2.0/24: from rank 0 on node1 to rank 1 on node2: verbs rxe0:1: .*; the job takes .*\n$`
	for route, others := range map[string]string{loopback: "", "verbs rxe1:1 100%": ",rxe1"} {
		said := runInGuest(t, "1MiB", route, on("rxe0"+others), on("rxe2"+others))
		require.Regexp(t, notice, said[0])
		require.Empty(t, said[1])
	}
}

func TestVerbsSaysWhyItIsUnavailable(t *testing.T) {
	info := []string{beside("mpirun-go"), "info"}
	require.Contains(t, inGuest(t, info...), "  verbs rxe0:1 available\n  verbs rxe1:1 available\n")
	require.Regexp(t, "verbs +unavailable: rxe0:1, rxe1:1: cannot register .* limited to 64 KiB", inGuest(t, underMemlock(64<<10, info...)...))
	require.Contains(t, inGuest(t, "env", "MPIGO_VERBS_GID_INDEX=9", info[0], info[1]), "rxe0:1, rxe1:1: it has no GID 9")

	for i := range 2 {
		inGuest(t, "ip", "link", "set", fmt.Sprint("dummy", i), "down")
		t.Cleanup(func() { inGuest(t, "ip", "link", "set", fmt.Sprint("dummy", i), "up") })
	}
	require.Regexp(t, `verbs +unavailable: no port is usable: rxe0:1, rxe1:1: its state is "down", not active`, inGuest(t, info...))
	runInGuest(t, "1MiB", loopback, guestProcess{}, guestProcess{})

	for i := range 2 {
		device := fmt.Sprint("rxe", i)
		inGuest(t, "rdma", "link", "delete", device)
		t.Cleanup(func() { inGuest(t, "rdma", "link", "add", device, "type", "rxe", "netdev", fmt.Sprint("dummy", i)) })
	}
	const reason = "unavailable: this host has no RDMA device"
	require.Regexp(t, "verbs +"+reason, inGuest(t, info...))
	runInGuest(t, "1MiB", loopback, guestProcess{}, guestProcess{})
	demanding := withParam("transports", "verbs,tcp")
	for _, p := range startInGuest(t, "1MiB", demanding, demanding) {
		require.Contains(t, p.failure(t), "transport verbs was asked for but is "+reason)
	}
}

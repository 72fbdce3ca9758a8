//go:build rigs

package rigs

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	bothRails   = "tcp eth0 50%, tcp eth1 50%"
	peerTimeout = 2 * time.Second
)

var hurried = param("peer_timeout", peerTimeout.String())

// runMixed runs a job that must succeed, with that route in both processes.
func runMixed(t *testing.T, route string, adjust ...func(*plan)) {
	t.Helper()
	job := start(t, "mixed", adjust...)
	for _, p := range job {
		require.Equal(t, route, p.line(t))
	}
	for _, p := range job {
		p.succeeds(t)
	}
}

// shape limits a link to a speed. A veth reports the same speed whatever it can
// carry, so a file with the true one is mounted over the one in sysfs.
func shape(t *testing.T, device string, mbits int) {
	speed := filepath.Join(t.TempDir(), "speed")
	require.NoError(t, os.WriteFile(speed, fmt.Appendln(nil, mbits), 0o600))
	for _, node := range nodes {
		on(t, node, "tc qdisc add dev %s root tbf rate %dmbit burst 256kb limit 8mb", device, mbits)
		on(t, node, "mount --bind %s /sys/class/net/%s/speed", speed, device)
		t.Cleanup(func() {
			on(t, node, "umount /sys/class/net/%s/speed", device)
			on(t, node, "tc qdisc del dev %s root", device)
		})
	}
}

func TestRailsShareBytesByWeightAndKeepOrder(t *testing.T) {
	shape(t, "eth0", 100)
	shape(t, "eth1", 300)
	slow, fast := sentBytes(t, "node1", "eth0"), sentBytes(t, "node1", "eth1")
	runMixed(t, "tcp eth0 25%, tcp eth1 75%")
	slow, fast = sentBytes(t, "node1", "eth0")-slow, sentBytes(t, "node1", "eth1")-fast

	var payload float64
	for _, size := range mixedSizes {
		payload += float64(size)
	}
	// The counters include the packets' headers.
	require.InEpsilon(t, payload/4, slow, 0.08)
	require.InEpsilon(t, payload*3/4, fast, 0.08)
}

// To dial the decoy, or a loopback address, is to dial the node itself.
func TestDecoyIsNeverDialled(t *testing.T) {
	looped := func() float64 { return sentBytes(t, "node1", "lo") + sentBytes(t, "node2", "lo") }
	require.Contains(t, on(t, "node1", "ip -brief address show docker0"), " UP ")
	before := looped()
	runMixed(t, bothRails)
	require.Equal(t, before, looped())
}

func TestOneHostNameWithoutOneNetworkNamespaceGetsTCP(t *testing.T) {
	runMixed(t, bothRails, func(p *plan) { p.Host = "twin" })
}

func TestOneNodeUsesLoopback(t *testing.T) {
	runMixed(t, "tcp lo 100%", func(p *plan) { p.Node = "node1" })
}

func TestIPv6(t *testing.T) {
	for i, node := range nodes {
		on(t, node, "ip address add 2001:db8::%d/64 dev eth1 nodad", i+1)
		t.Cleanup(func() { on(t, node, "ip address del 2001:db8::%d/64 dev eth1", i+1) })
	}
	runMixed(t, "tcp eth1 100%", param("tcp_if_include", "2001:db8::/64"))
}

func TestRoutedWithoutACommonSubnet(t *testing.T) {
	job := start(t, "mixed", func(p *plan) { p.Params["tcp_if_include"] = fmt.Sprint("eth", p.Process) })
	for i, p := range job {
		require.Equal(t, fmt.Sprintf("tcp eth%d 100%%", i), p.line(t))
		p.succeeds(t)
	}
}

func TestRailThatNeverConnectsTakesAnotherAddress(t *testing.T) {
	unplug(t, 1)
	runMixed(t, bothRails, hurried)
}

// The default timeout is longer than the test's patience.
func TestSilentHostBecomesAnError(t *testing.T) {
	job := start(t, "wait", hurried, param("tcp_if_include", "eth0"))
	for _, p := range job {
		p.line(t)
	}
	unplug(t, 0)
	for i, p := range job {
		require.Regexp(t, nodes[1-i]+".*silent, with a timeout of 2s", p.failure(t))
	}
}

func TestKilledReceiverFailsTheSender(t *testing.T) {
	job := start(t, "flood")
	for _, p := range job {
		p.line(t)
	}
	require.NoError(t, job[1].Process.Kill())
	require.Regexp(t, "lost .*node2", job[0].failure(t))
}

func TestJobOutlivesComputingAndBeingStopped(t *testing.T) {
	job := start(t, "compute", hurried)
	for _, p := range job {
		p.line(t)
	}
	for _, signal := range []os.Signal{syscall.SIGSTOP, syscall.SIGCONT} {
		for _, p := range job {
			require.NoError(t, p.Process.Signal(signal))
		}
		time.Sleep(peerTimeout * 5 / 4)
	}
	for _, p := range job {
		require.NoError(t, p.stdin.Close())
	}
	for _, p := range job {
		p.succeeds(t)
	}
}

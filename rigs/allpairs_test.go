//go:build rigs

package rigs

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestAllPairs has mpibench find what has been slowed in a cluster. All links are
// shaped, so that their rates decide the times, and not the cores that the hosts share.
func TestAllPairs(t *testing.T) {
	if !inOwnCluster(t, "-n 4 --mbits 10", 1, "../benchmarks/mpibench") {
		return
	}
	t.Setenv("GOMAXPROCS", "1")
	verdicts := func() (all []string) {
		out := prints(t, `mpirun-go -H node1,node2,node3,node4 "$1" all_pairs -sizes 64K -i 3 -x 1`, built("mpibench"))
		t.Log(out)
		require.Contains(t, out, "# hosts: node1:1 node2:1 node3:1 node4:1\n# processes: 4\n# transports: tcp/eth0\n")
		for _, match := range regexp.MustCompile(`# At 65536 bytes, ([^:\n]*)`).FindAllStringSubmatch(out, -1) {
			all = append(all, match[1])
		}
		return all
	}

	// The switch sends what node2 has for node4 through a class of its own.
	for _, command := range []string{
		"qdisc replace dev node4-eth0 root handle 1: htb default 1",
		"class add dev node4-eth0 parent 1: classid 1:1 htb rate 10mbit",
		"class add dev node4-eth0 parent 1: classid 1:2 htb rate 3mbit",
		"filter add dev node4-eth0 parent 1: protocol ip u32 match ip src 198.18.1.2 flowid 1:2",
	} {
		on(t, "switch", "tc %s", command)
	}
	require.Equal(t, []string{"the link from node2 to node4 is slow"}, verdicts())

	on(t, "switch", "tc filter delete dev node4-eth0 parent 1:")
	on(t, "node3", "tc qdisc change dev eth0 root tbf rate 3mbit burst 3028 limit 8mb")
	require.Equal(t, []string{"host node3 is slow to send"}, verdicts())
}

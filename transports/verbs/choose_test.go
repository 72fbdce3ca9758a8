//go:build verbs && linux && cgo

package verbs

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

func gid(index int, address string, v2 bool) ibv.GID {
	return ibv.GID{Index: index, Address: netip.MustParseAddr(address).As16(), RoCEv2: v2}
}

func active(number uint8, ethernet bool, gids ...ibv.GID) ibv.Port {
	return ibv.Port{Number: number, Active: true, Ethernet: ethernet, ReadsIn: 16, ReadsOut: 16, GIDs: gids}
}

// describedHost has those devices. One without ports cannot be opened.
func describedHost(devices map[string][]ibv.Port) host {
	return host{
		devices: func() ([]string, error) { return slices.Collect(maps.Keys(devices)), nil },
		ports: func(device string) ([]ibv.Port, error) {
			if devices[device] == nil {
				return nil, errors.New("permission denied")
			}
			return devices[device], nil
		},
		networks: func(int) []netip.Prefix {
			return []netip.Prefix{
				netip.MustParsePrefix("fe80::1/64"), netip.MustParsePrefix("2001:db8::1/48"), netip.MustParsePrefix("192.0.2.1/25"),
			}
		},
	}
}

func TestChoiceOfPortsAndGIDs(t *testing.T) {
	type devices = map[string][]ibv.Port
	infiniBand := func(number uint8) ibv.Port {
		return active(number, false, gid(0, "fe80::a", false), gid(1, "fe80::b", false))
	}
	roce := active(1, true,
		gid(0, "fe80::1", false), gid(1, "fe80::1", true), gid(2, "2001:db8::1", false), gid(3, "2001:db8::1", true),
		gid(4, "192.0.2.1", false), gid(5, "192.0.2.1", true), gid(6, "198.51.100.1", true))
	down := ibv.Port{Number: 2, State: "down"}
	index := func(i uint8) Transport { return Transport{GIDIndex: &i} }
	for _, c := range []struct {
		transport Transport
		devices   devices
		want      string
	}{
		{Transport{}, nil, "this host has no RDMA device"},
		{Transport{}, devices{"a": nil, "b": {down}}, `no port is usable: a: permission denied; b:2: its state is "down", not active`},
		{Transport{}, devices{"a": {{Number: 1, Active: true}}}, "no port is usable: a:1: the device has no RDMA read"},
		{Transport{}, devices{"c": {roce}, "b": nil, "a": {infiniBand(1), down}}, "[a:1 0 fe80::a/64 c:1 5 192.0.2.1/25]"},
		{Transport{}, devices{"a": {active(1, true, roce.GIDs[:5]...)}}, "[a:1 3 2001:db8::1/48]"},
		{
			Transport{}, devices{"a": {active(1, true, roce.GIDs[:3]...)}},
			"no port is usable: a:1: it has no RoCE v2 GID with an IP address beyond link-local",
		},
		{index(1), devices{"a": {infiniBand(1)}, "b": {roce}}, "[a:1 1 fe80::b/64 b:1 1 fe80::1/64]"},
		{index(4), devices{"a": {roce}}, "no port is usable: a:1: GID 4: it is not RoCE v2"},
		{index(6), devices{"a": {roce}}, "no port is usable: a:1: GID 6: its interface does not have the address 198.51.100.1"},
		{index(7), devices{"a": {roce}}, "no port is usable: a:1: it has no GID 7"},
		{
			Transport{Devices: []string{"a:2", "b", "elsewhere"}}, devices{"a": {infiniBand(1), infiniBand(2)}, "b": {roce}, "bb": {roce}},
			"[a:2 0 fe80::a/64 b:1 5 192.0.2.1/25]",
		},
		{
			Transport{Devices: []string{"a:2"}}, devices{"a": {roce}, "b": nil},
			`no port is usable: a:1, b: left out by the parameter "verbs_devices"`,
		},
	} {
		ports, err := c.transport.choose(describedHost(c.devices))
		if err != nil {
			require.EqualError(t, err, c.want)
			continue
		}
		var got []any
		for _, p := range ports {
			got = append(got, p, p.gidIndex, p.gid)
		}
		require.Equal(t, c.want, fmt.Sprint(got))
	}
}

func TestRate(t *testing.T) {
	for codes, mbits := range map[[2]uint8]int{{1, 1}: 2500, {2, 16}: 56_000, {2, 32}: 100_000, {16, 64}: 100_000, {2, 128}: 400_000, {2, 0}: 0} {
		require.Equal(t, mbits, port{Port: ibv.Port{Width: codes[0], Speed: codes[1]}}.rate(), codes)
	}
}

func TestAckTimeout(t *testing.T) {
	for timeout, code := range map[time.Duration]uint8{time.Microsecond: 14, time.Second: 14, 10 * time.Second: 17, 30 * time.Second: 18, time.Hour: 18} {
		require.Equal(t, code, ackTimeout(timeout), timeout)
	}
}

// Soft-RoCE has no LIDs, so InfiniBand's addressing is checked only here.
func TestCardsSettleTheConnection(t *testing.T) {
	m := newModule(testConfig(0, 2, nil), port{Port: ibv.Port{Number: 2, MTU: 4096, ReadsOut: 128}, gidIndex: 3})
	m.cards = []card{{ReadsIn: 16}}
	peer := card{LID: 7, GID: [16]byte{0xfe, 0x80, 15: 1}, MTU: 2048, ReadsIn: 4}
	require.Equal(t, ibv.Connection{
		Path: ibv.Path{Port: 2, LID: 7, GIDIndex: 3, GID: peer.GID}, MTU: 2048, ReadsOut: 4, ReadsIn: 16, AckTimeout: 18,
	}, m.connectionTo(&peer))
	require.Equal(t, uint64(0xfe80<<48), peer.subnetID())
	peer.NeedsGRH = true
	require.True(t, m.pathTo(&peer).Global)
}

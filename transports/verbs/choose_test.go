package verbs

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/transports/verbs/internal/device"
	"github.com/mpigo/mpigo/transports/verbs/internal/fake"
)

type devices = map[string][]device.Port

func describedHost(ports devices) device.Host {
	h := &fake.Host{Fabric: new(fake.Fabric), Models: make(map[string]device.Attributes), Addresses: []netip.Prefix{
		netip.MustParsePrefix("fe80::1/64"), netip.MustParsePrefix("2001:db8::1/48"), netip.MustParsePrefix("192.0.2.1/25"),
	}}
	for name := range ports {
		h.Models[name] = withPorts(ports[name]...)
	}
	return h
}

func TestChoiceOfPortsAndGIDs(t *testing.T) {
	infiniBand := func(number uint8) device.Port {
		return active(number, false, gid(0, "fe80::a", false), gid(1, "fe80::b", false))
	}
	roce := active(1, true,
		gid(0, "fe80::1", false), gid(1, "fe80::1", true), gid(2, "2001:db8::1", false), gid(3, "2001:db8::1", true),
		gid(4, "192.0.2.1", false), gid(5, "192.0.2.1", true), gid(6, "198.51.100.1", true))
	down := device.Port{Number: 2, State: "down"}
	index := func(i uint8) Transport { return Transport{GIDIndex: &i} }
	for _, c := range []struct {
		transport Transport
		devices   devices
		want      string
	}{
		{Transport{}, nil, "this host has no RDMA device"},
		{Transport{}, devices{"a": nil, "b": {down}}, `no port is usable: a: permission denied; b:2: its state is "down", not active`},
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
		require.Equal(t, mbits, choice{Port: device.Port{Width: codes[0], Speed: codes[1]}}.rate(), codes)
	}
}

func TestADeviceNeedsRDMAReads(t *testing.T) {
	_, err := Transport{}.choose(&spy{Host: describedHost(devices{"a": {active(1, false)}}), adjust: func(a *device.Attributes) { a.ReadsIn = 0 }})
	require.EqualError(t, err, "no port is usable: a:1: the device has no RDMA read")
}

func TestChoiceOfPartition(t *testing.T) {
	for _, c := range []struct {
		wanted uint16
		keys   []uint16
		want   string
	}{
		{0, []uint16{0xffff, 0x8001}, "0"},
		{0, []uint16{0x7fff, 0, 0x8000, 0x8002, 0x8001}, "3"},
		{0, []uint16{0, 0x0002, 0x7fff}, "1"},
		{0, []uint16{0, 0x8000}, "no port is usable: a:1: it has no partition key"},
		{1, []uint16{0xffff, 0x0001, 0x8001}, "2"},
		{1, []uint16{0xffff, 0x0001}, "1"},
		{1, []uint16{0xffff}, "no port is usable: a:1: it is not in partition 0x0001"},
	} {
		p := active(1, false, gid(0, "fe80::a", false))
		p.PKeys = c.keys
		if ports, err := (Transport{Partition: c.wanted}).choose(describedHost(devices{"a": {p}})); err != nil {
			require.EqualError(t, err, c.want)
		} else {
			require.Equal(t, c.want, fmt.Sprint(ports[0].pkeyIndex), c.keys)
		}
	}
}

func TestAckTimeout(t *testing.T) {
	for timeout, code := range map[time.Duration]uint8{time.Microsecond: 14, time.Second: 14, 10 * time.Second: 17, 30 * time.Second: 18, time.Hour: 18} {
		require.Equal(t, code, Transport{}.ackTimeout(timeout), timeout)
	}
	for timeout, code := range map[time.Duration]uint8{1: 1, 4096 << 14: 14, 4096<<14 + 1: 15, time.Second: 18, 2 * time.Hour: 31} {
		require.Equal(t, code, Transport{RetransmitTimeout: timeout}.ackTimeout(time.Minute), timeout)
	}
}

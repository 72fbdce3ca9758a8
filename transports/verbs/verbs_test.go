package verbs

import (
	"net/netip"
	"path"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/transporttest"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
	"github.com/mpigo/mpigo/transports/verbs/internal/fake"
)

// onRig is the transport on the device rxe0 of a rig.
type onRig struct {
	Transport
	rig    rig
	adjust func(*device.Attributes)
}

func (o onRig) Open(config transports.Config) ([]transports.Module, error) {
	o.Devices = []string{"rxe0"}
	return o.openOn(&spy{Host: o.rig(config.Process), adjust: o.adjust}, config)
}

func TestConformance(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		timeout := time.Second // a real device is in an emulated machine
		if path.Base(t.Name()) == "fake" {
			timeout = pace.Brief(timeout)
		}
		t.Run("shared", func(t *testing.T) { transporttest.RunWithTimeout(t, onRig{rig: r}, timeout) })
		t.Run("unshared", func(t *testing.T) { transporttest.RunWithTimeout(t, onRig{rig: r, adjust: noSharedQueue}, timeout) })
	})
}

// infiniBand gives each process a port with those partition keys.
func infiniBand(t *testing.T, keys ...[]uint16) rig {
	return newFabric(t, func(process int, _ *fake.Host, a *device.Attributes) {
		a.Ports[0] = active(1, false, device.GID{Address: [16]byte{0xfe, 0x80, 15: byte(process)}})
		a.Ports[0].LID, a.Ports[0].PKeys, a.Ports[0].NeedsGRH = uint16(7+process), keys[process], process == 1
	}).rig
}

// A cloud's virtual function has limited membership of the default partition, and its own key further on.
func TestPortsMeetInTheirFirstFullPartition(t *testing.T) {
	a, b := startPair(t, infiniBand(t, []uint16{0x7fff, 0x8005, 0x8006}, []uint16{0x7fff, 0, 0, 0x8005}))
	require.EqualValues(t, 1, a.queues.PKeyIndex)
	require.EqualValues(t, 3, b.queues.PKeyIndex)
	require.Equal(t, device.Path{LID: 8, Global: true, GID: [16]byte{0xfe, 0x80, 15: 1}}, a.connection.Path)
	require.Equal(t, uint64(0xfe80<<48), a.Port().Subnet)

	job, peers := openJob(t, infiniBand(t, []uint16{0x8005}, []uint16{0x8006}), 2)
	reach, err := job[0].AddProcs(t.Context(), peers)
	require.NoError(t, err)
	require.EqualError(t, reach.Declined[1], "the peer has no port on fe80::/64 in partition 0x0005")
}

func TestParametersReachTheQueuePair(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b := startPair(t, r, func(p *process) {
			if p.config.Process == 1 {
				p.transport.ServiceLevel, p.transport.TrafficClass, p.transport.RetransmitTimeout = 3, new(uint8(0)), 4*time.Second
			}
		})
		for p, want := range map[*process][3]uint8{a: {0, 106, 18}, b: {3, 0, 20}} {
			c := p.connection
			require.Equal(t, want, [3]uint8{c.Path.ServiceLevel, c.Path.TrafficClass, c.AckTimeout})
		}
	})
}

func TestTheSmallerLimitsOfAPairHold(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		const most = 3*4096 + 1
		a, b := startPair(t, r, func(p *process) {
			if p.config.Process == 0 {
				p.adjust = func(a *device.Attributes) { a.Ports[0].MTU, a.Ports[0].MaxMessage, a.ReadsIn = 1024, most, 2 }
			}
		})
		for from, to := range map[*process]*process{a: b, b: a} {
			exchangeStream(t, from, to, noise(mib))
			target := make([]byte, mib+8)
			roundTrip(t, from.to[to.config.Process], target, expose(t, to, target), mib)
			require.Equal(t, most, from.longest)
			require.EqualValues(t, 1024, from.connection.MTU)
		}
		require.EqualValues(t, 2, b.connection.ReadsOut)
	})
}

func TestANeighbourLookUpThatTimesOutIsRepeated(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b := startPair(t, r, func(p *process) { p.timeouts.address, p.timeouts.connect = 3, 3 })
		require.Zero(t, a.timeouts)
		require.Zero(t, b.timeouts)
	})
}

func TestANeighbourThatIsNeverFoundIsNamed(t *testing.T) {
	job := startJob(t, newFabric(t, nil).rig, 2, func(p *process) { p.config.Timeout, p.timeouts.address = 200*time.Millisecond, 1000 })
	require.NoError(t, job[0].to[1].Send(transports.Header{}, nil))
	require.ErrorContains(t, next(t, job[0].lost),
		"the peer does not answer on 192.0.2.0/24, and the timeout is 200ms: its neighbour entry is not resolved: ibv_create_ah: ")
}

func TestProbesConnectARingAndNoMore(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		job, peers := openJob(t, r, 5)
		require.Equal(t, make([]error, 5), probeAll(t, job, peers))
		for _, p := range job {
			p.locked(func() { require.Equal(t, 2, p.queuePairs) })
		}
	})
}

func TestProbesFindAFabricThatPassesNothing(t *testing.T) {
	host := func(gid [16]byte) int { return int(netip.AddrFrom16(gid).As4()[3]) - 1 }
	for name, c := range map[string]struct {
		drops  func(from, to [16]byte, size int) bool
		failed []int
	}{
		"one port":      {func(from, to [16]byte, _ int) bool { return host(from) == 2 || host(to) == 2 }, []int{1, 2}},
		"one way":       {func(_, to [16]byte, _ int) bool { return host(to) == 2 }, []int{1, 2}},
		"two switches":  {func(from, to [16]byte, _ int) bool { return host(from)/2 != host(to)/2 }, []int{1, 3}},
		"a smaller MTU": {func(_, _ [16]byte, size int) bool { return size > 1024 }, []int{0, 1, 2, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFabric(t, nil)
				f.Drops = c.drops
				job, peers := openJob(t, f.rig, 4, func(p *process) { p.config.Timeout = 6 * time.Second })
				var failed []int
				for i, err := range probeAll(t, job, peers) {
					if err != nil {
						failed = append(failed, i)
						require.ErrorContains(t, err, "verbs rxe0:1: ")
					}
					require.Empty(t, job[i].lost, "the runtime has not used the endpoint")
				}
				require.Equal(t, c.failed, failed)
			})
		})
	}
}

// flood has every other process send frames to the first, which is held up until check takes them.
func flood(t *testing.T, job []*process) (check func()) {
	const frames = 128
	for i := range uint64(frames) {
		for _, p := range job[1:] {
			require.NoError(t, p.to[0].Send(transports.Header{uint64(p.config.Process), i}, make([]byte, i)))
		}
	}
	return func() {
		got := make([]uint64, len(job))
		for range frames * len(job[1:]) {
			h := next(t, job[0].frames)
			require.Equal(t, got[h[0]], h[1])
			got[h[0]]++
		}
	}
}

func TestReceivesGrowWithTheActiveSenders(t *testing.T) {
	for name, adjust := range map[string]func(*device.Attributes){"shared": nil, "unshared": noSharedQueue} {
		t.Run(name, func(t *testing.T) {
			const senders, slab, each = 24, 516 * kib, 35 * 8256
			f := newFabric(t, nil)
			job := startJob(t, f.rig, 2*senders, withDevice(adjust))
			idle := f.hosts[0].Locked()
			require.Less(t, idle, 2*slab+32*kib)
			for range 2 { // the second time all windows are wide
				flood(t, job[:1+senders])()
			}
			require.Zero(t, f.hosts[0].NotReady())
			require.InDelta(t, idle+senders*each, f.hosts[0].Locked(), slab)
		})
	}
}

func TestSendersOutlastASharedQueueThatCannotGrow(t *testing.T) {
	for name, adjust := range map[string]func(int, *fake.Host, *device.Attributes){
		"it is short":         func(_ int, _ *fake.Host, a *device.Attributes) { a.SharedReceives = 32 },
		"memory is not there": func(_ int, h *fake.Host, _ *device.Attributes) { h.MaxLocked = 1100 * kib },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFabric(t, adjust)
			job := startJob(t, f.rig, 16)
			for _, p := range job[1:] {
				exchangeFrame(t, p, job[0])
			}
			check := flood(t, job)
			require.Positive(t, f.hosts[0].NotReady())
			check()
		})
	}
}

// The completion queue has room for only so many sends that would complete if their links broke.
func TestFewSendsToManyPeersNeverStall(t *testing.T) {
	job := startJob(t, newFabric(t, nil).rig, 2+maxUnsignalled/(signalEvery-1))
	for range 2 {
		for _, p := range job[1:] {
			for range signalEvery - 1 {
				exchangeFrame(t, job[0], p)
			}
		}
	}
	require.LessOrEqual(t, job[0].Provided().(*port).unsignalled.Load(), int32(maxUnsignalled))
}

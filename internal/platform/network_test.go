package platform

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runUntil pops the flows that end by the deadline, each at its time.
func runUntil(n *Network[int], deadline time.Duration, ended func(id int, at time.Duration)) {
	for at, ok := n.Next(); ok && at <= deadline; at, ok = n.Next() {
		for id, ok := n.Pop(at); ok; id, ok = n.Pop(at) {
			ended(id, at)
		}
	}
}

func ignore(int, time.Duration) {}

// ends runs the network until it is idle, and returns when each flow has ended.
func ends(n *Network[int]) map[int]time.Duration {
	times := map[int]time.Duration{}
	runUntil(n, math.MaxInt64, func(id int, at time.Duration) { times[id] = at })
	return times
}

func TestWorkedExamples(t *testing.T) {
	const ms = time.Millisecond
	type transfer struct {
		start                   time.Duration
		source, dest, megabytes int
		end                     time.Duration
	}
	for name, c := range map[string]struct {
		Platform
		transfers []transfer
	}{
		"the directions are independent": {Platform{Bandwidth: 1e9}, []transfer{{0, 0, 1, 5, 5 * ms}, {0, 1, 0, 5, 5 * ms}}},
		"a late flow slows an early one": {Platform{Bandwidth: 1e9}, []transfer{{0, 0, 2, 5, 6 * ms}, {2 * ms, 1, 2, 1, 4 * ms}}},
		"what one flow cannot use goes to another": {Platform{Bandwidth: 1e9}, []transfer{
			{0, 0, 3, 2, 6 * ms}, {0, 1, 3, 2, 6 * ms}, {0, 2, 3, 2, 6 * ms}, {0, 0, 4, 2, 3 * ms},
		}},
		"memory is one resource for each host": {Platform{RanksPerHost: 2, Bandwidth: 1, MemoryBandwidth: 1e9}, []transfer{
			{0, 0, 1, 1, 2 * ms}, {0, 1, 0, 1, 2 * ms}, {0, 2, 3, 1, ms},
		}},
		"only flows between switches use uplinks": {Platform{Bandwidth: 1e9, HostsPerSwitch: 3, UplinkBandwidth: 0.5e9}, []transfer{
			{0, 0, 3, 1, 4 * ms}, {0, 1, 4, 1, 4 * ms}, {0, 2, 1, 1, ms}, {0, 5, 0, 1, 2 * ms},
		}},
	} {
		n := NewNetwork[int](c.Platform, 6)
		for id, f := range c.transfers {
			require.True(t, n.Start(f.start, f.source, f.dest, f.megabytes*1e6, id))
		}
		times := ends(n)
		for id, f := range c.transfers {
			assert.Equal(t, f.end, times[id], "%s: flow %d", name, id)
		}
	}
}

// randomRun starts and ends random flows on a random platform. It checks each
// step against the reference, and reports each end.
func randomRun(t *testing.T, seed uint64, ended func(id int, at time.Duration)) {
	random := rand.New(rand.NewPCG(seed, 0))
	bandwidth := func() float64 { return []float64{0, 1e9, 1e9, 2e9, 3e9, 0.7e9, 1 << 30, 12345678}[random.IntN(8)] }
	p := Platform{RanksPerHost: random.IntN(3), Bandwidth: bandwidth(), MemoryBandwidth: bandwidth(), HostsPerSwitch: random.IntN(5)}
	if p.HostsPerSwitch > 0 {
		p.UplinkBandwidth = bandwidth()
	}
	ranks := 2 + random.IntN(1<<random.IntN(7))
	n, want := NewNetwork[int](p, ranks), reference{Platform: p}
	for id := 0; id < 150 || len(want.flows) > 0; {
		if id < 150 && random.IntN(3) == 0 {
			for range 1 + random.IntN(1<<random.IntN(7)) {
				source, dest := random.IntN(ranks), random.IntN(1+random.IntN(ranks))
				bytes := []int{0, 8, 1e6, 1e6, random.IntN(3e6)}[random.IntN(5)]
				require.Equal(t, want.start(source, dest, bytes, id), n.Start(want.now, source, dest, bytes, id))
				id++
			}
		}
		want.fill()
		at, ok := n.Next()
		require.Equal(t, len(want.flows) > 0, ok)
		if !ok {
			continue
		}
		const rounding = 0.51
		soonest := math.Inf(1)
		for _, f := range want.flows {
			soonest = min(soonest, f.nanosecondsLeft())
		}
		require.InDelta(t, soonest, float64(at-want.now), rounding, "seed %d", seed)
		if random.IntN(4) == 0 {
			at = want.now + (at-want.now)/2
		}
		want.advance(at)
		for id, ok := n.Pop(at); ok; id, ok = n.Pop(at) {
			i := slices.IndexFunc(want.flows, func(f *referenceFlow) bool { return f.id == id })
			require.Less(t, want.flows[i].nanosecondsLeft(), rounding, "seed %d", seed)
			want.flows = slices.Delete(want.flows, i, i+1)
			ended(id, at)
		}
		for _, f := range want.flows {
			if f.nanosecondsLeft() < 1-rounding {
				require.Fail(t, "a flow that has ended was not popped", "seed %d, flow %d", seed, f.id)
			}
		}
	}
}

func TestAgreesWithWaterFilling(t *testing.T) {
	for seed := range uint64(100) {
		randomRun(t, seed, ignore)
	}
}

func TestTimesAndOrderAreTheSameOnEveryMachine(t *testing.T) {
	digest := fnv.New64a()
	for seed := range uint64(10) {
		randomRun(t, seed, func(id int, at time.Duration) { _, _ = fmt.Fprintln(digest, id, int64(at)) })
	}
	assert.Equal(t, uint64(0x2983fc8ac633f65c), digest.Sum64())
}

// Each switch's hosts send what those of the first do, and the flows start in a random order.
func TestSymmetricFlowsEndTogether(t *testing.T) {
	const switches, hosts, kinds = 5, 3, 12
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		// At this bandwidth many flows end on half a nanosecond, where the least error shows.
		n := NewNetwork[int](Platform{Bandwidth: 2e9, HostsPerSwitch: hosts, UplinkBandwidth: 4e9}, switches*hosts)
		var source, dest, bytes [kinds]int
		for k := range kinds {
			source[k], dest[k], bytes[k] = random.IntN(hosts), hosts+random.IntN(2*hosts), 1+random.IntN(20)
		}
		for _, id := range random.Perm(switches * kinds) {
			k, shift := id%kinds, id/kinds*hosts
			n.Start(0, source[k]+shift, (dest[k]+shift)%(switches*hosts), bytes[k], id)
		}
		times := ends(n)
		require.Len(t, times, switches*kinds)
		for id, at := range times {
			require.Equal(t, times[id%kinds], at, "seed %d", seed)
		}
	}
}

func TestTimeNeitherOverflowsNorGoesBack(t *testing.T) {
	extremes := Platform{Bandwidth: MinBandwidth, RanksPerHost: 2, MemoryBandwidth: MaxBandwidth}
	n := NewNetwork[int](extremes, 4)
	n.Start(0, 0, 1, 1e6, 0)
	n.Start(0, 2, 0, 3, 1)
	for id := 2; id < 10_000; id++ {
		n.Start(0, 0, 2, math.MaxInt, id)
	}
	times := ends(n)
	assert.Equal(t, []time.Duration{1, 3 * time.Second, Horizon, Horizon}, []time.Duration{times[0], times[1], times[2], times[9999]})

	n.Start(math.MaxInt64-1, 0, 2, math.MaxInt, 0)
	n.Start(0, 0, 2, 1, 1)
	assert.Equal(t, map[int]time.Duration{0: math.MaxInt64 - 1, 1: math.MaxInt64 - 1}, ends(n))
}

// A pattern has one flow for each of size hosts. The flows start a nanosecond
// apart and overlap, so each start and each end changes some rates.
type pattern struct {
	name string
	Platform
	route func(i, size int) (source, dest int)
}

var (
	flat     = Platform{Bandwidth: 1e9}
	switched = Platform{Bandwidth: 1e9, HostsPerSwitch: 32, UplinkBandwidth: 4e9}
	narrow   = Platform{Bandwidth: 1e9, HostsPerSwitch: 32, UplinkBandwidth: 1e9}

	patterns = []pattern{
		{"incast", flat, func(i, size int) (int, int) { return i, size }},
		{"incast through uplinks", narrow, func(i, size int) (int, int) { return i, size }},
		{"scatter through uplinks", switched, func(i, size int) (int, int) { return size, i }},
		{"one path", narrow, func(_, size int) (int, int) { return 0, size }},
		{"memory", Platform{RanksPerHost: math.MaxInt, MemoryBandwidth: 1e9}, func(i, size int) (int, int) { return i, size }},
		{"butterfly", switched, func(i, _ int) (int, int) { return i, i ^ 64 }},
		{"shift", switched, func(i, size int) (int, int) { return i, (i + 45) % size }},
	}
)

func (p *pattern) run(size int) (steps int) {
	n := NewNetwork[int](p.Platform, size+1)
	for now, i := range rand.New(rand.NewPCG(1, 2)).Perm(size) {
		source, dest := p.route(i, size)
		n.Start(time.Duration(now), source, dest, 1e6, i)
	}
	runUntil(n, Horizon, ignore)
	return n.steps
}

func TestWorkGrowsWithTheNumberOfFlows(t *testing.T) {
	for _, p := range patterns {
		small, large := p.run(2048), p.run(16384)
		assert.Less(t, large, 12*small, p.name)
	}
}

func TestALinkHasOneShareForEachBottleneck(t *testing.T) {
	const hosts = 3 * maxScanned
	n := NewNetwork[int](flat, hosts)
	for range 2 {
		for i := range 2 * hosts * hosts {
			n.Start(n.now, i%hosts, i/hosts%hosts, 1000, i)
		}
		n.Next()
		require.Len(t, n.hostIn[0].shares, hosts-1)
		runUntil(n, Horizon, ignore)
		require.Empty(t, n.hostIn[0].index)
	}
}

// exchange runs a step of recursive doubling with 8 bytes.
func exchange(n *Network[int], hosts, step int) {
	now := n.now
	for host := range hosts {
		n.Start(now, host, host^(1<<step), 8, host)
	}
	runUntil(n, Horizon, ignore)
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	n := NewNetwork[int](switched, 256)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		for step := range 8 {
			exchange(n, 256, step)
		}
	}))
}

func BenchmarkExchange(b *testing.B) {
	const hosts = 4096
	for _, p := range []Platform{flat, switched} {
		b.Run(p.String(), func(b *testing.B) {
			n := NewNetwork[int](p, hosts)
			for i := 0; b.Loop(); i++ {
				exchange(n, hosts, i%12)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*hosts), "ns/flow")
		})
	}
}

func BenchmarkStaggered(b *testing.B) {
	const hosts = 65536
	for _, p := range patterns {
		b.Run(p.name, func(b *testing.B) {
			for b.Loop() {
				p.run(hosts)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*hosts), "ns/flow")
		})
	}
}

package verbs

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
	"github.com/mpigo/mpigo/transports/verbs/internal/fake"
)

const (
	patience = 30 * time.Second
	kib, mib = 1 << 10, 1 << 20
)

// A rig returns the host of each process of one job. All have a device rxe0.
type rig func(process int) device.Host

// rigs has the fake fabric, and under the build tag also the guest's Soft-RoCE.
var rigs = map[string]func(*testing.T) rig{"fake": func(t *testing.T) rig { return newFabric(t, nil).rig }}

func eachRig(t *testing.T, test func(*testing.T, rig)) {
	for name, newRig := range rigs {
		t.Run(name, func(t *testing.T) { test(t, newRig(t)) })
	}
}

// A fakeFabric has a host with one RoCE port for each process.
type fakeFabric struct {
	fake.Fabric
	adjust func(process int, h *fake.Host, a *device.Attributes)
	hosts  map[int]*fake.Host
}

func newFabric(t *testing.T, adjust func(int, *fake.Host, *device.Attributes)) *fakeFabric {
	f := &fakeFabric{adjust: adjust, hosts: make(map[int]*fake.Host)}
	t.Cleanup(func() { require.NoError(t, f.Violations()) })
	return f
}

func (f *fakeFabric) rig(process int) device.Host {
	address := netip.AddrFrom4([4]byte{192, 0, 2, byte(process + 1)})
	h := &fake.Host{Fabric: &f.Fabric, Addresses: []netip.Prefix{netip.PrefixFrom(address, 24)}}
	a := withPorts(active(1, true, gid(0, address.String(), true)))
	if f.adjust != nil {
		f.adjust(process, h, &a)
	}
	h.Models, f.hosts[process] = map[string]device.Attributes{"rxe0": a}, h
	return h
}

func gid(index int, address string, v2 bool) device.GID {
	return device.GID{Index: index, Address: netip.MustParseAddr(address).As16(), RoCEv2: v2}
}

func active(number uint8, ethernet bool, gids ...device.GID) device.Port {
	return device.Port{Number: number, Active: true, Ethernet: ethernet, MTU: 4096, MaxMessage: 1 << 30, GIDs: gids, PKeys: []uint16{0xffff}}
}

func withPorts(ports ...device.Port) device.Attributes {
	return device.Attributes{Ports: ports, ReadsIn: 16, ReadsOut: 16, SharedReceives: 1 << 15, Completions: 1 << 20}
}

// A process is a module on rxe0, and the one inbox of all its peers.
type process struct {
	module
	*spy
	transport Transport
	config    transports.Config
	to        []endpoint

	frames  chan transports.Header // a full one holds the module up
	into    []byte                 // where streams go, unless it is nil
	placing []byte
	placed  chan error
	lost    chan error
}

type endpoint interface {
	transports.Endpoint
	extension.RDMAEndpoint
}

func (p *process) From(int) transports.Inbox { return p }
func (p *process) Stream(transports.Header, []byte, func(error)) {
	panic("not for a transport to call")
}
func (p *process) Placed(_ transports.Header, _ int, err error) { p.placed <- err }
func (p *process) Lost(err error)                               { p.lost <- err }

func (p *process) Send(h transports.Header, _ []byte) error {
	p.frames <- h
	return nil
}

func (p *process) Place(_ transports.Header, size int) ([]byte, error) {
	if p.placing = p.into; p.into == nil {
		p.placing = make([]byte, size)
	}
	return p.placing[:size], nil
}

// openJob opens n processes, each after adjust has seen it.
func openJob(t *testing.T, r rig, n int, adjust ...func(*process)) (job []*process, peers []transports.Proc) {
	for i := range n {
		p := &process{
			spy: &spy{Host: r(i)}, transport: Transport{Devices: []string{"rxe0"}},
			frames: make(chan transports.Header), placed: make(chan error, 1), lost: make(chan error, n),
		}
		p.config = transports.Config{Process: i, Processes: n, Secret: []byte("secret"), Timeout: patience, Sink: p}
		for _, f := range adjust {
			f(p)
		}
		modules, err := p.transport.openOn(p.spy, p.config)
		require.NoError(t, err, "under the build tag, run this test in rigs/verbs-vm")
		p.module = modules[0].(module)
		job, peers = append(job, p), append(peers, transports.Proc{Index: i, Cards: [][]byte{p.Card()}})
		t.Cleanup(func() {
			go func() {
				for open := true; open; {
					_, open = <-p.frames // what a failed test has left
				}
			}()
			require.NoError(t, p.Close())
			close(p.frames)
		})
	}
	return job, peers
}

// startJob also wires them up.
func startJob(t *testing.T, r rig, n int, adjust ...func(*process)) []*process {
	job, peers := openJob(t, r, n, adjust...)
	for _, p := range job {
		reach, err := p.AddProcs(t.Context(), peers)
		require.NoError(t, err)
		for _, reached := range reach.Endpoints {
			e, _ := reached.(endpoint)
			p.to = append(p.to, e)
		}
	}
	return job
}

// startPair returns two processes that are connected, with the widest windows, and have spent nothing.
func startPair(t *testing.T, r rig, adjust ...func(*process)) (a, b *process) {
	job := startJob(t, r, 2, adjust...)
	for from, p := range job {
		for range 64 {
			exchangeFrame(t, p, job[1-from])
		}
	}
	job[0].spent()
	job[1].spent()
	return job[0], job[1]
}

func withDevice(adjust func(*device.Attributes)) func(*process) {
	return func(p *process) { p.adjust = adjust }
}

func noSharedQueue(a *device.Attributes) { a.SharedReceives = 0 }

func next[T any](t *testing.T, c <-chan T) (item T) {
	t.Helper()
	select {
	case item = <-c:
	case <-time.After(patience):
		require.FailNow(t, "nothing comes")
	}
	return item
}

// noise returns bytes that differ with their number. Their period is a prime, so a
// part in the wrong place shows.
func noise(size int) []byte {
	period := make([]byte, min(size, 65521))
	_, _ = rand.NewChaCha8([32]byte{byte(size), byte(size >> 8), byte(size >> 16)}).Read(period) // it never fails
	return bytes.Repeat(period, size/len(period)+1)[:size]
}

func exchangeFrame(t *testing.T, from, to *process) {
	t.Helper()
	require.NoError(t, from.to[to.config.Process].Send(transports.Header{}, nil))
	next(t, to.frames)
}

func exchangeStream(t *testing.T, from, to *process, data []byte) {
	t.Helper()
	done := make(chan error, 1)
	from.to[to.config.Process].Stream(transports.Header{}, data, func(err error) { done <- err })
	require.NoError(t, next(t, done))
	require.NoError(t, next(t, to.placed))
	require.True(t, bytes.Equal(data, to.placing[:len(data)]))
}

// An operation is Write or Read.
type operation func(e endpoint, local []byte, at extension.RemoteAddress, done func(error))

var write, read operation = endpoint.Write, endpoint.Read

func (op operation) await(t *testing.T, e endpoint, local []byte, at extension.RemoteAddress) error {
	t.Helper()
	done := make(chan error, 1)
	op(e, local, at, func(err error) { done <- err })
	return next(t, done)
}

func expose(t *testing.T, p *process, b []byte) extension.RemoteAddress {
	t.Helper()
	start, region, ok := p.Expose(b)
	require.True(t, ok)
	t.Cleanup(func() { require.NoError(t, region.Close()) })
	return start
}

func offset(at extension.RemoteAddress, n int) extension.RemoteAddress {
	at.Address += uint64(n)
	return at
}

// roundTrip writes size bytes to an odd place in target, which starts at start,
// and reads them back. The bytes on either side must stay as they are.
func roundTrip(t *testing.T, e endpoint, target []byte, start extension.RemoteAddress, size int) {
	t.Helper()
	const skip = 3
	data, want := noise(size), bytes.Clone(target[:skip+size+1])
	copy(want[skip:], data)
	require.NoError(t, write.await(t, e, data, offset(start, skip)))
	require.True(t, bytes.HasPrefix(target, want), "a write of %d bytes", size)

	back := make([]byte, size+2)
	require.NoError(t, read.await(t, e, back[1:size+1], offset(start, skip)))
	require.True(t, bytes.Equal(slices.Concat([]byte{0}, data, []byte{0}), back), "a read of %d bytes", size)
}

// probeAll returns what each process's probe has given.
func probeAll(t *testing.T, job []*process, peers []transports.Proc) []error {
	errs := make([]error, len(job))
	var probes sync.WaitGroup
	for i, p := range job {
		probes.Go(func() { _, errs[i] = p.Probe(t.Context(), peers) })
	}
	probes.Wait()
	return errs
}

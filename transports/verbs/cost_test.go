package verbs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
	"github.com/mpigo/mpigo/transports/verbs/internal/fake"
)

func paging(t *testing.T, degree device.Paging, maxLocked int) *fakeFabric {
	return newFabric(t, func(_ int, h *fake.Host, a *device.Attributes) { a.Paging, h.MaxLocked = degree, maxLocked })
}

// These are the figures in the comment of package rdma.
func TestCostOfAMessage(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b := startPair(t, r)
		require.NoError(t, a.to[1].Send(transports.Header{}, make([]byte, 8*kib)))
		next(t, b.frames)
		require.Equal(t, [2]costs{{messages: 1}, {}}, [2]costs{a.spent(), b.spent()})

		for size, want := range map[int][2]costs{
			32 * kib:   {{messages: 4}, {}},
			32*kib + 1: {{registrations: 1, messages: 2}, {registrations: 1, messages: 1, reads: 1}},
			mib:        {{registrations: 1, messages: 2}, {registrations: 1, messages: 1, reads: 1}},
			4 * mib:    {{registrations: 4, messages: 5}, {registrations: 4, messages: 4, reads: 4}},
		} {
			data := noise(size)
			for range 2 { // the same memory is registered anew
				exchangeStream(t, a, b, data)
				require.Equal(t, want, [2]costs{a.spent(), b.spent()}, size)
			}
		}
	})
}

func TestCostOfAPutAndAGet(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b := startPair(t, r)
		target := make([]byte, 4*mib+8)
		start := expose(t, b, target)
		b.spent()
		for size, want := range map[int]costs{
			8: {writes: 1, reads: 1}, 32 * kib: {writes: 4, reads: 4},
			mib: {registrations: 2, writes: 1, reads: 1}, 4 * mib: {registrations: 8, writes: 4, reads: 4},
		} {
			roundTrip(t, a.to[1], target, start, size)
			require.Equal(t, [2]costs{want, {}}, [2]costs{a.spent(), b.spent()}, size)
		}
	})
}

func TestAWindowIsRegisteredOnce(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b := startPair(t, r)
		ours, theirs := noise(5*mib), make([]byte, 5*mib)
		_, window, _ := a.Expose(ours[:4*mib+1])
		start := expose(t, b, theirs)
		a.spent()
		b.spent()

		b.into = theirs[7:]
		exchangeStream(t, a, b, ours[1:][:4*mib])
		require.NoError(t, write.await(t, a.to[1], ours[:4*mib], start))
		require.NoError(t, read.await(t, a.to[1], ours[:4*mib], start))
		require.Zero(t, a.spent().registrations+b.spent().registrations)

		exchangeStream(t, a, b, ours[2:][:4*mib])
		require.Equal(t, 1, a.spent().registrations, "its last segment leaves the window")
		require.NoError(t, window.Close())
		exchangeStream(t, a, b, ours[:4*mib])
		require.Equal(t, 4, a.spent().registrations, "Go may reuse the memory of a window that is closed")
	})
}

// Each registration of the sender waits until the receiver has done all that it can without it.
func TestRegistrationOverlapsThePeersAndTheTransfer(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b := startPair(t, r)
		readsSoFar, segment := make(chan int, 4), 0
		b.locked(func() { b.registering = func(int, device.Access) { b.locked(func() { readsSoFar <- b.reads }) } })
		a.locked(func() {
			a.registering = func(int, device.Access) {
				assert.Equal(t, segment, next(t, readsSoFar))
				segment++
			}
		})
		exchangeStream(t, a, b, noise(4*mib))
		require.Equal(t, 4, segment)

		start := expose(t, b, make([]byte, 4*mib))
		var writesSoFar []int
		a.locked(func() {
			a.registering = func(int, device.Access) { a.locked(func() { writesSoFar = append(writesSoFar, a.writes) }) }
		})
		require.NoError(t, write.await(t, a.to[1], noise(4*mib), start))
		require.Equal(t, []int{0, 1}, writesSoFar[:2]) // later ones may be registered side by side
	})
}

func TestOnlyAWindowKeepsStrictOrderByDefault(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b := startPair(t, r, func(p *process) { p.transport.StrictOrder = p.config.Process == 1 })
		exchangeStream(t, a, b, noise(mib))
		target := make([]byte, mib+8)
		roundTrip(t, b.to[0], target, expose(t, a, target), mib)
		for _, p := range []*process{a, b} {
			for _, access := range p.accesses {
				require.Equal(t, p == a && access&device.RemoteWrite == 0, access&device.Relaxed != 0)
			}
		}
	})
}

func TestImplicitPagingSparesTheLocalRegistrations(t *testing.T) {
	for off, local := range map[bool]int{false: 0, true: 4} {
		a, b := startPair(t, paging(t, device.ImplicitPaging, 0).rig, func(p *process) { p.transport.NoPaging = off })
		target := make([]byte, 4*mib+8)
		start := expose(t, b, target)
		b.spent()
		exchangeStream(t, a, b, noise(4*mib))
		require.Equal(t, [2]int{4, local}, [2]int{a.spent().registrations, b.spent().registrations})
		roundTrip(t, a.to[1], target, start, 4*mib)
		require.Equal(t, 2*local, a.spent().registrations)
	}
}

func TestImplicitPagingDoesWithoutRelaxedOrdering(t *testing.T) {
	f := newFabric(t, func(_ int, h *fake.Host, a *device.Attributes) { a.Paging, h.Strict = device.ImplicitPaging, true })
	a, b := startPair(t, f.rig)
	exchangeStream(t, a, b, noise(mib))
	require.Equal(t, costs{messages: 1, reads: 1}, b.spent())
}

func TestPagingStandsInForLockedMemory(t *testing.T) {
	for degree, want := range map[device.Paging][2]int{device.ExplicitPaging: {5, 4}, device.NoPaging: {1 + 512, 0}} {
		a, b := startPair(t, paging(t, degree, 1900*kib).rig)
		exchangeStream(t, a, b, noise(4*mib))
		require.Equal(t, want, [2]int{a.spent().messages, b.spent().reads})
	}
}

func TestEitherEndAloneMayLackLockedMemory(t *testing.T) {
	for limited, reads := range []int{0, 512} {
		f := newFabric(t, func(process int, h *fake.Host, _ *device.Attributes) {
			if process == limited {
				h.MaxLocked = 1900 * kib
			}
		})
		a, b := startPair(t, f.rig)
		locked := f.hosts[0].Locked() + f.hosts[1].Locked()
		exchangeStream(t, a, b, noise(4*mib))
		require.Equal(t, reads, b.spent().reads)
		require.Equal(t, locked, f.hosts[0].Locked()+f.hosts[1].Locked())
	}
}

func TestOnlyExposedMemoryIsWritten(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		for _, closed := range []bool{false, true} {
			a, b := startPair(t, r)
			target := make([]byte, 8)
			start, region, _ := b.Expose(target[:7])
			if closed {
				require.NoError(t, region.Close())
			}
			const status = `verbs rxe0:1: a work request completed with status 10, "remote access error"`
			require.ErrorContains(t, write.await(t, a.to[1], noise(map[bool]int{false: 8, true: 7}[closed]), start), status)
			require.ErrorContains(t, next(t, a.lost), status)
			require.Equal(t, make([]byte, 8), target)
		}
	})
}

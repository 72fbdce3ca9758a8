//go:build verbs && linux && cgo

package verbs

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// An operation is Write or Read.
type operation func(e *endpoint, local []byte, at extension.RemoteAddress, done func(error))

var operations = []operation{(*endpoint).Write, (*endpoint).Read}

func (op operation) await(t *testing.T, e *endpoint, local []byte, at extension.RemoteAddress) error {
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

// noise returns bytes that differ with their number. Their period is a prime, so a
// part in the wrong place shows.
func noise(size int) []byte {
	period := make([]byte, min(size, 65521))
	_, _ = rand.NewChaCha8([32]byte{byte(size), byte(size >> 8), byte(size >> 16)}).Read(period) // it never fails
	return bytes.Repeat(period, size/len(period)+1)[:size]
}

// roundTrip writes size bytes to an odd place in target, which starts at start,
// and reads them back. The bytes on either side must stay as they are.
func roundTrip(t *testing.T, e *endpoint, target []byte, start extension.RemoteAddress, size int) {
	t.Helper()
	const skip = 3
	data, want := noise(size), bytes.Clone(target[:skip+size+1])
	copy(want[skip:], data)
	require.NoError(t, operation((*endpoint).Write).await(t, e, data, offset(start, skip)))
	require.True(t, bytes.HasPrefix(target, want), "a write of %d bytes", size)

	back := make([]byte, size+2)
	require.NoError(t, operation((*endpoint).Read).await(t, e, back[1:size+1], offset(start, skip)))
	require.True(t, bytes.Equal(slices.Concat([]byte{0}, data, []byte{0}), back), "a read of %d bytes", size)
}

func sharedMapping(t *testing.T, size int) []byte {
	fd, err := unix.MemfdCreate("window", unix.MFD_CLOEXEC)
	require.NoError(t, err)
	defer func() { require.NoError(t, unix.Close(fd)) }()
	require.NoError(t, unix.Ftruncate(fd, int64(size)))
	b, err := unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(b)) })
	return b
}

func TestTransfersOfEverySizeAreRDMA(t *testing.T) {
	const size = transports.MaxStream + 8
	for name, target := range map[string][]byte{"heap": make([]byte, size+1)[1:], "memfd": sharedMapping(t, size)} {
		t.Run(name, func(t *testing.T) {
			job := startJob(t, 2)
			start := expose(t, job[1], target)
			pinned, messages := pinnedKiB(t), counting(t, "rdma_recvs")
			// The first waits for the connection.
			for _, size := range []int{
				maxCopied + 1, 1, 8, 256, 257, 4096, eagerLimit, eagerLimit + 1, maxCopied, 1<<20 + 1, transports.MaxStream,
			} {
				roundTrip(t, job[0].to[1], target, start, size)
			}
			require.Less(t, messages(), 22, "greetings and pulses, which are fewer than the transfers")
			require.Equal(t, pinned, pinnedKiB(t), "memory stays registered after its transfer")
		})
	}
}

func TestBadTransfersAreRefused(t *testing.T) {
	job := startJob(t, 3)
	target := make([]byte, 16)
	start, e := expose(t, job[1], target), job[0].to[1]
	require.Equal(t, start.Module, e.PeerModule())
	for _, op := range operations {
		require.ErrorContains(t, op.await(t, e, nil, start), "a transfer of 0 bytes")
		require.ErrorContains(t, op.await(t, e, make([]byte, transports.MaxStream+1), start), "a transfer of 4194305 bytes")
		require.ErrorIs(t, op.await(t, job[0].to[2], target, start), errOtherModule)
	}
	roundTrip(t, e, target, start, 8)
}

// Soft-RoCE does not enforce the limit, so this counts packets: there is one for
// every 4096 bytes or less of a request, and one to acknowledge it or ask for it.
func TestTransfersKeepToTheSmallerMaxMessage(t *testing.T) {
	const requests, each = 32, 3*4096 + 1
	job := startJob(t, 2, func(p *port) { p.MaxMessage = each })
	for from := range job {
		target := make([]byte, requests*each+8)
		start, packets := expose(t, job[1-from], target), counting(t, "sent_pkts")
		roundTrip(t, job[from].to[1-from], target, start, requests*each)
		require.GreaterOrEqual(t, packets(), 2*requests*(4+1))
	}
}

// Each write's done starts the read that checks it. Three peers want more buffers
// than there are.
func TestManyTransfersAtOnceAndFromDone(t *testing.T) {
	const count = 3 * sendDepth
	sizes := []int{8, 300, eagerLimit + 1, maxCopied + 1}
	job := startJob(t, 4)
	results := make(chan error, count*len(job))
	for _, p := range job[1:] {
		e, stride := job[0].to[p.config.Process], maxCopied+count+1
		start := expose(t, p, make([]byte, count*stride))
		go func() {
			for i := range count {
				data, at := noise(sizes[i%len(sizes)]+i), offset(start, i*stride)
				e.Write(data, at, func(written error) {
					back := make([]byte, len(data))
					e.Read(back, at, func(err error) {
						if err == nil && !bytes.Equal(data, back) {
							err = fmt.Errorf("transfer %d has changed", i)
						}
						results <- cmp.Or(written, err)
					})
				})
			}
		}()
	}
	for range count * len(job[1:]) {
		require.NoError(t, next(t, results))
	}
}

// While the test holds draining, no transfer ends.
func TestFewLongTransfersAreRegisteredAtOnce(t *testing.T) {
	const size, count = 256 << 10, 3 * maxAdmitted
	job := startJob(t, 2)
	start, local := expose(t, job[1], make([]byte, size)), sharedMapping(t, size)
	exchangeFrame(t, job[0], job[1])
	pinned, results := pinnedKiB(t), make(chan error, count)
	job[0].draining.Lock()
	for i := range count {
		operations[i%2](job[0].to[1], local, start, func(err error) { results <- err })
	}
	during := pinnedKiB(t)
	job[0].draining.Unlock()
	for range count {
		require.NoError(t, next(t, results))
	}
	require.Equal(t, pinned+maxAdmitted*size>>10, during)
	require.Equal(t, pinned, pinnedKiB(t))
}

// A full send queue of writes frees one place at a time. Whichever kind was queued
// first, frames and writes must share those places.
func TestFramesAndTransfersTakeTurns(t *testing.T) {
	const writes, frames = 4 * sendDepth, window / 2
	job := startJob(t, 2)
	start, e := expose(t, job[1], make([]byte, 8)), job[0].to[1]
	exchangeFrame(t, job[0], job[1])
	left := make(chan int, writes) // frames that are not posted, as each write ends
	job[0].draining.Lock()
	for range writes {
		e.Write(make([]byte, 8), start, func(error) {
			job[0].mu.Lock()
			defer job[0].mu.Unlock()
			left <- e.outbox.size
		})
	}
	var err error
	for range frames {
		err = cmp.Or(err, e.Send(transports.Header{}, nil))
	}
	job[0].draining.Unlock()
	require.NoError(t, err)
	for range frames {
		next(t, job[1].frames)
	}
	for i := range writes {
		if n := next(t, left); i == frames {
			require.InDelta(t, frames/2, n, 2)
		}
	}
}

func TestShortTransfersDoNotAllocate(t *testing.T) {
	job := startJob(t, 2)
	start, results := expose(t, job[1], make([]byte, maxCopied)), make(chan error, 1)
	done := func(err error) { results <- err }
	for _, size := range []int{8, maxCopied} {
		local := make([]byte, size)
		for _, op := range operations {
			var err error
			require.Zero(t, testing.AllocsPerRun(50, func() {
				op(job[0].to[1], local, start, done)
				err = cmp.Or(err, <-results)
			}))
			require.NoError(t, err)
		}
	}
}

// The test holds the origin's draining, so the end finds transfers in every queue,
// and the completions of some come after their done.
func TestEveryTransferEndsOnceWhenItsEndpointDoes(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(origin, target *process)
		want error
	}{
		"the module closes": {func(origin, _ *process) { origin.fail(errClosed) }, errClosed},
		"the peer is lost":  {func(origin, _ *process) { _ = origin.to[1].fail(errMessage) }, errMessage},
		"the peer closes":   {func(_, target *process) { _ = target.Close() }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			const count = 4 * sendDepth
			sizes := []int{8, maxCopied, 256 << 10}
			job := startJob(t, 2)
			start, e := expose(t, job[1], noise(256<<10)), job[0].to[1]
			exchangeFrame(t, job[0], job[1])
			var calls [count]atomic.Int32
			results, failed := make(chan error, 2*count), make(chan []byte, count)
			job[0].draining.Lock()
			resume := sync.OnceFunc(job[0].draining.Unlock)
			defer resume()
			for i := range count {
				local := make([]byte, sizes[i%len(sizes)])
				operations[i%2](e, local, start, func(err error) {
					calls[i].Add(1)
					if err != nil {
						clear(local)
						failed <- local
					}
					results <- err
				})
			}
			c.end(job[0], job[1])
			if c.want == nil { // only the device can tell the origin
				resume()
			}
			for range count {
				if err := next(t, results); c.want != nil {
					require.ErrorIs(t, err, c.want)
				}
			}
			resume()
			require.Error(t, operation((*endpoint).Read).await(t, e, make([]byte, 8), start))
			for _, p := range job {
				require.NoError(t, p.Close())
			}
			for i := range calls {
				require.EqualValues(t, 1, calls[i].Load())
			}
			require.Greater(t, len(failed), count/2)
			for len(failed) > 0 {
				local := <-failed
				require.Equal(t, len(local), bytes.Count(local, []byte{0}), "memory was written after its done")
			}
			require.Zero(t, pinnedKiB(t))
		})
	}
}

func TestCloseEndsTransfersThatAwaitTheConnection(t *testing.T) {
	job := startJob(t, 2)
	start, region, _ := job[1].Expose(make([]byte, 1<<20))
	require.NoError(t, job[1].Close())
	results := make(chan error, 4)
	for i, size := range []int{8, 8, 1 << 20, 1 << 20} {
		operations[i%2](job[0].to[1], make([]byte, size), start, func(err error) { results <- err })
	}
	require.NoError(t, job[0].Close())
	require.Len(t, results, cap(results))
	for range cap(results) {
		require.ErrorIs(t, <-results, errClosed)
	}

	require.Zero(t, pinnedKiB(t), "the module has left a region open")
	require.NoError(t, region.Close())
	_, _, ok := job[1].Expose(make([]byte, 8))
	require.False(t, ok)
}

func TestOnlyExposedMemoryIsWritten(t *testing.T) {
	at := func(p *process, r ibv.Remote) extension.RemoteAddress {
		return extension.RemoteAddress{Module: p.card().moduleID(), Address: r.Address, Key: uint64(r.Key)}
	}
	for name, place := range map[string]func(*testing.T, *process, []byte) extension.RemoteAddress{
		"a closed region": func(t *testing.T, p *process, b []byte) extension.RemoteAddress {
			start, region, _ := p.Expose(b)
			require.NoError(t, region.Close())
			return start
		},
		"past the end": func(t *testing.T, p *process, b []byte) extension.RemoteAddress { return expose(t, p, b[:len(b)-1]) },
		"a stream's payload": func(t *testing.T, p *process, b []byte) extension.RemoteAddress {
			region := p.register(b, ibv.RemoteRead)
			t.Cleanup(func() { require.NoError(t, region.Close()) })
			return at(p, region.Remote())
		},
		"the buffers": func(_ *testing.T, p *process, _ []byte) extension.RemoteAddress { return at(p, p.region.Remote()) },
	} {
		t.Run(name, func(t *testing.T) {
			job, target := startJob(t, 2), make([]byte, 8)
			const status = `status 10, "remote access error"`
			require.ErrorContains(t, operation((*endpoint).Write).await(t, job[0].to[1], noise(8), place(t, job[1], target)), status)
			require.ErrorContains(t, next(t, job[0].lost), status)
			require.Equal(t, make([]byte, 8), target)
		})
	}
}

// underMemlock reports whether this process runs under the limit. If not, it runs
// the test in one that does, and that lacks the capability by which root ignores it.
func underMemlock(t *testing.T, limit uint64) bool {
	if current, _ := memlockLimit(); current == limit {
		return true
	}
	out, err := exec.Command("prlimit", fmt.Sprint("--memlock=", limit), "setpriv", "--bounding-set=-ipc_lock", "--inh-caps=-ipc_lock",
		os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS: "+t.Name())
	return false
}

func TestWindowsAndTransfersUnderAMemlockLimit(t *testing.T) {
	const limit = 8 << 20
	if !underMemlock(t, limit) {
		return
	}
	job := startJob(t, 2)
	var log strings.Builder
	for _, p := range job {
		p.config.Logger = slog.New(slog.NewTextHandler(&log, nil))
	}
	pinned := pinnedKiB(t)
	target := sharedMapping(t, limit)
	room := limit - pinned<<10
	for _, size := range []int{limit, room} { // the second fits, but leaves nothing for queue pairs
		_, _, ok := job[1].Expose(target[:size])
		require.False(t, ok)
		require.Equal(t, pinned, pinnedKiB(t))
	}
	require.Equal(t, 1, strings.Count(log.String(), "serves a window that it cannot register by messages"))
	require.Contains(t, log.String(), "limited to 8192 KiB")

	start := expose(t, job[1], target[:room-2*queuePairRoom])
	for _, size := range []int{1<<20 + 1, transports.MaxStream} {
		roundTrip(t, job[0].to[1], target, start, size)
	}
	require.Equal(t, 1, strings.Count(log.String(), "copies large messages"))
}

package rdma

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/transporttest"
)

const patience = 30 * time.Second

func TestConformance(t *testing.T) {
	w := new(wire)
	transporttest.RunWithTimeout(t, w, pace.Brief(time.Second))
	require.Empty(t, w.regions)
}

// A process is a module, and the one inbox of all its peers.
type process struct {
	*Module
	*wire
	to           []*endpoint
	frames       chan transports.Header
	placed, lost chan error
}

func (p *process) From(int) transports.Inbox                     { return p }
func (p *process) Stream(transports.Header, []byte, func(error)) { panic("not for a transport") }
func (p *process) Place(_ transports.Header, size int) ([]byte, error) {
	return make([]byte, size), nil
}
func (p *process) Placed(_ transports.Header, _ int, err error) { p.placed <- err }
func (p *process) Lost(err error)                               { p.lost <- err }

func (p *process) Send(h transports.Header, _ []byte) error {
	p.frames <- h
	return nil
}

func startJob(t *testing.T, n int, timeout time.Duration) []*process {
	w, job, peers := new(wire), make([]*process, n), make([]transports.Proc, n)
	for i := range job {
		p := &process{wire: w, frames: make(chan transports.Header, 1024), placed: make(chan error, 16), lost: make(chan error, n)}
		modules, err := w.Open(transports.Config{Process: i, Processes: n, Secret: []byte("secret"), Timeout: timeout, Sink: p})
		require.NoError(t, err)
		p.Module, job[i] = modules[0].(*Module), p
		peers[i] = transports.Proc{Index: i, Cards: [][]byte{p.Card()}}
		t.Cleanup(func() { require.NoError(t, p.Close()) })
	}
	for _, p := range job {
		reach, err := p.AddProcs(t.Context(), peers)
		require.NoError(t, err)
		for _, reached := range reach.Endpoints {
			e, _ := reached.(*endpoint)
			p.to = append(p.to, e)
		}
	}
	return job
}

func startPair(t *testing.T) (a, b *process) {
	job := startJob(t, 2, time.Hour) // a heartbeat would hide a missed wake-up
	exchangeFrame(t, job[0], job[1])
	exchangeFrame(t, job[1], job[0])
	return job[0], job[1]
}

func next[T any](t *testing.T, c <-chan T) (item T) {
	t.Helper()
	select {
	case item = <-c:
	case <-time.After(patience):
		require.FailNow(t, "nothing comes")
	}
	return item
}

func exchangeFrame(t *testing.T, from, to *process) {
	t.Helper()
	require.NoError(t, from.to[to.config.Process].Send(transports.Header{}, nil))
	next(t, to.frames)
}

func noise(size int) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size), byte(size >> 8)}).Read(b) // it never fails
	return b
}

func expose(t *testing.T, p *process, b []byte) extension.RemoteAddress {
	start, _, ok := p.Expose(b)
	require.True(t, ok)
	return start
}

var operations = []func(*endpoint, []byte, extension.RemoteAddress, func(error)){(*endpoint).Write, (*endpoint).Read}

func TestNonsenseLosesThePeer(t *testing.T) {
	for _, messages := range [][]message{
		{{kind: hello}},
		{{kind: taken}},
		{{kind: chunk, size: 3, payload: []byte{1, 2}}, {kind: chunk, size: 3, payload: []byte{3, 4}}},
		{{kind: chunk, size: 3, payload: []byte{1, 2}}, {kind: offer, size: 3}},
		{{kind: announce, size: 3}, {kind: announce, size: 3}},
		{{kind: announce, size: 3}, {kind: chunk, size: 4, payload: []byte{1}}},
		{{kind: offer, size: 2 * segmentSize, segment: 1}},
	} {
		a, b := startPair(t)
		a.Module.mu.Lock()
		for _, msg := range messages {
			a.to[1].send(msg)
		}
		a.Module.mu.Unlock()
		require.ErrorIs(t, next(t, b.lost), errMessage)
		require.ErrorIs(t, next(t, a.lost), ErrDisconnected)
		require.NoError(t, b.Close())
		require.Zero(t, b.registered(Sink))
	}
}

func TestAnOfferThatCannotBeReadFailsItsStream(t *testing.T) {
	a, b := startPair(t)
	a.Module.mu.Lock()
	a.to[1].send(message{kind: offer, size: 100, remote: Remote{Key: 1 << 40}})
	a.Module.mu.Unlock()
	require.EqualError(t, next(t, b.lost), "wire port: the remote key is bad")
	require.EqualError(t, next(t, b.placed), "wire port: the remote key is bad")
}

// completeNextReceive gives c to the oldest receive, which then holds an empty frame.
func (p *process) completeNextReceive(c Completion) {
	p.wire.mu.Lock()
	defer p.wire.mu.Unlock()
	port := p.port.(*testPort)
	clear(port.receives[0].Local.Bytes)
	c.ID, port.receives = port.receives[0].ID, port.receives[1:]
	port.done = append(port.done, c)
	port.signal()
}

func TestAPeerIsNotHeardUntilItHasProvedTheSecret(t *testing.T) {
	job := startJob(t, 2, time.Hour)
	a, e := job[0], job[0].to[1]
	require.NoError(t, job[1].Close())
	require.NoError(t, e.Send(transports.Header{}, nil))
	require.Nil(t, a.Greeted(greeting{Kind: hello, Process: 1}.seal(nil, []byte("other"), &e.card, a.card())))
	a.completeNextReceive(Completion{Size: MaxPrefix + headSize, From: &e.peer})
	require.ErrorIs(t, next(t, a.lost), errMessage)
	require.Empty(t, a.frames)
}

// ibv_poll_cq leaves the length of a failed completion undefined, so it may be that of an earlier read.
func TestAFailedReceiveMayHaveAnySize(t *testing.T) {
	a, b := startPair(t)
	b.completeNextReceive(Completion{Size: segmentSize, From: &b.to[0].peer, Err: os.ErrInvalid})
	require.ErrorIs(t, next(t, b.lost), os.ErrInvalid)
	require.ErrorIs(t, next(t, a.lost), ErrDisconnected)
}

func (p *process) window(of int) int {
	p.Module.mu.Lock()
	defer p.Module.mu.Unlock()
	return p.to[of].window
}

func TestOnlyASenderThatNeedsItGetsAWiderWindow(t *testing.T) {
	a, b := startPair(t)
	for range 100 {
		exchangeFrame(t, a, b)
		exchangeFrame(t, b, a)
	}
	require.Equal(t, firstWindow, b.window(0))
	for range 100 {
		exchangeFrame(t, a, b)
	}
	require.Equal(t, [2]int{firstWindow, maxWindow}, [2]int{a.window(1), b.window(0)})
}

// Providers size their queues by that bound.
func TestWindowsTogetherWidenOnlySoFar(t *testing.T) {
	a, b := startPair(t)
	b.Module.mu.Lock()
	b.receives.widening = maxWidening - firstWindow
	b.Module.mu.Unlock()
	for range 100 {
		exchangeFrame(t, a, b)
	}
	require.Equal(t, 2*firstWindow, b.window(0))
}

func TestALinkOwesOnlySoManyCompletions(t *testing.T) {
	a, b := startPair(t)
	start, e := expose(t, b, make([]byte, 8)), a.to[1]
	a.draining.Lock()
	defer a.draining.Unlock()
	for range 2 * MaxLinkRequests {
		e.Write(make([]byte, 8), start, func(error) {})
	}
	a.Module.mu.Lock()
	defer a.Module.mu.Unlock()
	for e.refused != nil {
		a.reissue()
	}
	require.Equal(t, MaxLinkRequests, e.posted)
}

func TestTheReceivesOfALostPeerServeTheNext(t *testing.T) {
	job := startJob(t, 8, patience)
	for _, p := range job[1:] {
		for range 100 {
			exchangeFrame(t, p, job[0])
		}
		job[0].DelProcs([]transports.Endpoint{job[0].to[p.config.Process]})
	}
	require.NoError(t, job[0].Close())
	require.Len(t, job[0].buffers.slabs, 2)
	require.Zero(t, job[0].receives.widening)
}

// returnCredits gives a sender the whole of its widest window. It moves those that are owed and waits for
// those on their way, since one credit too many is a breach of the protocol.
func returnCredits(t *testing.T, sender, receiver *process) {
	t.Helper()
	out, in := sender.to[receiver.config.Process], receiver.to[sender.config.Process]
	require.Eventually(t, func() bool {
		sender.Module.mu.Lock()
		defer sender.Module.mu.Unlock()
		receiver.Module.mu.Lock()
		defer receiver.Module.mu.Unlock()
		out.credits, in.owed = out.credits+in.owed, 0
		return out.credits == maxWindow
	}, patience, time.Millisecond)
}

func TestPeersThatStallDoNotSilenceTheOthers(t *testing.T) {
	job := startJob(t, 4, 4*time.Second)
	sender, healthy := job[0], job[3]
	exchangeFrame(t, sender, healthy)
	for _, p := range job[1:3] {
		for range 100 {
			exchangeFrame(t, sender, p)
		}
	}
	for _, p := range job[1:3] {
		p.wire.mu.Lock()
		p.port.(*testPort).frozen = true
		p.wire.mu.Unlock()
		returnCredits(t, sender, p)
		for range maxWindow {
			require.NoError(t, sender.to[p.config.Process].Send(transports.Header{}, make([]byte, 100)))
		}
	}
	require.Eventually(t, func() bool {
		sender.Module.mu.Lock()
		defer sender.Module.mu.Unlock()
		return sender.to[1].posted+sender.to[2].posted == firstSends
	}, patience, time.Millisecond)
	exchangeFrame(t, sender, healthy)
	require.Empty(t, healthy.lost)
}

// Where a more exclusive transport wins, the faster end releases a link that a probe has made.
func TestTheLossOfAProbedPeerIsReportedOnlyOnUse(t *testing.T) {
	job := startJob(t, 2, patience)
	require.NoError(t, job[0].to[1].probe(t.Context()))
	job[0].DelProcs([]transports.Endpoint{job[0].to[1]})
	next(t, job[1].to[0].ended)
	require.Empty(t, job[1].lost)
	for range 2 {
		require.ErrorIs(t, job[1].to[0].Send(transports.Header{}, nil), ErrDisconnected)
		require.Len(t, job[1].lost, 1)
	}
}

func TestAProbeSaysWhyItHasNoLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job := startJob(t, 2, patience)
		job[0].port.(*testPort).linkErr = syscall.ENOMEM
		require.ErrorIs(t, job[0].to[1].probe(t.Context()), syscall.ENOMEM)
	})
}

func TestAFailedJobDoesNotWaitForAPeerThatHasClosedUnused(t *testing.T) {
	job := startJob(t, 2, time.Hour)
	require.NoError(t, job[1].Close())
	require.NoError(t, job[0].to[1].Send(transports.Header{}, nil))
	job[0].Hurry()
	require.ErrorIs(t, next(t, job[0].lost), errNoAnswer)
}

func TestStreamsAreCopiedWhileALinkWantsRoom(t *testing.T) {
	a, b := startPair(t)
	keys, tries := a.keys, 0
	require.NoError(t, makeRoom(patience, nil, func() error {
		if tries++; tries == 1 {
			return os.NewSyscallError("ibv_create_qp", syscall.ENOMEM)
		}
		a.to[1].Stream(transports.Header{}, noise(segmentSize), func(error) {})
		return next(t, b.placed)
	}))
	require.Equal(t, keys, a.keys)
	require.ErrorIs(t, makeRoom(time.Millisecond, nil, func() error { return syscall.ENOMEM }), syscall.ENOMEM)
}

func TestBadTransfersAreRefused(t *testing.T) {
	job := startJob(t, 3, patience)
	target, results := make([]byte, 16), make(chan error, 1)
	start, done := expose(t, job[1], target), func(err error) { results <- err }
	for _, op := range operations {
		op(job[0].to[1], nil, start, done)
		require.ErrorContains(t, <-results, "a transfer of 0 bytes")
		op(job[0].to[1], make([]byte, transports.MaxStream+1), start, done)
		require.ErrorContains(t, <-results, "a transfer of 4194305 bytes")
		op(job[0].to[2], target, start, done)
		require.ErrorIs(t, <-results, errOtherModule)
	}
}

// Each write's done starts the read that checks it. Three peers want more buffers than there are.
func TestManyTransfersAtOnceAndFromDone(t *testing.T) {
	const count = 2 * MaxLinkRequests
	sizes := []int{8, 300, eagerLimit + 1, maxCopied - count, maxCopied + 1, 8, 8, segmentSize + 1}
	job := startJob(t, 4, patience)
	results := make(chan error, count*len(job))
	for _, p := range job[1:] {
		e, at := job[0].to[p.config.Process], expose(t, p, make([]byte, count/4*segmentSize))
		go func() {
			for i := range count {
				data, own := noise(sizes[i%len(sizes)]+i), at
				at.Address += uint64(len(data))
				e.Write(data, own, func(written error) {
					back := make([]byte, len(data))
					e.Read(back, own, func(err error) {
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

// While the test holds draining, no transfer or stream ends.
func TestLittleIsRegisteredAtOnce(t *testing.T) {
	const count = 8
	a, b := startPair(t)
	start, results := expose(t, b, make([]byte, transports.MaxStream)), make(chan error, 2*count)
	done := func(err error) { results <- err }
	a.draining.Lock()
	for i := range count {
		operations[i%2](a.to[1], make([]byte, transports.MaxStream), start, done)
		a.to[1].Stream(transports.Header{}, make([]byte, transports.MaxStream), done)
	}
	during := a.registered(Source) + a.registered(Offered)
	a.draining.Unlock()
	for range 2 * count {
		require.NoError(t, next(t, results))
	}
	require.Equal(t, (8+16)<<20, during, "half of the transfers are writes")
	require.Zero(t, a.registered(Source, Offered))
}

func TestShortStreamsFillEveryLane(t *testing.T) {
	const count, size = 18, 2 * maxCopied
	a, b := startPair(t)
	results := make(chan error, count)
	a.draining.Lock()
	for range count {
		a.to[1].Stream(transports.Header{}, make([]byte, size), func(err error) { results <- err })
	}
	during := a.registered(Offered)
	a.draining.Unlock()
	for range count {
		require.NoError(t, next(t, b.placed))
		require.NoError(t, next(t, results))
	}
	require.Equal(t, 16*size, during)
}

func TestAWindowStaysRegisteredForATransferThatUsesIt(t *testing.T) {
	a, b := startPair(t)
	ours, results := noise(segmentSize), make(chan error, 2)
	_, window, _ := a.Expose(ours)
	start := expose(t, b, make([]byte, segmentSize))
	a.draining.Lock()
	a.to[1].Write(ours, start, func(err error) { results <- err })
	a.to[1].Stream(transports.Header{}, ours, func(err error) { results <- err })
	err, during := window.Close(), [3]int{a.registered(Window), a.registered(Source), a.registered(Offered)}
	a.draining.Unlock()
	require.NoError(t, cmp.Or(err, next(t, results), next(t, results)))
	require.Equal(t, [3]int{2 * segmentSize, 0, segmentSize}, during, "an offer has its own key, as breaking this provider's links revokes none")
	require.Equal(t, segmentSize, a.registered(Window))
}

// A full send queue of writes frees one place at a time. Whichever kind was queued
// first, frames and writes must share those places.
func TestFramesAndTransfersTakeTurns(t *testing.T) {
	const writes = 8 * MaxLinkRequests
	a, b := startPair(t)
	start, e := expose(t, b, make([]byte, 8)), a.to[1]
	left := make(chan int, writes) // frames that are not posted, as each write ends
	a.draining.Lock()
	for range writes {
		e.Write(make([]byte, 8), start, func(error) {
			a.Module.mu.Lock()
			defer a.Module.mu.Unlock()
			left <- e.outbox.size
		})
	}
	err := cmp.Or(e.Send(transports.Header{}, nil), e.Send(transports.Header{}, nil))
	a.draining.Unlock()
	require.NoError(t, err)
	for i := range writes {
		if n := next(t, left); i == writes/2 {
			require.Zero(t, n)
		}
	}
}

// The test holds the origin's draining, so the end finds transfers in every queue,
// and the completions of some come after their done.
func TestEveryTransferEndsOnceWhenItsEndpointDoes(t *testing.T) {
	for name, end := range map[string]func(*process){
		"the module fails": func(p *process) { p.Fail(errMessage) },
		"the peer is lost": func(p *process) { p.to[1].peer.Lose(errMessage) },
	} {
		t.Run(name, func(t *testing.T) {
			const count = 4 * MaxLinkRequests
			sizes := []int{8, maxCopied, segmentSize + 1}
			a, b := startPair(t)
			start := expose(t, b, noise(segmentSize+1))
			var calls [count]atomic.Int32
			var ended sync.WaitGroup
			locals := make([][]byte, count)
			a.draining.Lock()
			for i := range count {
				ended.Add(1)
				locals[i] = make([]byte, sizes[i%len(sizes)])
				operations[i%2](a.to[1], locals[i], start, func(err error) {
					if err != nil {
						calls[i].Add(1)
					}
					clear(locals[i])
					ended.Done()
				})
			}
			end(a)
			a.draining.Unlock()
			ended.Wait()
			require.NoError(t, cmp.Or(a.Close(), b.Close()))
			for i, local := range locals {
				require.EqualValues(t, 1, calls[i].Load())
				require.Equal(t, len(local), bytes.Count(local, []byte{0}), "memory was written after its done")
			}
			require.Empty(t, a.regions)
		})
	}
}

func TestCloseEndsTransfersThatAwaitTheConnection(t *testing.T) {
	job := startJob(t, 2, patience)
	start, region, _ := job[1].Expose(make([]byte, segmentSize))
	require.NoError(t, job[1].Close())
	results := make(chan error, 4)
	for i, size := range []int{8, 8, segmentSize, segmentSize} {
		operations[i%2](job[0].to[1], make([]byte, size), start, func(err error) { results <- err })
	}
	require.NoError(t, job[0].Close())
	require.Len(t, results, cap(results))
	for range cap(results) {
		require.ErrorIs(t, <-results, errClosed)
	}

	require.Empty(t, job[0].regions)
	require.NoError(t, region.Close())
	_, _, ok := job[1].Expose(make([]byte, 8))
	require.False(t, ok)
}

package mailbox

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fifo"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A recorder stands in for protoactor. Its plain fields rely on the mailbox to
// serialise calls, which the race detector checks.
type recorder struct {
	user      func(message any)
	system    []any
	escalated []any
}

func (r *recorder) InvokeUserMessage(message any)   { r.user(message) }
func (r *recorder) InvokeSystemMessage(message any) { r.system = append(r.system, message) }
func (r *recorder) EscalateFailure(reason, _ any)   { r.escalated = append(r.escalated, reason) }

func newMailbox(polled bool, user func(any)) (*Mailbox, *recorder) {
	m, r := new(Mailbox), &recorder{user: user}
	m.Init(0, &Shared{Pool: pml.NewPool(math.MaxInt64/2, 0, nil)})
	m.SetPolled(polled)
	m.RegisterHandlers(r, nil)
	receiveAll(m, user)
	return m, r
}

// receiveAll keeps a receive posted, and gives each that completes to user.
func receiveAll(m *Mailbox, user func(any)) {
	recv := &pml.Request{Buf: make([]byte, 2*maxPayload)}
	recv.Envelope.Set(0, 0, pml.AnySource, pml.AnyTag)
	var repost func()
	repost = func() {
		recv.Prepare(pml.Receive, recv.Buf)
		m.Matcher.Post(recv)
		recv.Notify(func() {
			user(recv)
			repost()
		})
	}
	repost()
}

// eachSchedule runs test from a start with and without a FIFO, on 1, 2 and 8 processors.
func eachSchedule(t *testing.T, test func(t *testing.T, polled bool)) {
	for _, procs := range []int{1, 2, 8} {
		for _, polled := range []bool{true, false} {
			t.Run(fmt.Sprintf("GOMAXPROCS=%d/FIFO=%v", procs, polled), func(t *testing.T) {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
				test(t, polled)
			})
		}
	}
}

type numbered struct{ poster, number int }

// post sends a numbered message by one of the ways into a mailbox.
func post(m *Mailbox, random *rand.Rand, n numbered) {
	var e pml.Envelope
	e.Set(0, 0, n.poster, n.number)
	switch size := []int{-2, -1, 4, 4, fifo.Inline, fifo.Inline + 4, 4000, maxPayload + 4}[random.IntN(8)]; size {
	case -2:
		m.PostUserMessage(n)
	case -1:
		e.Address(pml.RTS, 0, 0)
		m.DeliverRTS(&pml.Request{Envelope: e})
	default:
		payload := make([]byte, size)
		binary.LittleEndian.PutUint32(payload, uint32(n.number))
		binary.LittleEndian.PutUint32(payload[size-4:], uint32(n.number))
		m.Deliver(&e, payload)
		clear(payload)
	}
}

// poll receives something, as a waiting rank does, and reports whether there was anything.
func poll(m *Mailbox) bool {
	switch {
	case m.HasEnvelope():
		m.ReceiveEnvelopes(slots)
	case m.HasQueued():
		m.Drain()
	default:
		return false
	}
	return true
}

// read is the inverse of post. It spoils the number if the payload is wrong.
func read(message any) numbered {
	recv, isMessage := message.(*pml.Request)
	if !isMessage {
		n, _ := message.(numbered)
		return n
	}
	n := numbered{recv.Got.Source(), recv.Got.Tag()}
	if p := recv.Buf[:recv.Size]; recv.Got.Kind() == pml.Eager &&
		(int(binary.LittleEndian.Uint32(p)) != n.number || int(binary.LittleEndian.Uint32(p[len(p)-4:])) != n.number) {
		n.number = -1
	}
	return n
}

func TestMailboxKeepsEachPostersOrder(t *testing.T) {
	eachSchedule(t, func(t *testing.T, polled bool) {
		const posters, each = 4, 5000
		var next [posters]int
		var wrong []numbered
		m, _ := newMailbox(polled, func(message any) {
			n := read(message)
			if n.number != next[n.poster] {
				wrong = append(wrong, n)
			}
			next[n.poster]++
		})
		var posting, polling sync.WaitGroup
		var finished atomic.Bool
		for poster := range posters {
			posting.Go(func() {
				random := rand.New(rand.NewPCG(uint64(poster), 0))
				for number := range each {
					post(m, random, numbered{poster, number})
				}
			})
		}
		polling.Go(func() {
			for turn := 1; !finished.Load(); turn++ {
				runtime.Gosched()
				m.Lock()
				if turn%16 == 0 {
					m.SetPolled(!m.Polled())
				}
				for i := 0; i < 100 && poll(m); {
					i++
				}
				m.Unlock()
			}
		})
		posting.Wait()
		finished.Store(true)
		polling.Wait()
		m.Kick()

		require.Empty(t, wrong)
		require.Equal(t, [posters]int{each, each, each, each}, next)
		require.Zero(t, m.UserMessageCount())
	})
}

// Each round has the consumer go to sleep just as the last messages are posted,
// and nothing comes afterwards to cover for a lost wake-up: the test would hang.
func TestMailboxLosesNoWakeUp(t *testing.T) {
	eachSchedule(t, func(t *testing.T, polled bool) {
		const posters, rounds = 3, 10000
		received, full := 0, make(chan struct{}, 1)
		m, _ := newMailbox(polled, func(any) {
			received++
			if received%posters == 0 {
				full <- struct{}{}
			}
		})
		var turns [posters]chan struct{}
		var posting sync.WaitGroup
		for poster := range turns {
			turns[poster] = make(chan struct{}, 1)
			posting.Go(func() {
				random := rand.New(rand.NewPCG(uint64(poster), 1))
				for range turns[poster] {
					post(m, random, numbered{poster, 0})
				}
			})
		}
		for round := range rounds {
			for _, turn := range turns {
				turn <- struct{}{}
			}
			m.Lock()
			for range round % 64 {
				poll(m)
			}
			m.Watch()
			if round%7 == 0 { // as another goroutine of the rank may
				m.SetPolled(!m.Polled())
			}
			m.Unlock()
			<-full
			m.Lock()
			m.Unwatch()
			m.Unlock()
		}
		for _, turn := range turns {
			close(turn)
		}
		posting.Wait()
		require.Equal(t, posters*rounds, received)
	})
}

type direct func()

func (d direct) Receive() { d() }

func TestMailboxEscalatesAPanicAndGoesOn(t *testing.T) {
	m, r := newMailbox(false, func(any) { panic("boom") })
	var rts pml.Envelope
	rts.Address(pml.RTS, 0, 0)
	m.PostUserMessage("to Receive")
	m.PostUserMessage(direct(func() { panic("direct") }))
	m.DeliverRTS(&pml.Request{Envelope: rts})
	require.Equal(t, []any{"boom", "direct", "boom"}, r.escalated)

	m.PostSystemMessage(&actor.SuspendMailbox{})
	m.PostSystemMessage(&actor.Stop{})
	m.PostSystemMessage(&actor.ResumeMailbox{})
	require.Equal(t, []any{&actor.Stop{}}, r.system)
	require.True(t, m.TryLock())
}

package progress

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"testing"

	"go.uber.org/goleak"

	"github.com/mpigo/mpigo/actors/internal/mailbox"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/ranks"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A testRank stands in for a rank's actor, and owns its requests.
type testRank struct {
	Rank
	mailbox mailbox.Mailbox
}

func (r *testRank) InvokeUserMessage(message any) {
	message.(func())()
}

func (*testRank) InvokeSystemMessage(any) {}

func (*testRank) EscalateFailure(reason, _ any) { panic(reason) }

func (*testRank) Purpose() pml.Purpose { return pml.Purpose{Call: "Test", Members: ranks.First(2)} }

// twoRanks returns the ranks of a new scheduler.
func twoRanks(t *testing.T, policy Policy) (zero, one *testRank) {
	policy.Ranks, policy.FIFOs = 2, true
	both := []*testRank{{}, {}}
	shared := &mailbox.Shared{Pool: pml.NewPool(math.MaxInt64/2, 0, nil)}
	s := NewScheduler(policy, []*mailbox.Mailbox{&both[0].mailbox, &both[1].mailbox})
	t.Cleanup(s.Stop)
	for i, r := range both {
		r.mailbox.Init(i, shared)
		r.mailbox.RegisterHandlers(r, nil)
		r.Init(s, &r.mailbox, nil)
		r.SetLabels(context.Background())
	}
	return both[0], both[1]
}

func eachPlacement(t *testing.T, test func(t *testing.T, zero, one *testRank)) {
	for _, placement := range []Placement{Oversubscribed, SharedCores, OwnCores} {
		t.Run(fmt.Sprint("placement ", placement), func(t *testing.T) {
			zero, one := twoRanks(t, Policy{Placement: placement})
			test(t, zero, one)
		})
	}
}

func (r *testRank) locked(f func()) {
	r.box.Lock()
	defer r.box.Unlock()
	f()
}

// receive posts one for an empty message from rank 0.
func (r *testRank) receive(tag int) *pml.Request {
	req := &pml.Request{Owner: r}
	req.Prepare(pml.Receive, nil)
	req.Envelope.Set(pml.World, 0, 0, tag)
	r.locked(func() { r.box.Matcher.Post(req) })
	return req
}

// deliver gives the rank such a message.
func (r *testRank) deliver(tag int) {
	var e pml.Envelope
	e.Set(pml.World, 0, 0, tag)
	r.box.Deliver(&e, nil)
}

// ssend starts a synchronous send to rank 1.
func (r *testRank) ssend(tag int) *pml.Request {
	req := &pml.Request{Owner: r}
	req.Prepare(pml.Ssend, nil)
	req.Envelope.Set(pml.World, 0, 0, tag)
	req.Envelope.Address(pml.RTS, 1, 0)
	r.mailboxes[1].DeliverRTS(req)
	return req
}

func (r *testRank) wait(ctx context.Context, goal Goal, reqs ...*pml.Request) (reached bool) {
	r.locked(func() { reached = r.Wait(ctx, reqs, goal, SpinAsUsual) })
	return reached
}

// awaitParked returns once so many calls of the rank are.
func (r *testRank) awaitParked(calls int) {
	for used := 0; used != calls; runtime.Gosched() {
		r.locked(func() { used = r.slots.used })
	}
}

func (r *testRank) dumpAlone() Dump {
	return r.Dump("", func(context.Context) bool { return false })
}

package progress

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/extension"
)

func TestAWaitEndsAtItsGoalAndNoSooner(t *testing.T) {
	eachPlacement(t, func(t *testing.T, _, r *testRank) {
		first, second := r.receive(1), r.receive(2)
		var forAny, forAll sync.WaitGroup
		forAny.Go(func() { assert.True(t, r.wait(t.Context(), Any, first, second)) })
		forAll.Go(func() { assert.True(t, r.wait(t.Context(), All, first, second) && first.Done()) })
		r.awaitParked(2)
		r.deliver(2)
		forAny.Wait()
		require.False(t, first.Done())
		r.deliver(1)
		forAll.Wait()
	})
}

func TestAFailureEndsAWaitForAll(t *testing.T) {
	eachPlacement(t, func(t *testing.T, _, r *testRank) {
		never, failing := r.receive(1), r.receive(2)
		go func() {
			r.awaitParked(1)
			r.locked(func() { r.box.Matcher.Withdraw(failing, errors.ErrUnsupported) })
		}()
		require.True(t, r.wait(t.Context(), All, never, failing))
		require.ErrorIs(t, failing.Err, errors.ErrUnsupported)
	})
}

func TestAContextEndsAWait(t *testing.T) {
	eachPlacement(t, func(t *testing.T, _, r *testRank) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			r.awaitParked(1)
			cancel()
		}()
		require.False(t, r.wait(ctx, All, r.receive(1)))
	})
}

func TestASendCompletesWhileItsReceiverComputes(t *testing.T) {
	eachPlacement(t, func(t *testing.T, zero, one *testRank) {
		recv := one.receive(1)
		require.True(t, zero.wait(t.Context(), All, zero.ssend(1)))
		require.True(t, recv.Done())
	})
}

// A busyModule always has frames for somebody else.
type busyModule struct{}

func (busyModule) PollFor(extension.Receiver) bool { return true }

func TestTrafficPostponesNeitherProgressNorTheEndOfAContext(t *testing.T) {
	eachPlacement(t, func(t *testing.T, zero, one *testRank) {
		zero.Network.direct = []extension.DirectPoller{busyModule{}}
		one.receive(1)
		require.True(t, zero.wait(t.Context(), All, zero.ssend(1)))

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		require.False(t, zero.wait(ctx, All, zero.receive(2)))
	})
}

func TestNotifyNeedsNoWait(t *testing.T) {
	eachPlacement(t, func(t *testing.T, _, r *testRank) {
		recv, calls := r.receive(1), 0
		r.locked(func() { r.Notify(recv, func() { calls++ }) })
		r.deliver(1)
		require.Equal(t, 1, calls)
	})
}

func TestADumpDescribesEachParkedCall(t *testing.T) {
	eachPlacement(t, func(t *testing.T, _, r *testRank) {
		var call sync.WaitGroup
		call.Go(func() { r.wait(t.Context(), Any, r.receive(1), r.receive(2)) })
		r.awaitParked(1)
		parked := r.dumpAlone().Parked
		require.Len(t, parked, 1)
		require.True(t, parked[0].Any)
		require.Equal(t, []Wait{{Call: "Test", Mode: pml.Receive, Tag: 1}, {Call: "Test", Mode: pml.Receive, Tag: 2}}, parked[0].Waits)
		r.deliver(1)
		call.Wait()
		require.Empty(t, r.dumpAlone().Parked)
	})
}

// A dump that is answered too seldom hangs the test, and one that is answered too often panics.
func TestCallsThatComeAndGoAnswerEachDumpOnce(t *testing.T) {
	const callers, rounds = 4, 2000
	_, r := twoRanks(t, Policy{})
	var calls sync.WaitGroup
	var left atomic.Int32
	left.Store(callers)
	for tag := range callers {
		calls.Go(func() {
			defer left.Add(-1)
			for range rounds {
				recv := r.receive(tag)
				calls.Go(func() { r.deliver(tag) })
				r.locked(func() { r.Wait(t.Context(), []*pml.Request{recv}, All, SpinNever) })
			}
		})
	}
	for left.Load() > 0 {
		require.LessOrEqual(t, len(r.dumpAlone().Parked), callers)
	}
	calls.Wait()
	require.LessOrEqual(t, len(r.slots.all), callers)
}

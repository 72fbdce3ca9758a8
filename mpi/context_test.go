package mpi_test

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// blockers are calls that wait for a peer that does nothing.
var blockers = map[string]func(c *mpi.Comm, peer int) error{
	"Send":      func(c *mpi.Comm, peer int) error { return mpi.Send(c, make([]int32, waits), peer, 1) },
	"Ssend":     func(c *mpi.Comm, peer int) error { return mpi.Ssend(c, []int32{1}, peer, 1) },
	"SendValue": func(c *mpi.Comm, peer int) error { return mpi.SendValue(c, strings.Repeat("x", 4*waits), peer, 1) },
	"Recv":      func(c *mpi.Comm, peer int) error { return errorOf(mpi.Recv(c, []int32{0}, peer, 2)) },
	"RecvValue": func(c *mpi.Comm, _ int) error { return errorOfBoth(mpi.RecvValue[string](c, mpi.AnySource, 2)) },
	"Probe":     func(c *mpi.Comm, peer int) error { return errorOf(c.Probe(peer, 2)) },
	"Sendrecv": func(c *mpi.Comm, peer int) error {
		buf := make([]int32, waits)
		return errorOf(mpi.Sendrecv(c, buf, peer, 1, buf, peer, 2))
	},
	"SendView": func(c *mpi.Comm, peer int) error {
		return mpi.SendView(c, mpi.Strided(int32s(2*waits), waits, 1, 2), peer, 1)
	},
	"RecvView": func(c *mpi.Comm, peer int) error {
		return errorOf(mpi.RecvView(c, mpi.Strided(int32s(3), 2, 1, 2), peer, 2))
	},
	"WaitAll": func(c *mpi.Comm, peer int) error {
		return mpi.WaitAll(mpi.Issend(c, []int32{1}, peer, 1), mpi.Irecv(c, []int32{0}, peer, 2))
	},
	"WaitAny": func(c *mpi.Comm, peer int) error {
		return errorOf(completions["WaitAny"](mpi.Irecv(c, []int32{0}, peer, 2)))
	},
	"Done": func(c *mpi.Comm, peer int) error {
		return errorOf(completions["Done"](mpi.Issend(c, []int32{1}, peer, 1)))
	},
	"Start": func(c *mpi.Comm, peer int) error {
		return errorOf(mpi.RecvInit(c, []int32{0}, peer, 2).Start().Wait())
	},
}

func TestEndOfAContextWithdrawsACallAndLeavesTheCommunicatorUsable(t *testing.T) {
	parallel(t)
	leaveOut(t, usesPlainGo)
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		for name, block := range blockers {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			require.ErrorIs(t, block(c.WithContext(ctx), 1), context.DeadlineExceeded, name)
			cancel()

			ctx, cancel = context.WithCancel(t.Context())
			go cancel()
			require.ErrorIs(t, block(c.WithContext(ctx), 1), context.Canceled, name)
			require.ErrorIs(t, block(c.WithContext(ctx), 1), context.Canceled, name)
		}
		meet()
		send(t, c, 1, short, 1, 1)
		expect(t, c, 2, short, 1, 2)
		exercise(t, c)
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		meet()
		expect(t, c, 1, short, 0, 1)
		send(t, c, 2, short, 0, 2)
		exercise(t, c)
	})
}

func TestMatchedTransferOutlastsItsContext(t *testing.T) {
	pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
		send(t, c, 1, 4*long, 1, 0)
	}, func(t testing.TB, c *mpi.Comm, _ func()) {
		require.NoError(t, errorOf(c.Probe(0, 0)))
		ctx, cancel := context.WithCancel(t.Context())
		buf := make([]int32, 4*long)
		r := mpi.Irecv(c.WithContext(ctx), buf, 0, 0)
		cancel()
		wait(t, r)
		requirePattern(t, buf, 1)
	})
}

func TestReceivesThatTimeOutLoseNoMessage(t *testing.T) {
	const messages = 200
	length := func(i int) int { return []int{short, 3000}[i%2] }
	pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
		for i := range messages {
			send(t, c, i, length(i), 1, 0)
		}
	}, func(t testing.TB, c *mpi.Comm, _ func()) {
		buf := make([]int32, 3000)
		for i, tries := 0, 0; i < messages; tries++ {
			clear(buf)
			ctx, cancel := context.WithTimeout(t.Context(), time.Microsecond<<(tries%10))
			_, err := mpi.Recv(c.WithContext(ctx), buf, 0, 0)
			cancel()
			if err != nil {
				require.ErrorIs(t, err, context.DeadlineExceeded)
				requireZeros(t, buf)
				continue
			}
			requirePattern(t, buf[:length(i)], i)
			i++
		}
	})
}

func TestWithContextIsTheSameCommunicator(t *testing.T) {
	type key struct{}
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		ctx, cancel := context.WithCancel(context.WithValue(t.Context(), key{}, 1))
		defer cancel()
		bound := world.WithContext(ctx)
		require.Equal(t, 1, bound.Context().Value(key{}))
		exercise(t, []*mpi.Comm{world, bound}[world.Rank()%2])

		twin, part, nested := dup(t, bound), split(t, bound, 0, 0), bound.WithContext(t.Context())
		cancel()
		for _, c := range []*mpi.Comm{bound, nested} {
			<-c.Context().Done()
			require.ErrorIs(t, blockers["Recv"](c, 0), context.Canceled)
		}
		for _, c := range []*mpi.Comm{world, twin, part} {
			require.NoError(t, c.Context().Err())
			exercise(t, c)
		}
	})
}

func TestCancellingACollectiveRevokesItsCommunicator(t *testing.T) {
	parallel(t)
	leaveOut(t, usesPlainGo)
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		for _, name := range slices.Sorted(maps.Keys(collectiveCalls)) {
			for _, n := range []int{1, 5000} {
				cancelInTheMiddle(t, world, func(c *mpi.Comm) error { return collectiveCalls[name](c, n) })
			}
		}
	})
}

func TestEveryAlgorithmCanBeCancelled(t *testing.T) {
	parallel(t)
	eachSelection(t, func(t *testing.T, s selection) {
		everywhere(t, []int{crowd()}, func(t testing.TB, world *mpi.Comm) {
			for _, name := range s.tunable() {
				cancelInTheMiddle(t, world, func(c *mpi.Comm) error { return collectiveCalls[name](c, 5000) })
			}
		}, s.options...)
	})
}

// cancelInTheMiddle has rank 0 give up on a call that the last rank stays out
// of. The ranks between them have no context, and may finish their part.
func cancelInTheMiddle(t testing.TB, world *mpi.Comm, call func(*mpi.Comm) error) {
	c := dup(t, world)
	require.NoError(t, world.Barrier())
	switch c.Rank() {
	case 0:
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		require.ErrorIs(t, call(c.WithContext(ctx)), context.DeadlineExceeded)
	case c.Size() - 1:
	default:
		if err := call(c); err != nil {
			require.ErrorIs(t, err, mpi.ErrRevoked)
		}
	}
	err := blockers["Recv"](c, 0)
	requireError(t, err, mpi.ErrRevoked, "Recv")
	// Rank 0's notice may need a new connection, and be overtaken by the answer of a rank that has heard it and freed c.
	if c.Rank() == 0 || !strings.Contains(err.Error(), "the receiver has freed it") {
		require.ErrorContains(t, err, "rank 0")
	}
	require.ErrorIs(t, mpi.Send(c, []int{1}, 0, 0), mpi.ErrRevoked)
	require.ErrorIs(t, call(c), mpi.ErrRevoked)
	require.NoError(t, c.Free())
	exercise(t, world)
}

// Under the race detector, the writes after the call find any peer that still
// uses the buffers.
func TestCancelledCollectiveLetsGoOfItsBuffers(t *testing.T) {
	parallel(t)
	eachSelection(t, func(t *testing.T, s selection) {
		everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
			const n = 1100
			out, in := make([]int32, n*world.Size()), make([]int32, n*world.Size())
			rounds := either(underRace, 4, 2)
			for i, name := range slices.Repeat(append(s.tunable(), "Iallreduce"), rounds) {
				round := i / (len(s.tunable()) + 1)
				ctx, cancel := context.WithTimeout(t.Context(), 100*time.Microsecond<<round)
				c := dup(t, world)
				require.NoError(t, world.Barrier())
				var err error
				for bound := c.WithContext(ctx); err == nil; {
					err = sliceCalls[name](bound, out, in, n)
					runtime.Gosched() // or ranks that never wait long keep the timer from a thread for 10 ms
				}
				cancel()
				fill(out, round)
				fill(in, round)
				if !errors.Is(err, mpi.ErrRevoked) {
					require.ErrorIs(t, err, context.DeadlineExceeded)
				}
				require.NoError(t, world.Barrier())
				requirePattern(t, in, round)
			}
		}, s.options...)
	})
}

func TestDoneOfABoundContextLeavesNothingOnTheHeap(t *testing.T) {
	type key struct{}
	lasting, cancel := context.WithCancel(t.Context())
	defer cancel()
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		j.sharingMemory().pass(t, func(t testing.TB, world *mpi.Comm) {
			if world.Rank() > 0 {
				return
			}
			const rounds = 10_000
			before := liveHeap()
			for i := range rounds {
				for _, c := range []*mpi.Comm{
					world.WithContext(lasting), world.WithContext(context.WithValue(lasting, key{}, i)),
					world.WithContext(context.Background()), world.WithContext(t.Context()).WithContext(lasting),
				} {
					require.NotNil(t, c.Context().Done())
				}
			}
			require.Less(t, liveHeap()-before, int64(16*rounds))
		})
	})
}

package mpi_test

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// roomForOne lets a process buffer one long message.
var roomForOne = mpi.WithParam("bsend_limit", "300KiB")

func bsend(t testing.TB, c *mpi.Comm, seed, n, dest, tag int) {
	t.Helper()
	buf := pattern(seed, n)
	require.NoError(t, mpi.Bsend(c, buf, dest, tag))
	clear(buf)
}

// bsendOnceReleased is a long Bsend under roomForOne, after one whose release no call can wait for.
func bsendOnceReleased(t testing.TB, c *mpi.Comm, seed, dest, tag int) {
	t.Helper()
	for buf := pattern(seed, long); ; runtime.Gosched() {
		if err := mpi.Bsend(c, buf, dest, tag); !errors.Is(err, mpi.ErrBuffer) {
			require.NoError(t, err)
			return
		}
	}
}

func TestBsendReturnsBeforeItsReceiveAndKeepsOrder(t *testing.T) {
	parallel(t)
	lengths := []int{long, 0, short, 1 << 20, 2000, waits}
	for _, limit := range []string{"auto", "0"} {
		t.Run("eager_limit "+limit, func(t *testing.T) {
			pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
				var others []mpi.Request
				for i, n := range lengths {
					bsend(t, c, 2*i, n, 1, 0)
					others = append(others, mpi.Isend(c, pattern(2*i+1, short), 1, 0))
				}
				meet()
				meet() // it computes while the other receives
				require.NoError(t, mpi.WaitAll(others...))
			}, func(t testing.TB, c *mpi.Comm, meet func()) {
				meet()
				for i, n := range lengths {
					expect(t, c, 2*i, n, 0, mpi.AnyTag)
					expect(t, c, 2*i+1, short, mpi.AnySource, 0)
				}
				meet()
			}, mpi.WithParam("eager_limit", limit), mpi.WithParam("check", "on"))
		})
	}
}

func TestBsendToItselfAndRoundARing(t *testing.T) {
	parallel(t)
	everywhere(t, []int{1, 2, crowd()}, func(t testing.TB, c *mpi.Comm) {
		left, right := neighbours(c)
		const rounds = 20
		buf := int32s(waits + 2*rounds)
		for round := range rounds {
			longer, shorter := buf[:waits+rounds+round], buf[:waits+rounds-round]
			require.NoError(t, mpi.Bsend(c, fill(longer, round), c.Rank(), 1))
			require.NoError(t, mpi.Bsend(c, fill(shorter, c.Rank()), right, 2))
			require.NoError(t, mpi.Bsend(c, fill(buf, -1), mpi.ProcNull, 0))
			require.Equal(t, len(shorter), wait(t, mpi.Irecv(c, buf, left, 2)).Count)
			requirePattern(t, shorter, left)
			require.Equal(t, len(longer), wait(t, mpi.Irecv(c, buf, c.Rank(), 1)).Count)
			requirePattern(t, longer, round)
		}
	})
}

func TestBsendIsDeliveredAfterItsBodyHasReturned(t *testing.T) {
	parallel(t)
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		c := dup(t, world)
		if c.Rank() > 0 {
			bsend(t, c, c.Rank(), long, 0, 0)
			bsend(t, c, -c.Rank(), 1<<19, 0, 0)
			require.NoError(t, c.Free())
			return
		}
		require.True(t, agreed(t, world, true)) // all others have returned
		for source := 1; source < c.Size(); source++ {
			expect(t, c, source, long, source, 0)
			expect(t, c, -source, 1<<19, source, 0)
		}
	}, mpi.WithParam("check", "on"))
}

func TestBsendPastItsLimitIsAnErrorAndSendsNothing(t *testing.T) {
	parallel(t)
	leaveOut(t, reliesOnTheEngine)
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		bsend(t, c, 1, long, 1, 0)
		requireError(t, mpi.Bsend(c, pattern(2, long), 1, 0), mpi.ErrBuffer, "Bsend on rank 0", "280004 bytes", "bsend_limit is 307200", "bsend_test.go")
		bsend(t, c, 3, short, 1, 0)
		meet()
		for seed := 4; seed < 10; seed++ {
			bsendOnceReleased(t, c, seed, 1, 0)
		}
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		meet()
		expect(t, c, 1, long, 0, 0)
		expect(t, c, 3, short, 0, 0)
		for seed := 4; seed < 10; seed++ {
			expect(t, c, seed, long, 0, 0)
		}
	}, roomForOne)
}

func TestBsendFreesItsCopyOnceReceived(t *testing.T) {
	alone(1, withoutFIFOs).pass(t, func(t testing.TB, c *mpi.Comm) {
		buf := make([]byte, 16<<20)
		before := liveHeap()
		require.NoError(t, mpi.Bsend(c, buf, 0, 0))
		require.InDelta(t, len(buf), liveHeap()-before, 1<<20)
		require.NoError(t, errorOf(mpi.Recv(c, buf, 0, 0)))
		require.InDelta(t, 0, liveHeap()-before, 1<<20)
		runtime.KeepAlive(buf)
	})
}

func TestBsendChecksItsArgumentsAndItsReceiveTheMessage(t *testing.T) {
	var ended *mpi.Comm
	require.NoError(t, alone(1).run(t.Context(), t, func(c *mpi.Comm) error { ended = c; return nil }))
	require.ErrorIs(t, mpi.Bsend(ended, int32s(long), 0, 0), mpi.ErrComm)
	require.ErrorIs(t, mpi.Bsend(nil, int32s(long), 0, 0), mpi.ErrComm)

	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		requireError(t, mpi.Bsend(c, int32s(long), 2, 0), mpi.ErrRank, "Bsend")
		require.ErrorIs(t, mpi.Bsend(c, int32s(long), 1, -1), mpi.ErrTag)
		require.ErrorIs(t, mpi.Bsend(c, []string{"a"}, 1, 0), mpi.ErrType)
		ctx, cancel := context.WithCancel(c.Context())
		for seed := range 3 {
			bsend(t, c.WithContext(ctx), seed, long, 1, 0)
		}
		cancel()
		require.ErrorIs(t, mpi.Bsend(c.WithContext(ctx), int32s(long), 1, 0), context.Canceled)
		meet()
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		meet()
		require.ErrorIs(t, errorOf(mpi.Recv(c, int32s(long-1), 0, 0)), mpi.ErrTruncate)
		require.ErrorIs(t, errorOf(mpi.Recv(c, make([]float64, long), 0, 0)), mpi.ErrType)
		status, err := c.Probe(0, 0)
		require.NoError(t, err)
		require.Equal(t, long, status.Count)
		expect(t, c, 2, long, 0, 0)
	}, mpi.WithParam("check", "on"))
}

func TestBsendThatIsNeverReceivedEndsLikeAnyMessage(t *testing.T) {
	parallel(t)
	leaveOut(t, reliesOnTheEngine)
	lose := func(c *mpi.Comm, dest int) error {
		if c.Rank() > 0 {
			return nil
		}
		return mpi.Bsend(c, int32s(long), dest, 7)
	}
	for name, test := range map[string]struct {
		body func(c *mpi.Comm) error
		text string
	}{
		"the receiver returns first": {func(c *mpi.Comm) error {
			if c.Rank() == 0 {
				_, _ = c.Agree(true)
			}
			return lose(c, 1)
		}, "rank 0 sent tag 7 to rank 1 on the world"},
		"the sender returns first": {func(c *mpi.Comm) error {
			if c.Rank() == 1 {
				_, _ = c.Agree(true)
			}
			return lose(c, 1)
		}, "rank 0 sent tag 7 to rank 1 on the world"},
		"to itself": {func(c *mpi.Comm) error { return lose(c, 0) }, "rank 0 sent tag 7 to rank 0 on the world"},
		"to each other": {func(c *mpi.Comm) error {
			_, right := neighbours(c)
			return mpi.Bsend(c, int32s(long), right, 7)
		}, "sent tag 7"},
		"freed": {func(world *mpi.Comm) error {
			c, err := world.Dup()
			return cmp.Or(err, lose(c, 1), world.Barrier(), c.Free())
		}, "rank 0 sent tag 7 to rank 1 on communicator"},
	} {
		t.Run(name, func(t *testing.T) {
			eachJob(t, fewAndMany(), func(t *testing.T, j job) {
				require.NoError(t, j.run(t.Context(), t, test.body))
				j.opts = []mpi.Option{unwatched, mpi.WithParam("check", "on")}
				requireError(t, j.run(t.Context(), t, test.body), mpi.ErrMismatch, "never received", test.text)
			}, unwatched)
		})
	}
}

func TestBsendWithTheWrongTagShowsInTheDeadlock(t *testing.T) {
	t.Parallel()
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		t.Parallel()
		quicken(t)
		err := j.run(t.Context(), t, func(c *mpi.Comm) error {
			if c.Rank() == 0 {
				return mpi.Bsend(c, int32s(long), 1, 7)
			}
			return errorOf(mpi.Recv(c, int32s(long), 0, 8))
		})
		requireError(t, err, mpi.ErrDeadlock, "rank 1 waits in Recv for rank 0, which has returned", "nearly a match for rank 1: rank 0 sent tag 7")
	})
}

func TestBsendDoesNotHoldUpAJobThatFails(t *testing.T) {
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		require.ErrorIs(t, j.run(t.Context(), t, func(c *mpi.Comm) error {
			_, right := neighbours(c)
			if err := mpi.Bsend(c, int32s(long), right, 0); err != nil || c.Rank() > 0 {
				return err
			}
			_, _ = c.Agree(true)
			return errBoom
		}), errBoom)
	})
}

func TestRevocationReleasesABsend(t *testing.T) {
	pair(t, func(t testing.TB, world *mpi.Comm, meet func()) {
		bsend(t, dup(t, world), 1, long, 1, 0)
		meet()
		bsendOnceReleased(t, world, 2, 1, 0)
	}, func(t testing.TB, world *mpi.Comm, meet func()) {
		c := dup(t, world)
		meet()
		require.NoError(t, c.Revoke())
		expect(t, world, 2, long, 0, 0)
	}, roomForOne, mpi.WithParam("check", "on"))
}

func TestABsendIsReleasedAfterEitherEndHasFailed(t *testing.T) {
	for doomed, name := range []string{"sender", "receiver"} {
		t.Run(name, func(t *testing.T) {
			eachJob(t, []int{3}, func(t *testing.T, j job) {
				require.NoError(t, j.run(t.Context(), t, func(c *mpi.Comm) error {
					if c.Rank() == 0 {
						bsend(t, c, 1, long, 1, 0)
					}
					agreed(t, c, true)
					perishIf(c.Rank() == doomed)
					awaitFailure(t, c, doomed)
					if c.Rank() == 0 {
						require.ErrorIs(t, mpi.Bsend(c, int32s(long), 1, 0), mpi.ErrProcFailed)
					} else if c.Rank() == 1 {
						expect(t, c, 1, long, 0, 0)
					}
					rest := shrink(t, c)
					if rest.Rank() == 0 {
						bsendOnceReleased(t, rest, 2, 1, 0)
					} else {
						expect(t, rest, 2, long, 0, 0)
					}
					return nil
				}))
			}, mpi.WithRecovery(), roomForOne)
		})
	}
}

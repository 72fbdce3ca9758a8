package mpi_test

import (
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestSendCompletesWhileTheReceiverComputes(t *testing.T) {
	parallel(t)
	shortAndLong(t, func(t *testing.T, n int) {
		pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
			meet()
			require.NoError(t, mpi.Ssend(c, pattern(1, n), 1, 0))
			meet()
		}, func(t testing.TB, c *mpi.Comm, meet func()) {
			buf := make([]int32, n)
			r := mpi.Irecv(c, buf, 0, 0)
			meet()
			meet()
			wait(t, r)
			requirePattern(t, buf, 1)
		})
	})
}

func TestReceiveCompletesWhileTheSenderComputes(t *testing.T) {
	parallel(t)
	// The longest is more than a socket's or a FIFO's buffers hold.
	data := pattern(1, 2<<20)
	buf := make([]int32, len(data))
	lengths := []int{short, long, len(data)}
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		for _, n := range lengths {
			r := mpi.Issend(c, data[:n], 1, 0)
			meet()
			meet()
			wait(t, r)
		}
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		clear(buf)
		for _, n := range lengths {
			meet()
			require.NoError(t, errorOf(mpi.Recv(c, buf[:n], 0, 0)))
			meet()
			requirePattern(t, buf[:n], 1)
		}
	})
}

func TestExchangeCompletesWhileOneSideComputes(t *testing.T) {
	parallel(t)
	data := pattern(1, 2<<20)
	exchange := func(t testing.TB, c *mpi.Comm, meanwhile, afterwards func()) {
		buf := make([]int32, len(data))
		send := mpi.Isend(c, data, 1-c.Rank(), 0)
		recv := mpi.Irecv(c, buf, 1-c.Rank(), 0)
		meanwhile()
		require.NoError(t, mpi.WaitAll(send, recv))
		afterwards()
		requirePattern(t, buf, 1)
	}
	pair(t,
		func(t testing.TB, c *mpi.Comm, meet func()) { exchange(t, c, meet, func() {}) },
		func(t testing.TB, c *mpi.Comm, meet func()) { exchange(t, c, func() {}, meet) })
}

func TestBurstArrivesWhileTheSenderComputes(t *testing.T) {
	parallel(t)
	const messages = 2000
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		data, reqs := pattern(1, 256), make([]mpi.Request, messages)
		for i := range reqs {
			reqs[i] = mpi.Isend(c, data, 1, i)
		}
		meet()
		meet()
		require.NoError(t, mpi.WaitAll(reqs...))
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		meet()
		for i := range messages {
			require.Equal(t, i, expect(t, c, 1, 256, 0, mpi.AnyTag).Tag)
		}
		meet()
	})
}

func TestSmallSendsDoNotWaitForTheReceiver(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	const messages, fourKiB = 300, 1024
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		for i := range messages {
			send(t, c, i, fourKiB, 1, 0)
		}
		meet()
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		meet()
		for i := range messages {
			expect(t, c, i, fourKiB, 0, 0)
		}
	})
}

func TestAutomaticEagerLimitIsHigherBetweenProcesses(t *testing.T) {
	leaveOut(t, testsARealJob)
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		limit := map[string]int{
			"process": 4 << 10, "verbs": 8 << 10, "shm": 128 << 10, "shm-copy": 128 << 10,
			"tcp": 128 << 10, "sctp": 128 << 10, "ofi": 8 << 10,
		}[j.name]
		buf := make([]byte, limit+1)
		j.pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
			require.NoError(t, mpi.Send(c, buf[:limit], 1, 0))
			r := mpi.Isend(c, buf, 1, 0)
			requirePending(t, r)
			meet()
			wait(t, r)
		}, func(t testing.TB, c *mpi.Comm, meet func()) {
			meet()
			for _, want := range []int{limit, limit + 1} {
				status, err := mpi.Recv(c, make([]byte, want), 0, 0)
				require.NoError(t, err)
				require.Equal(t, want, status.Count)
			}
		})
	})
}

// Over TCP the end of the last burst is held, and only a timer sends it.
func TestShortBurstArrivesWhileTheSenderComputes(t *testing.T) {
	const bursts, messages = 40, 10
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		reqs := make([]mpi.Request, messages)
		for burst := range bursts {
			for i := range reqs {
				reqs[i] = mpi.Isend(c, pattern(i, short), 1, 0)
			}
			if burst == bursts-1 {
				meet()
			}
			require.NoError(t, mpi.WaitAll(reqs...))
		}
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		for i := range bursts * messages {
			expect(t, c, i%messages, short, 0, 0)
		}
		meet()
	})
}

func TestSendsThatWaitForTheirReceive(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	for name, test := range map[string]struct {
		start  func(c *mpi.Comm, buf []int32, dest, tag int) mpi.Request
		length int
		option mpi.Option
	}{
		"synchronous":             {mpi.Issend[int32], 1, nil},
		"synchronous and empty":   {mpi.Issend[int32], 0, nil},
		"above the limit":         {mpi.Isend[int32], waits, nil},
		"above a lower limit":     {mpi.Isend[int32], 3, mpi.WithParam("eager_limit", "8")},
		"eager_limit 0":           {mpi.Isend[int32], 1, mpi.WithParam("eager_limit", "0")},
		"eager_limit 0 and empty": {mpi.Isend[int32], 0, mpi.WithParam("eager_limit", "0")},
		"no room":                 {mpi.Isend[int32], 100, mpi.WithParam("unexpected_limit", "0")},
	} {
		t.Run(name, func(t *testing.T) {
			pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
				r := test.start(c, pattern(1, test.length), 1, 0)
				meet()
				requirePending(t, r)
				meet()
				wait(t, r)
			}, func(t testing.TB, c *mpi.Comm, meet func()) {
				require.NoError(t, errorOf(c.Probe(0, 0)))
				meet()
				meet()
				expect(t, c, 1, test.length, 0, 0)
			}, test.option)
		})
	}
}

func TestAcceptedSendOutlivesItsSender(t *testing.T) {
	leaveOut(t, usesPlainGo)
	const messages = 200
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		var senders sync.WaitGroup
		senders.Add(j.ranks - 1)
		j.sharingMemory().pass(t, func(t testing.TB, world *mpi.Comm) {
			if world.Rank() > 0 {
				defer senders.Done()
				for i := range messages {
					send(t, world, i, 1024, 0, 0)
				}
				return
			}
			senders.Wait()
			for source := 1; source < j.ranks; source++ {
				for i := range messages {
					expect(t, world, i, 1024, source, 0)
				}
			}
		})
	})
}

func TestFloodPastTheUnexpectedLimitArrivesInOrder(t *testing.T) {
	parallel(t)
	const messages = 2000
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		buf := make([]int32, 100)
		if world.Rank() > 0 {
			for i := range messages {
				require.NoError(t, mpi.Send(world, fill(buf, i), 0, 0))
			}
			return
		}
		for source := 1; source < world.Size(); source++ {
			for i := range messages {
				require.NoError(t, errorOf(mpi.Recv(world, buf, source, 0)))
				requirePattern(t, buf, i)
			}
		}
	}, mpi.WithParam("unexpected_limit", "64KiB"))
}

// The receiver sleeps until the sender has had to wait, which the sender learns
// from a send that is still pending after a round trip.
func TestSleepingReceiverHoldsNoMoreThanTheUnexpectedLimit(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	const limit, size = 256 << 10, 1 << 10
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		buf := make([]int32, size/4)
		for accepted := 0; ; accepted++ {
			require.LessOrEqual(t, accepted*size, limit)
			r := mpi.Isend(c, fill(buf, accepted), 1, 0)
			require.NoError(t, mpi.Ssend(c, []int{accepted}, 1, 1))
			if _, done, err := r.Test(); done {
				require.NoError(t, err)
				continue
			}
			require.Greater(t, accepted, 10)
			require.NoError(t, mpi.Ssend(c, []int{-1}, 1, 1))
			wait(t, r)
			break
		}
		meet()
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		sent := -1
		for last := []int{0}; last[0] >= 0; sent++ {
			require.NoError(t, errorOf(mpi.Recv(c, last, 0, 1)))
		}
		for i := range sent {
			expect(t, c, i, size/4, 0, 0)
		}
		meet()
	}, mpi.WithParam("unexpected_limit", strconv.Itoa(limit)))
}

func TestManySendersAtOnceStayWithinTheUnexpectedLimit(t *testing.T) {
	const senders, size, share = 500, 64 << 10, 4 << 20
	data := make([]byte, size)
	var accepted atomic.Int64
	require.NoError(t, mpi.Run(t.Context(), 2*senders, func(world *mpi.Comm) error {
		if world.Rank() >= senders {
			return world.Barrier()
		}
		r := mpi.Isend(world, data, senders+world.Rank(), 0)
		if _, done, _ := r.Test(); done {
			accepted.Add(1)
		}
		return world.Barrier()
	}, mpi.WithLayout(2, 1), mpi.WithParam("unexpected_limit", fmt.Sprint(2*share))))
	require.Positive(t, accepted.Load())
	require.LessOrEqual(t, accepted.Load(), int64(share/size))
}

func TestEnvelopesFlowPastTheUnexpectedLimit(t *testing.T) {
	parallel(t)
	leaveOut(t, takesLong)
	const messages = 100_000
	data, got, reqs := pattern(1, messages), make([]int32, messages), make([]mpi.Request, messages)
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		if j.name == "shm-copy" {
			t.Skip("these envelopes take the same way as on the shm layout")
		}
		j.pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
			for i := range reqs {
				reqs[i] = mpi.Isend(c, data[i:i+1], 1, i)
			}
			require.NoError(t, mpi.WaitAll(reqs...))
		}, func(t testing.TB, c *mpi.Comm, _ func()) {
			clear(got)
			wait(t, mpi.Irecv(c, got[messages-1:], 0, messages-1))
			rest := make([]mpi.Request, 0, 1000)
			for i := range messages - 1 {
				rest = append(rest, mpi.Irecv(c, got[i:i+1], 0, mpi.AnyTag))
				if len(rest) == cap(rest) {
					require.NoError(t, mpi.WaitAll(rest...))
					rest = rest[:0]
				}
			}
			require.NoError(t, mpi.WaitAll(rest...))
			requirePattern(t, got, 1)
		})
	}, mpi.WithParam("unexpected_limit", "64KiB"))
}

// The pair comes to poll, and then has to give that up.
func TestABusyPairAmongIdleRanksRejoinsThem(t *testing.T) {
	alone(crowd()).pass(t, func(t testing.TB, c *mpi.Comm) {
		for range 2 {
			for i, peer := 0, 1-c.Rank(); i < 20_000 && peer >= 0; i++ {
				got := []int{-1}
				if _, err := mpi.Sendrecv(c, []int{i}, peer, 0, got, peer, 0); err != nil || got[0] != i {
					t.Fatalf("exchange %d brought %d and the error %v", i, got[0], err)
				}
			}
			require.NoError(t, c.Barrier())
			for range 20 {
				exercise(t, c)
			}
		}
	})
}

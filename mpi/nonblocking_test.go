package mpi_test

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mpigo/mpigo/mpi"
)

// Each rank waits in an order of its own, and blocking calls come in between.
func TestManyCollectivesInFlight(t *testing.T) {
	parallel(t)
	leaveOut(t, usesPlainGo)
	for _, check := range []string{"off", "on"} {
		everywhere(t, []int{2, 3, 13}, func(t testing.TB, c *mpi.Comm) {
			var reqs []mpi.Request
			var verify []func()
			for k := range 12 {
				n, root := []int{1, 300, 3001}[k%3], k%c.Size()
				sum, copied, all := pattern(k, n), pattern(k+c.Rank(), n), make([]int32, n*c.Size())
				reqs = append(reqs, mpi.Iallreduce(c, sum, sum, mpi.Sum), mpi.Ibcast(c, copied, root), c.Ibarrier(),
					mpi.Iallgather(c, pattern(k+c.Rank(), n), all))
				verify = append(verify, func() {
					requireEach(t, sum, func(i int) int32 { return int32(c.Size()) * element(k, i) })
					requirePattern(t, copied, k+root)
					requireEach(t, all, func(i int) int32 { return element(k+i/n, i%n) })
				})
				if k%5 == 0 {
					exercise(t, c)
				}
			}
			rand.New(rand.NewPCG(0, uint64(c.Rank()))).Shuffle(len(reqs), reflect.Swapper(reqs))
			for i, r := range reqs[:10] {
				status, err := completions[slices.Sorted(maps.Keys(completions))[i%len(completions)]](r)
				require.NoError(t, err)
				require.Zero(t, status)
			}
			require.NoError(t, errorOfBoth(mpi.WaitAny(reqs[10:])))
			require.NoError(t, mpi.WaitAll(reqs[10:]...))
			for _, v := range verify {
				v()
			}
			require.ErrorIs(t, errorOf(reqs[0].Wait()), mpi.ErrRequest)
		}, mpi.WithParam("check", check))
	}
}

// Only the last rank calls the library, and it needs several steps of every other.
func TestCollectivesAdvanceWhileTheCallerComputes(t *testing.T) {
	leaveOut(t, usesPlainGo)
	for _, n := range []int{2, long} {
		eachJob(t, []int{2, 3, crowd()}, func(t *testing.T, j job) {
			var finished atomic.Bool
			j.sharingMemory().pass(t, func(t testing.TB, c *mpi.Comm) {
				runtime.LockOSThread() // as a caller that uses a graphics or GPU library does
				defer runtime.UnlockOSThread()
				sum := pattern(0, n)
				reqs := []mpi.Request{mpi.Iallreduce(c, sum, sum, mpi.Sum), c.Ibarrier()}
				for c.Rank() != c.Size()-1 && !finished.Load() && c.Context().Err() == nil {
					runtime.Gosched()
				}
				require.NoError(t, mpi.WaitAll(reqs...))
				finished.Store(true)
				requireEach(t, sum, func(i int) int32 { return int32(c.Size()) * element(0, i) })
			})
		})
	}
}

func TestACollectiveMovesBetweenLockedThreads(t *testing.T) {
	leaveOut(t, usesPlainGo)
	everywhere(t, fewAndMany(), func(t testing.TB, c *mpi.Comm) {
		for round := range 4 {
			sum := pattern(round, short)
			var r mpi.Request
			for step, do := range []func(){func() { r = mpi.Iallreduce(c, sum, sum, mpi.Sum) }, func() { wait(t, r) }} {
				together(1, func(int) {
					if round>>step&1 == 0 {
						runtime.LockOSThread()
						defer runtime.UnlockOSThread()
					}
					do()
				})
			}
			requireEach(t, sum, func(i int) int32 { return int32(c.Size()) * element(round, i) })
		}
	})
}

// A bubble's clock stands still while a rank polls, so no timer can advance the collective.
func TestCollectivesAdvanceWhileTheCallerPollsForSomethingElse(t *testing.T) {
	for name, poller := range map[string]func(c *mpi.Comm) (arrived func() bool){
		"Iprobe": func(c *mpi.Comm) func() bool {
			return func() bool {
				_, found, _ := c.Iprobe(1, 0)
				return found && errorOf(mpi.Recv(c, []int{}, 1, 0)) == nil
			}
		},
		"Test": func(c *mpi.Comm) func() bool {
			r := mpi.Irecv(c, []int{}, 1, 0)
			return func() bool {
				_, done, _ := r.Test()
				return done
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				started := make(chan struct{})
				require.NoError(t, mpi.Run(t.Context(), 2, func(c *mpi.Comm) error {
					if c.Rank() == 1 {
						<-started
						return cmp.Or(mpi.WaitAll(c.Ibarrier()), mpi.Send(c, []int{}, 0, 0))
					}
					barrier := c.Ibarrier()
					close(started)
					for arrived := poller(c); !arrived(); {
						runtime.Gosched()
					}
					return mpi.WaitAll(barrier)
				}, mpi.WithParam("check", "on")))
			})
		})
	}
}

func TestStartingACollectiveNeverWaits(t *testing.T) {
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		r := c.Ibarrier()
		requirePending(t, r)
		meet()
		wait(t, r)
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		meet()
		wait(t, c.Ibarrier())
	}, mpi.WithParam("check", "on"))
}

func TestFreeLetsACollectiveFinish(t *testing.T) {
	pair(t, func(t testing.TB, parent *mpi.Comm, meet func()) {
		c, sum := dup(t, parent), pattern(0, long)
		r := mpi.Iallreduce(c, sum, sum, mpi.Sum)
		require.NoError(t, c.Free())
		require.ErrorIs(t, mpi.WaitAll(c.Ibarrier()), mpi.ErrComm)
		meet()
		wait(t, r)
		requireEach(t, sum, func(i int) int32 { return 2 * element(0, i) })
	}, func(t testing.TB, parent *mpi.Comm, meet func()) {
		c, sum := dup(t, parent), pattern(0, long)
		meet()
		wait(t, mpi.Iallreduce(c, sum, sum, mpi.Sum))
	})
}

func TestTheListOfPartsIsFreeOnceACollectiveHasStarted(t *testing.T) {
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		all := make([]int32, 2*short)
		parts := evenParts(all, short)
		r := mpi.Igatherv(c, pattern(0, short), parts, 0)
		clear(parts)
		meet()
		wait(t, r)
		requirePattern(t, all[short:], 1)
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		meet()
		wait(t, mpi.Igatherv(c, pattern(1, short), nil, 0))
	})
}

func TestCancellingARequestRevokesOnlyAnUnfinishedCollective(t *testing.T) {
	leaveOut(t, usesPlainGo)
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		c := dup(t, world)
		finished := c.Ibarrier()
		<-finished.Done()
		finished.Cancel()
		wait(t, finished)
		exercise(t, c)
		require.NoError(t, world.Barrier())
		if c.Rank() == 0 {
			r := c.Ibarrier()
			r.Cancel()
			require.Equal(t, context.Canceled, errorOf(r.Wait()))
		}
		requireError(t, blockers["Recv"](c, 0), mpi.ErrRevoked, "rank 0 cancelled Ibarrier")
		exercise(t, world)
	})
}

func TestARankThatReturnsCancelsItsCollectives(t *testing.T) {
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		goroutines, sums := goleak.IgnoreCurrent(), make([][]int32, j.ranks)
		j.sharingMemory().pass(t, func(t testing.TB, world *mpi.Comm) {
			c := dup(t, world)
			require.NoError(t, world.Barrier())
			sums[c.Rank()] = pattern(0, long)
			if c.Rank() == 0 {
				requireError(t, blockers["Recv"](c, 0), mpi.ErrRevoked)
				return
			}
			mpi.Iallreduce(c, sums[c.Rank()], sums[c.Rank()], mpi.Sum)
			c.Ibarrier()
		})
		for _, sum := range sums {
			clear(sum) // the race detector finds anyone who still uses it
		}
		require.NoError(t, goleak.Find(goroutines))
	})
}

func TestAnOperatorThatFailsInTheBackgroundEndsTheJob(t *testing.T) {
	for want, fail := range map[string]func(){"panic: oh no": func() { panic("oh no") }, "Goexit": runtime.Goexit} {
		op := mpi.NewOp(func(a, _ int) int { fail(); return a })
		eachJob(t, fewAndMany(), func(t *testing.T, j job) {
			err := j.run(t.Context(), t, func(c *mpi.Comm) error {
				assert.ErrorIs(t, mpi.WaitAll(mpi.Iallreduce(c, []int{1}, []int{0}, op)), mpi.ErrAborted)
				return nil
			})
			require.ErrorContains(t, err, want)
		})
	}
}

// The bubble's clock moves only if the ranks that have returned are asleep.
func TestARankThatReturnsSleepsWhileAnOperatorHasItsBuffers(t *testing.T) {
	bubble(t, func(t *testing.T) {
		combining := make(chan struct{})
		started := sync.OnceFunc(func() { close(combining) })
		slow := mpi.NewOp(func(a, _ int) int { started(); time.Sleep(time.Second); return a })
		alone(crowd(), mpi.WithParam("coll_allreduce", "combining")).pass(t, func(_ testing.TB, c *mpi.Comm) {
			mpi.Iallreduce(c, []int{1}, []int{0}, slow)
			<-combining
		})
	})
}

package mpi_test

import (
	"context"
	"iter"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// A loop yields the results of all of reqs.
type loop = func(reqs []mpi.Request) iter.Seq2[int, mpi.Result]

func isLive(r mpi.Request) bool { return r != mpi.Request{} }

var loops = map[string]loop{
	"WaitEach": mpi.WaitEach,
	"TestEach": func(reqs []mpi.Request) iter.Seq2[int, mpi.Result] {
		return func(yield func(int, mpi.Result) bool) {
			for slices.ContainsFunc(reqs, isLive) {
				for i, result := range mpi.TestEach(reqs) {
					if !yield(i, result) {
						return
					}
				}
			}
		}
	},
	"WaitAny": func(reqs []mpi.Request) iter.Seq2[int, mpi.Result] {
		return func(yield func(int, mpi.Result) bool) {
			for {
				i, status, err := mpi.WaitAny(reqs)
				if i == mpi.Undefined || !yield(i, mpi.Result{Status: status, Err: err}) {
					return
				}
			}
		}
	},
}

func eachLoop(t *testing.T, test func(t *testing.T, each loop)) {
	for name, each := range loops {
		t.Run(name, func(t *testing.T) { test(t, each) })
	}
}

// unwatched is for a test of progress. The deadlock watcher would drain the mailboxes of a job that stalls.
var unwatched = mpi.WithParam("deadlock", "off")

// collect runs a loop, which must zero each request and yield it once.
func collect(t testing.TB, each loop, reqs []mpi.Request) map[int]mpi.Result {
	results := make(map[int]mpi.Result)
	for i, result := range each(reqs) {
		require.Zero(t, reqs[i])
		require.NotContains(t, results, i)
		results[i] = result
	}
	require.False(t, slices.ContainsFunc(reqs, isLive))
	return results
}

// irecvs posts one from source for each of n tags.
func irecvs(c *mpi.Comm, source, n int) []mpi.Request {
	reqs := make([]mpi.Request, n)
	for tag := range reqs {
		reqs[tag] = mpi.Irecv(c, int32s(short), source, tag)
	}
	return reqs
}

func TestLoopsTakeEveryKindOfRequest(t *testing.T) {
	parallel(t)
	eachLoop(t, func(t *testing.T, each loop) {
		everywhere(t, []int{1, 2, crowd()}, func(t testing.TB, c *mpi.Comm) {
			other := dup(t, c)
			left, right := neighbours(c)
			small, large, again, sum := int32s(short), int32s(1<<19), int32s(long), int32s(1)
			ctx, cancel := context.WithCancel(c.Context())
			reqs := append(mpi.StartAll(mpi.RecvInit(c, again, left, 1), mpi.SendInit(c, pattern(3, long), right, 1)),
				mpi.Request{},
				mpi.Irecv(c, small, left, 0), mpi.Isend(c, pattern(1, short), right, 0),
				mpi.Irecv(other, large, mpi.AnySource, 0), mpi.Issend(other, pattern(2, 1<<19), right, 0),
				mpi.Iallreduce(c, []int32{1}, sum, mpi.Sum), other.Ibarrier(),
				mpi.Irecv(c, int32s(1), mpi.ProcNull, 0), mpi.Isend(c, int32s(1), mpi.ProcNull, 0),
				mpi.Irecv(c, int32s(1), left, 98), mpi.Irecv(c.WithContext(ctx), int32s(1), left, 99),
				mpi.Isend(c, int32s(1), c.Size(), 0), mpi.Isend(nil, int32s(1), 0, 0),
			)
			reqs[11].Cancel()
			cancel()
			results := collect(t, each, reqs)
			require.Len(t, results, len(reqs)-1)
			failures := map[int]error{11: context.Canceled, 12: context.Canceled, 13: mpi.ErrRank, 14: mpi.ErrComm}
			statuses := map[int]mpi.Status{
				0: {Source: left, Tag: 1, Count: long}, 3: {Source: left, Count: short}, 5: {Source: left, Count: 1 << 19},
				9: {Source: mpi.ProcNull, Tag: mpi.AnyTag},
			}
			for i, result := range results {
				require.ErrorIs(t, result.Err, failures[i], i)
				require.Equal(t, statuses[i], result.Status, i)
			}
			requirePattern(t, small, 1)
			requirePattern(t, large, 2)
			requirePattern(t, again, 3)
			require.EqualValues(t, c.Size(), sum[0])
		}, mpi.WithParam("check", "on"))
	})
}

func TestLoopsYieldEachRequestAsItCompletes(t *testing.T) {
	parallel(t)
	order := rand.New(rand.NewPCG(1, 2)).Perm(100)
	eachLoop(t, func(t *testing.T, each loop) {
		pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
			var got []int
			for i, result := range each(irecvs(c, 1, len(order))) {
				require.Equal(t, mpi.Result{Status: mpi.Status{Source: 1, Tag: i, Count: short}}, result)
				got = append(got, i)
				send(t, c, i, 1, 1, 0)
			}
			require.Equal(t, order, got)
		}, func(t testing.TB, c *mpi.Comm, _ func()) {
			for _, tag := range order {
				send(t, c, 0, short, 0, tag)
				expect(t, c, tag, 1, 0, 0)
			}
		})
	})
}

func TestLoopsCompleteSendsToARankThatComputes(t *testing.T) {
	parallel(t)
	eachLoop(t, func(t *testing.T, each loop) {
		pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
			meet()
			results := collect(t, each, []mpi.Request{mpi.Issend(c, int32s(short), 1, 0), mpi.Issend(c, int32s(short), 1, 1)})
			require.Equal(t, map[int]mpi.Result{0: {}, 1: {}}, results)
			meet()
		}, func(t testing.TB, c *mpi.Comm, meet func()) {
			reqs := irecvs(c, 0, 2)
			meet()
			meet()
			require.NoError(t, mpi.WaitAll(reqs...))
		}, unwatched)
	})
}

func TestLeavingALoopLeavesTheOtherRequestsUsable(t *testing.T) {
	eachLoop(t, func(t *testing.T, each loop) {
		alone(1, mpi.WithParam("check", "on")).pass(t, func(t testing.TB, c *mpi.Comm) {
			for name, complete := range completions {
				reqs := irecvs(c, 0, 6)
				send(t, c, 0, short, 0, 3)
				send(t, c, 0, short, 0, 4)
				for range each(reqs) {
					break
				}
				require.PanicsWithValue(t, errBoom, func() {
					for range each(reqs) {
						panic(errBoom)
					}
				})
				require.False(t, slices.ContainsFunc(reqs[3:5], isLive))
				send(t, c, 0, short, 0, 1)
				status, err := complete(reqs[1])
				require.NoError(t, err, name)
				require.Equal(t, 1, status.Tag)
				reqs[1] = mpi.Request{}
				reqs[0].Cancel()
				send(t, c, 0, short, 0, 2)
				send(t, c, 0, short, 0, 5)
				slices.Reverse(reqs)
				results := collect(t, each, reqs)
				require.Equal(t, []int{0, 3, 5}, slices.Sorted(maps.Keys(results)))
				require.Equal(t, []int{5, 2}, []int{results[0].Tag, results[3].Tag})
				require.ErrorIs(t, results[5].Err, context.Canceled)
			}
		})
	})
}

func TestWaitEachLetsItsBodyUseTheOtherRequests(t *testing.T) {
	alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
		reqs := irecvs(c, 0, 7)
		var moved []mpi.Request
		results := make(map[int]mpi.Result)
		send(t, c, 0, short, 0, 3)
		for i, result := range mpi.WaitEach(reqs) {
			results[i] = result
			if i != 3 {
				continue
			}
			for _, tag := range []int{1, 2, 6} {
				send(t, c, 0, short, 0, tag)
			}
			wait(t, reqs[1])
			wait(t, reqs[2])
			reqs[2] = mpi.Request{}
			reqs[4].Cancel()
			moved = []mpi.Request{reqs[0], reqs[5]}
			reqs[0], reqs[5] = mpi.Request{}, mpi.Isend(c, int32s(short), 0, 0)
			require.Len(t, collect(t, mpi.WaitEach, reqs[6:]), 1)
		}
		require.Equal(t, []int{1, 3, 4}, slices.Sorted(maps.Keys(results)))
		requireError(t, results[1].Err, mpi.ErrRequest, "WaitEach on rank 0", "request_each_test.go")
		require.ErrorIs(t, results[4].Err, context.Canceled)

		require.Equal(t, map[int]mpi.Result{5: {}}, collect(t, mpi.WaitEach, reqs))
		send(t, c, 0, short, 0, 5)
		require.NoError(t, mpi.WaitAll(moved...))
	})
}

func TestWaitEachWaitsForARequestStoredAtItsIndex(t *testing.T) {
	leaveOut(t, takesLong)
	everywhere(t, fewAndMany(), func(t testing.TB, c *mpi.Comm) {
		const rounds = 30
		if c.Rank() > 0 {
			for round := range rounds {
				send(t, c, 0, 1, 0, round)
			}
			return
		}
		// The first request is always complete, and comes from a rank that cannot wait.
		reqs, served, left := make([]mpi.Request, c.Size()), make([]int, c.Size()), c.Size()-1
		for i := range reqs {
			reqs[i] = mpi.Irecv(nil, int32s(1), 0, 0)
		}
		for i, result := range mpi.WaitEach(reqs) {
			switch {
			case i == 0 && left > 0:
				reqs[i] = mpi.Irecv(c, int32s(1), mpi.ProcNull, 0)
				runtime.Gosched()
			case i == 0:
			case served[i] == rounds:
				left--
			default:
				require.True(t, served[i] == 0 || result.Tag == served[i]-1, result)
				reqs[i] = mpi.Irecv(c, int32s(1), i, mpi.AnyTag)
				served[i]++
			}
		}
		require.Zero(t, left)
	}, unwatched)
}

func TestTestEachNeverWaits(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		require.Empty(t, maps.Collect(mpi.TestEach(nil)))
		require.Empty(t, maps.Collect(mpi.WaitEach(make([]mpi.Request, 2))))
		reqs := append(irecvs(c, 1, 3), mpi.Issend(c, int32s(1), 1, 0), c.Ibarrier())
		require.Empty(t, maps.Collect(mpi.TestEach(reqs)))
		meet()
		expect(t, c, 0, short, 1, 9)
		require.Equal(t, map[int]mpi.Result{1: {Status: mpi.Status{Source: 1, Tag: 1, Count: short}}}, maps.Collect(mpi.TestEach(reqs)))
		meet()
		require.NoError(t, mpi.WaitAll(reqs...))
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		meet()
		send(t, c, 0, short, 0, 1)
		send(t, c, 0, short, 0, 9)
		meet()
		send(t, c, 0, short, 0, 0)
		send(t, c, 0, short, 0, 2)
		require.NoError(t, mpi.WaitAll(mpi.Irecv(c, int32s(1), 0, 0), c.Ibarrier()))
	})
}

func TestLoopsTakeRequestsOfSeveralRanks(t *testing.T) {
	leaveOut(t, usesPlainGo)
	eachLoop(t, func(t *testing.T, each loop) {
		eachJob(t, []int{3}, func(t *testing.T, j job) {
			handed, finished := make(chan []mpi.Request), make(chan struct{})
			require.NoError(t, j.run(t.Context(), t, func(c *mpi.Comm) error {
				switch c.Rank() {
				case 0:
					defer close(finished)
					reqs := append(irecvs(c, 2, 4), <-handed...)
					send(t, c, 0, 1, 2, 0)
					results := collect(t, each, reqs)
					assert.Len(t, results, 8)
					for i, result := range results {
						assert.Equal(t, mpi.Result{Status: mpi.Status{Source: 2, Tag: i % 4, Count: short}}, result)
					}
				case 1:
					handed <- irecvs(c, 2, 4)
					<-finished
				case 2:
					expect(t, c, 0, 1, 0, 0)
					for i := range 8 {
						if err := mpi.Ssend(c, int32s(short), i%2, i/2); err != nil {
							return err
						}
					}
				}
				return nil
			}))
		})
	})
}

func TestLoopsOnManyGoroutinesGiveEachResultOnce(t *testing.T) {
	leaveOut(t, usesPlainGo)
	const n, goroutines = 60, 4
	eachLoop(t, func(t *testing.T, each loop) {
		pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
			reqs, taken := irecvs(c, 1, n), make(chan int, n*goroutines)
			var group sync.WaitGroup
			for range goroutines {
				group.Go(func() {
					for _, result := range each(slices.Clone(reqs)) {
						if result.Err == nil {
							taken <- result.Tag
						} else {
							assert.ErrorIs(t, result.Err, mpi.ErrRequest)
						}
					}
				})
			}
			group.Wait()
			require.Len(t, taken, n)
		}, func(t testing.TB, c *mpi.Comm, _ func()) {
			for _, tag := range rand.Perm(n) {
				require.NoError(t, mpi.Ssend(c, int32s(short), 0, tag))
			}
		})
	})
}

func TestWaitAnyFollowsASliceThatChanges(t *testing.T) {
	alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
		random := rand.New(rand.NewPCG(3, 4))
		var reqs []mpi.Request
		tags := make(map[mpi.Request]int)
		for tag := 0; tag < 2000; {
			for range random.IntN(3) + max(1-len(reqs), 0) {
				r := mpi.Irecv(c, int32s(short), 0, tag)
				reqs, tags[r] = slices.Insert(reqs, random.IntN(len(reqs)+1), r), tag
				tag++
			}
			want := random.IntN(len(reqs))
			wantTag := tags[reqs[want]]
			send(t, c, 0, short, 0, wantTag)
			from := random.IntN(want + 1)
			i, status, err := mpi.WaitAny(reqs[from : want+1+random.IntN(len(reqs)-want)])
			require.NoError(t, err)
			require.Equal(t, []int{want, wantTag}, []int{from + i, status.Tag})
			reqs = slices.Delete(reqs, want, want+1)
		}
	})
}

func TestWaitEachOutlivesAFailedPeer(t *testing.T) {
	eachJob(t, []int{3}, func(t *testing.T, j job) {
		require.NoError(t, j.run(t.Context(), t, func(c *mpi.Comm) error {
			if c.Rank() > 0 {
				expect(t, c, 0, 1, 0, 0)
				perishIf(c.Rank() == 1)
				return mpi.Send(c, int32s(short), 0, 0)
			}
			reqs := slices.Concat(irecvs(c, 1, 1), irecvs(c, 2, 1))
			send(t, c, 0, 1, 1, 0)
			for i, result := range mpi.WaitEach(reqs) {
				assert.ErrorIs(t, result.Err, either(i == 0, nil, mpi.ErrProcFailed))
				if i == 0 {
					send(t, c, 0, 1, 2, 0)
				}
			}
			return errorOf(c.Shrink())
		}))
	}, mpi.WithRecovery())
}

func TestStartAllReportsEachRefusalInItsPlace(t *testing.T) {
	alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
		require.Empty(t, mpi.StartAll())
		buf := int32s(short)
		receive := mpi.RecvInit(c, buf, 0, 0)
		results := collect(t, mpi.WaitEach, mpi.StartAll(receive, nil, receive, mpi.SendInit(c, pattern(1, short), 0, 0)))
		for i, want := range []error{nil, mpi.ErrRequest, mpi.ErrRequest, nil} {
			require.ErrorIs(t, results[i].Err, want)
		}
		requirePattern(t, buf, 1)
	})
}

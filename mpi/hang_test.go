package mpi_test

import (
	"cmp"
	"context"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/logs"
	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/mpi"
)

// A journal keeps what a job logs.
type journal struct {
	mu      sync.Mutex
	records []string
	first   chan struct{} // closed with the first record
}

func newJournal() *journal { return &journal{first: make(chan struct{})} }

func (j *journal) option() mpi.Option {
	return mpi.WithLogger(slog.New(logs.Plain(func(text string) {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.records = append(j.records, text)
		if len(j.records) == 1 {
			close(j.first)
		}
	})))
}

func (j *journal) all() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.records)
}

// untilSuspected runs a job until it logs, and then ends its context.
func (j job) untilSuspected(t *testing.T, body func(*mpi.Comm) error) (logged []string, err error) {
	log := newJournal()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		select {
		case <-log.first:
			cancel()
		case <-ctx.Done():
		}
	}()
	j.opts = append(slices.Clip(j.opts), log.option())
	err = j.run(ctx, t, body)
	return log.all(), err
}

func receiveFromRight(c *mpi.Comm) error {
	_, right := neighbours(c)
	return errorOf(mpi.Recv(c, int32s(1), right, 0)) // ring
}

// beside has rank 0 start a goroutine that lasts as long as the job, and then all wait for each other.
func beside(goroutine func(ctx context.Context)) func(*mpi.Comm) error {
	return func(c *mpi.Comm) error {
		if c.Rank() == 0 {
			go goroutine(c.Context())
		}
		return receiveFromRight(c)
	}
}

func awaitEnd(ctx context.Context) error {
	<-ctx.Done() // end
	return nil
}

// rankZeroElsewhere has the other ranks wait for rank 0, which does something else.
func rankZeroElsewhere(elsewhere func(c *mpi.Comm) error) func(*mpi.Comm) error {
	return func(c *mpi.Comm) error {
		if c.Rank() == 0 {
			return elsewhere(c)
		}
		return c.Barrier() // barrier
	}
}

func atDepth(depth int, f func() error) error {
	if depth == 0 {
		return f()
	}
	return atDepth(depth-1, f)
}

const (
	ringReport = `rank 0 waits for rank 1, which waits for rank 2, which waits for rank 3, which waits for rank 0: a cycle
  ranks 0-2: Recv from the next rank with tag 0 on the world, at ring
  rank 3: Recv from rank 0 with tag 0 on the world, at ring`
	elsewhereReport = `rank 1 waits in Barrier for rank 0, which is blocked outside the library
  ranks 1-3: Barrier, collective 1 on the world, at barrier
  rank 0: blocked receiving from a channel, at end`
)

// hangs are jobs that never go on, although nothing proves it. Each makes the body for one job.
var hangs = map[string]struct {
	body func() func(*mpi.Comm) error
	text string
}{
	"cycle": {always(receiveFromRight), ringReport},
	"beside a ticker": {always(beside(func(ctx context.Context) {
		for ticks := time.Tick(pace.Watch.Of(10 * time.Millisecond)); ctx.Err() == nil; {
			<-ticks
		}
	})), ringReport},
	"beside a sleeper": {always(beside(func(ctx context.Context) { _ = sleepThrough(ctx, nil) })), ringReport},
	"beside a server": {always(beside(func(ctx context.Context) {
		defer httptest.NewServer(http.NotFoundHandler()).Close()
		<-ctx.Done()
	})), ringReport},
	"under a context that can be cancelled": {always(func(c *mpi.Comm) error {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		return receiveFromRight(c.WithContext(ctx))
	}), ringReport},
	"beside a receive that keeps timing out": {always(func(c *mpi.Comm) error {
		go func() {
			for c.Context().Err() == nil {
				ctx, cancel := context.WithTimeout(c.Context(), pace.Watch.Of(300*time.Millisecond))
				_ = get(c.WithContext(ctx), 1, mpi.AnySource, 5)
				cancel()
			}
		}()
		return receiveFromRight(c)
	}), "  ranks 0-2: Recv from the next rank with tag 0 on the world, at ring"},
	"in a select on Done": {always(func(c *mpi.Comm) error {
		r := mpi.Irecv(c, int32s(1), (c.Rank()+1)%c.Size(), 0)
		select { // select
		case <-r.Done():
		case <-c.Context().Done():
		}
		return errorOf(r.Wait())
	}), `every rank that has not returned is blocked outside the library
  ranks 0-3: blocked in a select, at select`},
	"on a mutex held over Barrier": {func() func(*mpi.Comm) error {
		var mu sync.Mutex
		mu.Lock()
		return func(c *mpi.Comm) error {
			if c.Rank() != 2 {
				mu.Lock() // lock
			}
			defer mu.Unlock()
			return c.Barrier() // barrier
		}
	}, `for rank ?, which is blocked outside the library
  rank 2: Barrier, collective 1 on the world, at barrier
  ranks 0-1,3: blocked on a mutex, at lock`},
	"each in a place of its own": {always(func(c *mpi.Comm) error {
		var group sync.WaitGroup
		group.Add(1)
		context.AfterFunc(c.Context(), group.Done)
		switch c.Rank() {
		case 1:
			group.Wait() // wait
		case 2:
			return awaitEnd(c.Context())
		case 3:
			full := make(chan int)
			context.AfterFunc(c.Context(), func() { <-full })
			full <- 1 // send
		}
		return nil
	}), `every rank that has not returned is blocked outside the library
  rank 1: blocked on a WaitGroup, at wait
  rank 2: blocked receiving from a channel, at end
  rank 3: blocked sending on a channel, at send
  rank 0: returned`},
	"with an iterator open": {always(rankZeroElsewhere(func(c *mpi.Comm) error {
		next, stop := iter.Pull(slices.Values([]int{1, 2}))
		defer stop()
		next()
		return awaitEnd(c.Context())
	})), elsewhereReport},
	"joining a helper that waits, beside a sleeper": {always(func(c *mpi.Comm) error {
		go sleepThrough(c.Context(), nil) //nolint:errcheck // it has none
		return joiningAHelper(func(_ context.Context, c *mpi.Comm) error { return receiveFromRight(c) })(c.Context(), c)
	}), ringReport + "\n  ranks 0-3: blocked on a WaitGroup"},
	"without its labels": {always(rankZeroElsewhere(func(c *mpi.Comm) error {
		pprof.SetGoroutineLabels(context.Background())
		return awaitEnd(c.Context())
	})), "blocked"},
	"deep in a recursion": {always(rankZeroElsewhere(func(c *mpi.Comm) error {
		return atDepth(1000, func() error { return awaitEnd(c.Context()) })
	})), elsewhereReport},
	"a wildcard, for which the rank itself might send": {always(func(c *mpi.Comm) error {
		if c.Rank() != 1 {
			return nil
		}
		return errorOf(mpi.Recv(c, int32s(1), mpi.AnySource, 0)) // any
	}), `rank 1 waits in Recv for any rank, and every other has returned
  rank 1: Recv from any rank with tag 0 on the world, at any
  ranks 0,2-3: returned`},
}

func always(body func(*mpi.Comm) error) func() func(*mpi.Comm) error {
	return func() func(*mpi.Comm) error { return body }
}

func TestAHangIsLoggedAndGoesWithTheContextsError(t *testing.T) {
	t.Parallel()
	inBatch(t, func(b *batch) {
		for name, hang := range hangs {
			b.eachLayout(name, func(t *testing.T, j job) {
				logged, err := j.untilSuspected(t, hang.body())
				require.Len(t, logged, 1)
				report, advice, _ := strings.Cut(logged[0], "\nNothing has moved")
				require.Regexp(t, `^suspected deadlock: `, report)
				require.Regexp(t, `\nTo make a hang fatal, .* deadlock=abort.*$`, advice)
				for part := range strings.SplitSeq(hang.text, "?") {
					require.Contains(t, markSites(t, report), part)
				}
				require.NotContains(t, report, "running")

				require.ErrorIs(t, err, context.Canceled)
				require.NotErrorIs(t, err, mpi.ErrDeadlock)
				require.ErrorContains(t, err, report)
			})
		}
	})
}

// In each of lateHelp, something that no detector can see releases the job after it has been suspected.
var lateHelp = map[string]func(t *testing.T, suspected <-chan struct{}) func(*mpi.Comm) error{
	"a request is cancelled": func(t *testing.T, suspected <-chan struct{}) func(*mpi.Comm) error {
		later := serviceWorker(t, suspected)
		return func(c *mpi.Comm) error {
			if c.Rank() == 1 {
				r := mpi.Irecv(c, int32s(1), 0, 0)
				later <- r.Cancel
				assert.Equal(t, context.Canceled, errorOf(r.Wait()))
			}
			return nil
		}
	},
	"a worker sends for a rank": func(t *testing.T, suspected <-chan struct{}) func(*mpi.Comm) error {
		later := serviceWorker(t, suspected)
		return func(c *mpi.Comm) error {
			left, _ := neighbours(c)
			if c.Rank() == 0 {
				later <- func() { assert.NoError(t, put(c, 1, left, 0)) }
				return receiveFromRight(c)
			}
			return cmp.Or(receiveFromRight(c), put(c, 1, left, 0))
		}
	},
	"a context ends a receive from a rank that has returned": func(t *testing.T, suspected <-chan struct{}) func(*mpi.Comm) error {
		ctx, cancel := context.WithCancel(t.Context())
		serviceWorker(t, suspected) <- cancel
		return func(c *mpi.Comm) error {
			if c.Rank() != 1 {
				return nil
			}
			return unlessEnded(ctx, get(c.WithContext(ctx), 1, 0, 0))
		}
	},
	"a rank returns from under its helper": func(_ *testing.T, suspected <-chan struct{}) func(*mpi.Comm) error {
		return func(c *mpi.Comm) error {
			if c.Rank() == 1 {
				go func() { _ = get(c, 1, 0, 0) }()
				<-suspected
			}
			return nil
		}
	},
	"a cancelled collective revokes": func(t *testing.T, suspected <-chan struct{}) func(*mpi.Comm) error {
		later := serviceWorker(t, suspected)
		return func(c *mpi.Comm) error {
			switch c.Rank() {
			case 1:
				r := c.Ibarrier()
				later <- r.Cancel
				assert.Equal(t, context.Canceled, errorOf(r.Wait()))
			case 2:
				assert.ErrorIs(t, get(c, 1, 0, 0), mpi.ErrRevoked)
			}
			return nil
		}
	},
}

// serviceWorker starts a goroutine outside any job, which does one task once start is closed.
func serviceWorker(t *testing.T, start <-chan struct{}) chan<- func() {
	tasks := make(chan func(), 1)
	go func() {
		select {
		case <-start:
			(<-tasks)()
		case <-t.Context().Done():
		}
	}()
	return tasks
}

func TestAJobThatMightGoOnIsNotEnded(t *testing.T) {
	t.Parallel()
	inBatch(t, func(b *batch) {
		for name, program := range lateHelp {
			b.eachLayout(name, func(t *testing.T, j job) {
				log := newJournal()
				j.opts = []mpi.Option{log.option()}
				require.NoError(t, j.run(t.Context(), t, program(t, log.first)))
				require.Len(t, log.all(), 1)
			})
		}
	})
}

func TestATimerMayCancelARequest(t *testing.T) {
	bubble(t, func(t *testing.T) {
		err := mpi.Run(t.Context(), 2, func(c *mpi.Comm) error {
			r := mpi.Irecv(c, int32s(1), 1-c.Rank(), 0)
			time.AfterFunc(4*time.Second, r.Cancel)
			assert.Equal(t, context.Canceled, errorOf(r.Wait()))
			return nil
		})
		require.NoError(t, err)
	})
}

func TestAnotherRankMayYetRevoke(t *testing.T) {
	bubble(t, func(t *testing.T) {
		require.NoError(t, mpi.Run(t.Context(), 3, func(c *mpi.Comm) error {
			switch c.Rank() {
			case 1:
				assert.ErrorIs(t, get(c, 1, 0, 0), mpi.ErrRevoked)
			case 2:
				<-time.After(time.Minute)
				return c.Revoke()
			}
			return nil
		}))
	})
}

// Rank 0 has returned, and rank 3 waits for itself beside a goroutine that keeps waking.
var proofs = map[string]struct {
	call  func(c *mpi.Comm) error
	class error
	words string
}{
	"receive": {func(c *mpi.Comm) error { return get(c, 1, 0, 0) }, mpi.ErrDeadlock, "rank 1 waits in Recv for rank 0, which has returned"},
	"probe":   {func(c *mpi.Comm) error { return errorOf(c.Probe(0, 0)) }, mpi.ErrDeadlock, "rank 1 waits in Probe for rank 0, which has returned"},
	"send":    {func(c *mpi.Comm) error { return put(c, long, 0, 0) }, mpi.ErrDeadlock, "rank 1 waits in Send for rank 0, which has returned"},
	"barrier": {(*mpi.Comm).Barrier, mpi.ErrDeadlock, "waits in Barrier for rank 0, which has returned"},
	"different collectives": {func(c *mpi.Comm) error {
		if c.Rank() == 1 {
			return mpi.WaitAll(mpi.Ibcast(c, int32s(1), 3))
		}
		return mpi.Scatter(c, nil, int32s(1), 3)
	}, mpi.ErrMismatch, "rank 1 called Ibcast where rank 2 called Scatter"},
}

func TestProofEndsAJobByDefault(t *testing.T) {
	t.Parallel()
	inBatch(t, func(b *batch) {
		for name, proof := range proofs {
			b.eachLayout(name, func(t *testing.T, j job) {
				err := j.run(t.Context(), t, func(c *mpi.Comm) error {
					switch c.Rank() {
					case 0:
						return nil
					case 3:
						go sleepThrough(c.Context(), nil) //nolint:errcheck // it has none
						return get(c, 1, 3, 0)
					}
					return proof.call(c)
				})
				requireError(t, err, proof.class, proof.words, "rank 3: Recv from rank 3")
				require.ErrorIs(t, err, mpi.ErrDeadlock)
			})
		}
	})
}

func readInMemoryPipe(ctx context.Context, _ *mpi.Comm) error {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { _ = w.Close() })
	return errorOf(io.ReadAll(r))
}

// besideAListener has another goroutine of the rank wait in the library meanwhile.
func besideAListener(l lull) lull {
	return func(ctx context.Context, c *mpi.Comm) error {
		go func() { _ = get(c, 1, 1, 5) }()
		return l(ctx, c)
	}
}

func joiningAHelper(l lull) lull {
	return func(ctx context.Context, c *mpi.Comm) (err error) {
		var helper sync.WaitGroup
		helper.Go(func() { err = l(ctx, c) })
		helper.Wait()
		return err
	}
}

// chatter is a message to itself for each tick. The rank is nearly always blocked, but never parks.
func chatter(ctx context.Context, c *mpi.Comm) (err error) {
	for ticks := time.Tick(pace.Watch.Of(200 * time.Millisecond)); ctx.Err() == nil && err == nil; <-ticks {
		err = cmp.Or(put(c, 1, 0, 0), get(c, 1, 0, 0))
	}
	return err
}

func TestAJobWithARankAtWorkStaysQuiet(t *testing.T) {
	ctx, end := context.WithCancel(t.Context())
	quiet := func(body func(*mpi.Comm) error) func(*testing.T, job) {
		return func(t *testing.T, j job) {
			log := newJournal()
			j.opts = []mpi.Option{log.option()}
			require.NoError(t, j.run(t.Context(), t, body))
			require.Empty(t, log.all())
		}
	}
	during := func(l lull) func(*mpi.Comm) error {
		return rankZeroElsewhere(func(c *mpi.Comm) error { return cmp.Or(l(ctx, c), c.Barrier()) })
	}
	inBatch(t, func(b *batch) {
		defer end()
		for name, l := range map[string]lull{
			"sleeps": sleepThrough, "reads a pipe": readPipe, "reads an io.Pipe": readInMemoryPipe,
			"sleeps beside a listener": besideAListener(sleepThrough), "runs a job": runNestedJob, "chatters": chatter,
			"joins a helper that sleeps": joiningAHelper(sleepThrough), "joins a helper that reads": joiningAHelper(readPipe),
		} {
			b.eachLayout(name, quiet(during(l)))
		}
		// These use a core each, so one layout must do.
		for name, body := range map[string]func(*mpi.Comm) error{
			"computes": during(compute), "joins a helper that computes": during(joiningAHelper(compute)), "forks and joins": during(forkAndJoin),
			"waits for an operator": func(c *mpi.Comm) error {
				return mpi.WaitAll(mpi.Ireduce(c, int32s(1), int32s(1), mpi.NewOp(func(a, _ int32) int32 { _ = compute(ctx, c); return a }), 0))
			},
		} {
			b.run(name, func(t *testing.T) { quiet(body)(t, alone(2)) })
		}
		for range 2 { // which takes longer than a suspicion, however slow the machine is
			logged, _ := alone(1).untilSuspected(t, func(c *mpi.Comm) error { return awaitEnd(c.Context()) })
			assert.Len(t, logged, 1)
		}
	})
}

func TestAnIdleServiceIsLoggedOnceForEachState(t *testing.T) {
	bubble(t, func(t *testing.T) {
		log, requests := newJournal(), make(chan int)
		go func() {
			for request := range 5 {
				time.Sleep(time.Minute)
				requests <- request
			}
			close(requests)
		}()
		err := mpi.Run(t.Context(), 3, func(c *mpi.Comm) (err error) {
			for more := true; more && err == nil; {
				if c.Rank() == 0 {
					_, more = <-requests
				}
				more, err = mpi.BcastValue(c, more, 0)
			}
			<-time.After(time.Minute)
			return err
		}, log.option())
		require.NoError(t, err)
		logged := log.all()
		require.Len(t, logged, 2)
		require.Contains(t, logged[0], "ranks 1-2: BcastValue, collective 1 ")
		require.Contains(t, logged[1], "ranks 0-2: blocked receiving from a channel")
	})
}

func TestTheContextsErrorHasAReportOnlyWhileTheJobHangs(t *testing.T) {
	run := func(after func(c *mpi.Comm) error, opts ...mpi.Option) (err error) {
		bubble(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			err = mpi.Run(ctx, 2, func(c *mpi.Comm) error {
				soon, cancel := context.WithTimeout(ctx, 10*time.Second)
				defer cancel()
				return cmp.Or(receiveUntil(soon, c), after(c))
			}, opts...)
		})
		return err
	}
	require.Equal(t, context.DeadlineExceeded, run(func(c *mpi.Comm) error { return sleepThrough(c.Context(), c) }))
	require.Equal(t, context.DeadlineExceeded, run(deadlock, mpi.WithParam("deadlock", "off")))
	requireError(t, run(deadlock), context.DeadlineExceeded, "suspected deadlock", "ranks 0-1: Recv from any rank with tag 99")
}

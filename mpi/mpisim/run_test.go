package mpisim_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

func TestBadArgumentsAreNamed(t *testing.T) {
	for want, c := range map[string]struct {
		config mpisim.Config
		body   body
		option mpi.Option
	}{
		"ranks, not 0":       {mpisim.Config{}, idle, nil},
		"ranks, not 2000000": {mpisim.Config{Ranks: 2e6}, idle, nil},
		"Bandwidth":          {mpisim.Config{Ranks: 1, Platform: mpisim.Platform{Bandwidth: math.NaN()}}, idle, nil},
		"body is nil":        {mpisim.Config{Ranks: 1}, nil, nil},
		"WithLayout":         {mpisim.Config{Ranks: 1}, idle, mpi.WithLayout(1, 1)},
		"no parameter":       {mpisim.Config{Ranks: 1}, idle, mpi.WithParam("chek", "on")},
	} {
		_, err := mpisim.Run(context.Background(), c.config, c.body, c.option)
		assert.ErrorIs(t, err, mpi.ErrArg)
		assert.ErrorContains(t, err, want)
	}
}

func TestARanksFailureEndsTheJob(t *testing.T) {
	cause := errors.New("out of luck")
	for _, fail := range []func() error{func() error { return cause }, func() error { panic(cause) }} {
		onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
			inBubble(t, func(t *testing.T) {
				result, err := mpisim.Run(context.Background(), mpisim.Config{Ranks: 4, Platform: p}, func(c *mpi.Comm) error {
					if c.Rank() != 2 {
						return allreduces(1, 40_000)(c)
					}
					return errors.Join(c.Sleep(ms), fail())
				})
				var failure *mpi.RankError
				require.ErrorAs(t, err, &failure)
				assert.Equal(t, 2, failure.Rank)
				assert.ErrorIs(t, err, cause)
				assert.GreaterOrEqual(t, result.Elapsed, ms)
			})
		})
	}
}

// racy uses wildcards, polls, goroutines, non-blocking collectives and a window. It appends to log, without a lock, what each has seen.
func racy(log *[]int) body {
	return func(c *mpi.Comm) error {
		w, err := mpi.AllocWin[int](c, 1)
		sum := []float64{float64(c.Rank())}
		reqs := []mpi.Request{mpi.Iallreduce(c, sum, sum, mpi.Sum), c.Go(func() error {
			ticket, err := w.FetchAndOp(1, 0, 0, mpi.Sum)
			*log = append(*log, ticket)
			return err
		})}
		for peer := range c.Size() {
			reqs = append(reqs, mpi.Isend(c, make([]byte, peer*50_000), peer, 0), mpi.Irecv(c, make([]byte, c.Rank()*50_000), mpi.AnySource, 0))
		}
		for done := false; !done && err == nil; {
			_, done, err = reqs[0].Test()
			*log = append(*log, c.Rank())
		}
		for i, result := range mpi.WaitEach(reqs[1:]) {
			*log, err = append(*log, i, result.Source), errors.Join(err, result.Err)
		}
		return errors.Join(err, w.Free())
	}
}

func TestTheSeedFixesTheRun(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		digests := make(map[uint64]bool)
		for seed := range uint64(10) {
			var want []int
			config := mpisim.Config{Ranks: 5, Seed: seed, Platform: p}
			runtime.GOMAXPROCS(1)
			result := run(t, config, racy(&want))
			digests[result.Digest] = true
			runtime.GOMAXPROCS(8)
			var sideBySide sync.WaitGroup
			for range 3 {
				sideBySide.Go(func() {
					var got []int
					again, err := mpisim.Run(context.Background(), config, racy(&got))
					assert.NoError(t, err)
					assert.Equal(t, result, again)
					assert.Equal(t, want, got)
				})
			}
			sideBySide.Wait()
		}
		assert.Greater(t, len(digests), 5)
	})
}

func TestARankMayLockItsThread(t *testing.T) {
	run(t, mpisim.Config{Ranks: 4}, func(c *mpi.Comm) error {
		if c.Rank()%2 == 0 {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
		}
		return allreduces(3, 1)(c)
	})
}

func TestCloseWaitsForTheOtherGoroutinesOfARank(t *testing.T) {
	name := filepath.Join(t.TempDir(), "data")
	for seed := range uint64(30) {
		run(t, mpisim.Config{Ranks: 2, Seed: seed}, func(c *mpi.Comm) error {
			f, err := mpiio.Create(c, name)
			require.NoError(t, err)
			size := c.Go(func() error {
				_, _ = f.Size() // which may come too late
				return nil
			})
			return errors.Join(c.Barrier(), f.Close(), wait(size))
		})
	}
}

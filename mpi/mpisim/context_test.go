package mpisim_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

func TestARankCancelsAContextAtAVirtualTime(t *testing.T) {
	for name, call := range map[string]body{
		"Recv":    func(c *mpi.Comm) error { return recv(c, 1, 0) },
		"Irecv":   func(c *mpi.Comm) error { return mpi.WaitAll(mpi.Irecv[byte](c, nil, 1, 0)) },
		"Sleep":   func(c *mpi.Comm) error { return c.Sleep(time.Hour) },
		"Barrier": (*mpi.Comm).Barrier,
	} {
		onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
			result := run(t, mpisim.Config{Ranks: 2, Platform: p}, roles(func(c *mpi.Comm) error {
				ctx, cancel := context.WithCancel(context.Background())
				start := c.Now()
				timeout := c.Go(func() error {
					defer cancel()
					return c.Sleep(time.Second)
				})
				assert.ErrorIs(t, call(c.WithContext(ctx)), context.Canceled, name)
				assert.Equal(t, time.Second, c.Now().Sub(start), name)
				return wait(timeout)
			}, func(c *mpi.Comm) error { return c.Sleep(time.Minute) }))
			assert.Equal(t, time.Minute, result.Elapsed)
		})
	}
}

func TestManyContextsAreAllCancelledOnTime(t *testing.T) {
	run(t, mpisim.Config{Ranks: 500, Platform: cluster}, func(c *mpi.Comm) error {
		ctx, cancel := context.WithCancel(context.Background())
		start, limit := c.Now(), time.Duration(c.Rank()*37%500)*ms
		timeout := c.Go(func() error {
			defer cancel()
			return c.Sleep(limit)
		})
		assert.ErrorIs(t, recv(c.WithContext(ctx), mpi.AnySource, 0), context.Canceled)
		assert.Equal(t, limit, c.Now().Sub(start))
		return wait(timeout)
	})
}

func TestADeadlineInRealTimeIsAwaited(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		start := time.Now()
		result := run(t, mpisim.Config{Ranks: 2, Platform: cluster}, func(c *mpi.Comm) error {
			ctx, cancel := context.WithTimeout(context.Background(), time.Duration(1+c.Rank())*time.Minute)
			defer cancel()
			assert.ErrorIs(t, recv(c.WithContext(ctx), 1-c.Rank(), 0), context.DeadlineExceeded)
			return nil
		})
		assert.Zero(t, result.Elapsed)
		assert.Equal(t, 2*time.Minute, time.Since(start))
	})
}

func TestTheJobsContextEndsARun(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		inBubble(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(context.Background())
			_, err := mpisim.Run(ctx, mpisim.Config{Ranks: 5, Platform: p}, func(c *mpi.Comm) (err error) {
				for i := 0; err == nil; i++ {
					if i == 10 {
						cancel()
					}
					err = errors.Join(allreduces(1, 40_000)(c), c.Sleep(ms))
				}
				return err
			})
			assert.Equal(t, context.Canceled, err)
		})
	})
}

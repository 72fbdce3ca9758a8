package mpisim_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// maxTries is far more than a loop needs that lets the others run.
const maxTries = 1_000_000

func retry(try func() (done bool)) error {
	for range maxTries {
		if try() {
			return nil
		}
	}
	return errors.New("the loop has kept the other ranks from running")
}

func TestALoopOnReportLetsOthersRun(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		run(t, mpisim.Config{Ranks: 2, Platform: p}, roles(func(c *mpi.Comm) error {
			return errors.Join(retry(func() bool {
				text, _ := c.Report(context.Background())
				return strings.Contains(text, "rank 1: Recv")
			}), send(c, 1, 0))
		}, func(c *mpi.Comm) error { return errors.Join(c.Sleep(µs), recv(c, 0, 0)) }))
	})
}

func TestALoopOnARefusedBsendLetsOthersRun(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		run(t, mpisim.Config{Ranks: 2, Platform: p}, func(c *mpi.Comm) (err error) {
			buf := make([]byte, 10_000)
			for range 3 {
				if c.Rank() == 0 {
					err = errors.Join(err, retry(func() bool { return mpi.Bsend(c, buf, 1, 0) == nil }))
				} else {
					err = errors.Join(err, c.Sleep(ms), wait(mpi.Irecv(c, buf, 0, 0)))
				}
			}
			return err
		}, mpi.WithParam("bsend_limit", "16KiB"), mpi.WithParam("eager_limit", "0"))
	})
}

// Rank 3 is killed in a loop of its own.
func TestALoopOnFailuresLetsThemHappen(t *testing.T) {
	for name, allFailed := range map[string]func(*mpi.Comm) bool{
		"Failed":    func(c *mpi.Comm) bool { return len(c.Failed()) == 3 },
		"AckFailed": func(c *mpi.Comm) bool { return len(c.AckFailed()) == 3 },
		"Failure":   func(c *mpi.Comm) bool { return c.Failure(1) != nil && c.Failure(2) != nil && c.Failure(3) != nil },
	} {
		t.Run(name, func(t *testing.T) {
			onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
				var results []error
				watch := func(c *mpi.Comm) error {
					err := retry(func() bool { return allFailed(c) })
					results = append(results, err)
					c.AckFailed()
					return nil
				}
				sleep := func(c *mpi.Comm) error { return c.Sleep(time.Hour) }
				faults := []mpisim.Fault{{Rank: 1, At: ms}, {Rank: 2, At: time.Second}, {Rank: 3, At: 2 * ms}}
				run(t, mpisim.Config{Ranks: 4, Platform: p, Faults: faults}, roles(watch, sleep, sleep, watch), mpi.WithRecovery())
				require.Equal(t, []error{nil}, results)
			})
		})
	}
}

func TestALoopOnNowLetsTimePass(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		result := run(t, mpisim.Config{Ranks: 2, Platform: p}, func(c *mpi.Comm) error {
			start := c.Now()
			return retry(func() bool { return c.Now().Sub(start) >= time.Second })
		})
		require.InEpsilon(t, time.Second, result.Elapsed, 0.02)
	})
}

func TestReadingTheClockBetweenCallsTakesNoTime(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		result := run(t, mpisim.Config{Ranks: 1, Platform: p}, func(c *mpi.Comm) (err error) {
			for range 3 {
				for range 10_000 {
					c.Now()
				}
				err = errors.Join(err, c.Barrier())
			}
			return err
		})
		require.Zero(t, result.Elapsed)
	})
}

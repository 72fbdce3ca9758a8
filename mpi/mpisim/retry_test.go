package mpisim_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// maxTries is far more than a loop needs that lets the others run.
const maxTries = 100_000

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

package mpisim_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// A host has room for two messages, and all ranks send before any receives.
func TestEachHostHasItsOwnBsendLimit(t *testing.T) {
	const ranks, rounds = 12, 2
	for perHost, want := range map[int]int{1: 0, 2: 0, 3: 4, ranks: 10} {
		p, refused := cluster, 0
		p.RanksPerHost = perHost
		run(t, mpisim.Config{Ranks: ranks, Platform: p}, func(c *mpi.Comm) error {
			buf := make([]byte, 10_000)
			for range rounds {
				err := mpi.Bsend(c, buf, (c.Rank()+1)%ranks, 0)
				if errors.Is(err, mpi.ErrBuffer) {
					refused++
					err = nil
				}
				err = errors.Join(err, c.Sleep(time.Second))
				if _, found, _ := c.Iprobe(mpi.AnySource, 0); found {
					err = errors.Join(err, wait(mpi.Irecv(c, buf, mpi.AnySource, 0)))
				}
				if err = errors.Join(err, c.Sleep(time.Second)); err != nil {
					return err
				}
			}
			return nil
		}, mpi.WithParam("bsend_limit", "24KiB"), mpi.WithParam("eager_limit", "0"))
		require.Equal(t, rounds*want, refused, "%d ranks on a host", perHost)
	}
}

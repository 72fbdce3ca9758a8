package mpisim_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// allreduces returns the body that makes n sums of so many elements, and checks them.
func allreduces(n, elements int) body {
	return func(c *mpi.Comm) error {
		own, sum := make([]int64, elements), make([]int64, elements)
		for i := range n {
			own[elements-1] = int64(c.Rank() + i)
			if err := mpi.Allreduce(c, own, sum, mpi.Sum); err != nil {
				return err
			}
			if size := int64(c.Size()); sum[elements-1] != size*(size-1)/2+size*int64(i) {
				return fmt.Errorf("sum %d is %d", i, sum[elements-1])
			}
		}
		return nil
	}
}

// More pairs meet here than there are links, so those pass from pair to pair.
func TestManyRanks(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		for _, elements := range []int{1, 1000} {
			run(t, mpisim.Config{Ranks: 700, Seed: 1, Platform: p}, allreduces(2, elements), mpi.WithParam("unexpected_limit", "1MiB"))
		}
	})
}

func BenchmarkAllreduces(b *testing.B) {
	for _, ranks := range []int{4, 64, 4096} {
		for _, name := range []string{"zero", "cluster"} {
			b.Run(fmt.Sprint(name, "/", ranks), func(b *testing.B) {
				for seed := uint64(0); b.Loop(); seed++ {
					_, err := mpisim.Run(context.Background(), mpisim.Config{Ranks: ranks, Seed: seed, Platform: platforms[name]}, allreduces(10, 1))
					require.NoError(b, err)
				}
			})
		}
	}
}

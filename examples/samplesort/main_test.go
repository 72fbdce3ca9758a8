package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/examples/exampletest"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

func TestReport(t *testing.T) {
	exampletest.OnEveryLayout(t, func(t *testing.T, ranks int, layout mpi.Option) {
		var out strings.Builder
		mpitest.Run(t, ranks, func(t testing.TB, world *mpi.Comm) {
			require.NoError(t, run(world, config{keys: 50021}))
		}, layout, mpi.WithStdout(&out))
		require.Regexp(t, fmt.Sprintf(`^sorted  50021 keys on %d ranks .*\nshares .*\ncheck .*\n$`, ranks), out.String())
	})
}

func TestAgreesWithASerialSort(t *testing.T) {
	inputs := map[string]func(*mpi.Comm) []uint64{
		"none":      func(*mpi.Comm) []uint64 { return nil },
		"two":       func(c *mpi.Comm) []uint64 { return draw(c, 2) },
		"many":      func(c *mpi.Comm) []uint64 { return draw(c, 5003) },
		"all equal": func(*mpi.Comm) []uint64 { return slices.Repeat([]uint64{7}, 100) },
		"uneven":    func(c *mpi.Comm) []uint64 { return draw(c, c.Rank()%2*1000) },
	}
	exampletest.OnEveryLayout(t, func(t *testing.T, ranks int, layout mpi.Option) {
		for name, input := range inputs {
			before, after := make([][]uint64, ranks), make([][]uint64, ranks)
			mpitest.Run(t, ranks, func(t testing.TB, world *mpi.Comm) {
				keys := input(world)
				share, err := sampleSort(world, slices.Clone(keys))
				require.NoError(t, err, name)
				require.NoError(t, check(world, summarize(keys), summarize(share)), name)
				before[world.Rank()], after[world.Rank()] = keys, share
			}, layout)
			want := slices.Concat(before...)
			slices.Sort(want)
			require.Equal(t, want, slices.Concat(after...), name)
		}
	})
}

func TestSharesAreBalanced(t *testing.T) {
	const ranks, mean = 7, 5000
	mpitest.Run(t, ranks, func(t testing.TB, world *mpi.Comm) {
		share, err := sampleSort(world, draw(world, ranks*mean))
		require.NoError(t, err)
		require.InEpsilon(t, mean, len(share), 1.0/oversampling)
	})
}

func TestCheckRejectsWrongAnswers(t *testing.T) {
	input := [][]uint64{{4, 1}, {3}, {2}}
	for _, c := range []struct {
		output [][]uint64
		want   string
	}{
		{[][]uint64{{1, 2}, {}, {4}}, "4 keys went in, and 3 came out"},
		{[][]uint64{{1, 1}, {}, {4, 4}}, "have changed"},
		{[][]uint64{{1, 2}, {}, {4, 3}}, "out of order"},
		{[][]uint64{{1, 3}, {}, {2, 4}}, "out of order"},
	} {
		mpitest.Run(t, len(input), func(t testing.TB, world *mpi.Comm) {
			err := check(world, summarize(input[world.Rank()]), summarize(c.output[world.Rank()]))
			require.ErrorContains(t, err, c.want, c.output)
		})
	}
}

func TestBadCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"-keys -1":         "must be from 0 to 1000000000",
		"-keys 1000000001": "must be from 0 to 1000000000",
		"-keys many":       `invalid value "many"`,
		"100":              `unexpected argument "100"`,
	} {
		_, err := parseFlags(strings.Fields(args))
		require.ErrorContains(t, err, want, args)
	}
}

func TestInEveryOrder(t *testing.T) {
	exampletest.Explore(t, 4, func(world *mpi.Comm) error { return run(world, config{keys: 200}) })
}

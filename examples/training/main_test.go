package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/examples/exampletest"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

var small = config{steps: 20, width: 8}

func TestAgreesWithASerialRun(t *testing.T) {
	exampletest.OnEveryLayout(t, func(t *testing.T, ranks int, layout mpi.Option) {
		// The wide network's gradients are too long to be sent eagerly.
		for _, cfg := range []config{small, {steps: 1, width: 160}} {
			var out strings.Builder
			mpitest.Run(t, ranks, func(t testing.TB, world *mpi.Comm) {
				require.NoError(t, run(world, cfg))
			}, layout, mpi.WithStdout(&out))
			require.Regexp(t, fmt.Sprintf(`^trained .* on %d ranks .*\nloss .*\nweights .*\n$`, ranks), out.String())
		}
	})
}

func TestMoreRanksThanSamples(t *testing.T) {
	mpitest.Run(t, batchSize+1, func(t testing.TB, world *mpi.Comm) {
		require.NoError(t, run(world, small))
	}, mpi.WithStdout(io.Discard))
}

// Rank 0 starts all of a step's sums before rank 1 starts any, so it would deadlock
// if it waited for one before computing the next.
func TestComputesWhileSumsAreInFlight(t *testing.T) {
	layers := len(newNetwork(small.width))
	mpitest.Run(t, 2, func(t testing.TB, world *mpi.Comm) {
		started := 0
		_, err := train(small, world.Rank(), world.Size(), func(gradient []float32) mpi.Request {
			if world.Rank() == 1 && started%layers == 0 {
				_, err := mpi.Recv[byte](world, nil, 0, 0)
				require.NoError(t, err)
			}
			sum := sumOver(world)(gradient)
			started++
			if world.Rank() == 0 && started%layers == 0 {
				require.NoError(t, mpi.Send[byte](world, nil, 1, 0))
			}
			return sum
		})
		require.NoError(t, err)
	})
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	const h = 1e-2
	net, b := newNetwork(3), draw(0, 0, batchSize)
	require.Len(t, slices.Collect(net.backpropagate(b)), len(net))
	for k, l := range net {
		for i, w := range l.weights {
			l.weights[i] = w + h
			above := net.loss(b)
			l.weights[i] = w - h
			below := net.loss(b)
			l.weights[i] = w
			require.InDelta(t, (above-below)/(2*h), l.gradient[i], 1e-3, "layer %d, weight %d", k, i)
		}
	}
}

func TestLossFalls(t *testing.T) {
	cfg := config{steps: 200, width: 8}
	net, err := train(cfg, 0, 1, alone)
	require.NoError(t, err)
	unseen := draw(cfg.steps, 0, batchSize)
	require.Less(t, net.loss(unseen), newNetwork(cfg.width).loss(unseen)/4)
}

func TestCheckRejectsOneMissedSum(t *testing.T) {
	mpitest.Run(t, 2, func(t testing.TB, world *mpi.Comm) {
		calls := 0
		net, err := train(small, world.Rank(), world.Size(), func(gradient []float32) mpi.Request {
			calls++
			if calls == 10 {
				return alone(gradient)
			}
			return sumOver(world)(gradient)
		})
		require.NoError(t, err)
		if err := checkReplicas(world, net); world.Rank() != 0 {
			require.ErrorContains(t, err, "differ from rank 0's")
		}
		_, err = checkAgainstSerial(small, net)
		require.ErrorContains(t, err, "wrong answer")
	})
}

func TestCheckRejectsNaN(t *testing.T) {
	net, err := train(small, 0, 1, alone)
	require.NoError(t, err)
	net[1].weights[0] = float32(math.NaN())
	_, err = checkAgainstSerial(small, net)
	require.ErrorContains(t, err, "wrong answer")
}

func TestBadCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"-steps 0":     "must be from 1 to 10000",
		"-steps 10001": "must be from 1 to 10000",
		"-width 0":     "must be from 1 to 1024",
		"-width 1025":  "must be from 1 to 1024",
		"-rate 1":      "not defined: -rate",
		"fast":         `unexpected argument "fast"`,
	} {
		_, err := parseFlags(strings.Fields(args))
		require.ErrorContains(t, err, want, args)
	}
}

func TestInEveryOrder(t *testing.T) {
	exampletest.Explore(t, 3, func(world *mpi.Comm) error { return run(world, config{steps: 2, width: 2}) })
}

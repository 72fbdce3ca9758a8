package main

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

func predict(t *testing.T, p mpisim.Platform, line string) (result, error) {
	t.Helper()
	var out strings.Builder
	o := mustCommand(t, line+" -format json")
	if _, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: 2, Platform: p}, o.run, mpi.WithStdout(&out)); err != nil {
		return result{}, err
	}
	var all []result
	require.NoError(t, json.Unmarshal([]byte(out.String()), &all), out.String())
	return all[0], nil
}

func TestASimulatedJobPrintsVirtualTime(t *testing.T) {
	p := mpisim.Platform{Latency: 10 * time.Microsecond, Bandwidth: 1e9}
	r, err := predict(t, p, "latency -sizes 1000 -t 22ms")
	require.NoError(t, err)
	require.InEpsilon(t, 11, r.Avg, 0.01)
	require.InEpsilon(t, 1000, r.Iterations, 0.01)

	r, err = predict(t, p, "iallreduce -sizes 1000 -i 10")
	require.NoError(t, err)
	require.InEpsilon(t, 11, r.Pure, 0.01)
	require.InEpsilon(t, r.Pure, r.Compute, 1e-9)
}

func TestPercentilesAreOfOneOperation(t *testing.T) {
	p := mpisim.Platform{Latency: 10 * time.Microsecond, Bandwidth: 1e9}
	for _, test := range []string{"latency", "bw", "allreduce", "put_latency"} {
		r, err := predict(t, p, test+" -sizes 1000 -i 20 -z")
		require.NoError(t, err)
		require.InEpsilon(t, r.Avg, r.P50, 0.1, test)
	}
}

func TestEveryTestEndsWhereNothingTakesTime(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range tests {
		if test.kind == allPairsKind {
			continue // it needs two hosts
		}
		r, err := predict(t, mpisim.Platform{RanksPerHost: 2, Latency: time.Microsecond}, test.name+" -t 1us -sizes 32")
		if test.kind.rate && test.name != "put_bw" || test.kind == overlapKind { // a simulated Flush always takes a moment
			require.ErrorIs(t, err, errNoTime, test.name)
		} else {
			require.NoError(t, err, test.name)
			require.Less(t, r.Avg, 1.0, test.name)
		}
	}
}

func TestARealJobReadsOneClock(t *testing.T) {
	require.NoError(t, mpi.Run(t.Context(), 1, func(world *mpi.Comm) error {
		require.Zero(t, clockOf(world))
		return nil
	}))
}

package main

import (
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

var racy = flag.Bool("racy", false, "have TestCount explore the program with its race, and fail")

func TestCount(t *testing.T) {
	send := mpi.Ssend[int]
	if *racy {
		send = mpi.Send[int]
	}
	mpitest.Explore(t, ranks, func(t testing.TB, world *mpi.Comm) {
		total, err := countPrimes(world, send)
		require.NoError(t, err)
		if world.Rank() == collector && total != primes {
			t.Fatalf("counted %d primes, not %d", total, primes)
		}
	})
}

func TestRunPassesTheRace(t *testing.T) {
	for range 100 {
		mpitest.Run(t, ranks, func(t testing.TB, world *mpi.Comm) { require.NoError(t, checked(mpi.Send)(world)) })
	}
}

// racyFailure returns what TestCount reports with -racy, and the seed in it.
func racyFailure(t *testing.T, environment ...string) (report, seed string) {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.run=^TestCount$", "-racy")
	cmd.Env = append(os.Environ(), environment...)
	out, err := cmd.CombinedOutput()
	require.Error(t, err, "%s", out)
	match := regexp.MustCompile(`(?s)seed (\d+) fails:.*counted 95 primes.*to repeat`).FindStringSubmatch(string(out))
	require.NotNil(t, match, "%s", out)
	return match[0], match[1]
}

func TestExploreFindsTheRaceAndItsSeedRepeatsIt(t *testing.T) {
	report, seed := racyFailure(t, "MPIGO_EXPLORE_RUNS=", "MPIGO_EXPLORE_SEED=")
	again, _ := racyFailure(t, "MPIGO_EXPLORE_RUNS=1", "MPIGO_EXPLORE_SEED="+seed)
	require.Equal(t, report, again)
}

func TestReport(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	require.Regexp(t, `^Send, a real run: right\n(Send, seed \d+( again)?: .*counted 95 primes, not 168\n){2}Ssend, 300 seeds: right\n$`, out.String())
}

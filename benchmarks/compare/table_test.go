package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestVerdict(t *testing.T) {
	for target, want := range map[float64]string{0: "", 0.7: "0.7, missed", 0.9: "0.9, missed?", 1: "1, met?", 1.2: "1.2, met"} {
		require.Equal(t, want, verdict(estimate{1, 0.8, 1.2}, target))
	}
}

func point(w way, size int, ours, peer float64) outcome {
	r := row{job: job{test: "bw", ranks: 2, sweep: true}, way: w, size: size, metric: average, target: sweepTarget}
	return outcome{r, []result{{samples: []float64{ours}}, {samples: []float64{peer}}}, estimate{ours / peer, 0.9 * ours / peer, 1.1 * ours / peer}}
}

func TestEachWayIsSummedUp(t *testing.T) {
	require.Equal(t, header("way", "geometric mean", "target", "above 1.25", "worst")+
		"| goroutines | 0.50 | 0.7, met | 1 of 2 | 2.00 (1.80–2.20) at bw/goroutines/2/sweep |\n"+
		"| tcp | 1.25 | 0.9, missed | 0 of 1 | 1.25 (1.12–1.38) at bw/tcp/1/sweep |\n",
		waysTable([]outcome{point(goroutines, 1, 1, 8), point(goroutines, 2, 2, 1), point(tcp, 1, 5, 4)}).String())
}

func TestSummaryFindsCliffsAndNotGrowth(t *testing.T) {
	require.Equal(t, header("test", "way", "best ratio", "median", "worst", "above 1.25", "our largest jump")+
		"| bw | shm | 0.50 at 2 KiB | 1.25 at 4 KiB | 3.00 at 4 KiB+1 | 1 of 3 | ×1.50 from 4 KiB to 4 KiB+1 |\n"+
		"| bw | tcp | 1.00 at 1 MiB | 1.00 at 1.5 MiB | 1.00 at 1.5 MiB | 0 of 2 | ×0.50 from 1 MiB to 1.5 MiB |\n",
		curvesTable([]outcome{
			point(shm, 2048, 5, 10), point(shm, 4096, 10, 8), point(shm, 4097, 15, 5),
			point(tcp, mib, 8, 8), point(tcp, 3*mib/2, 4, 4),
		}).String())
}

// tableLine reports a row from each round's readings, which are of the plain Open MPI, us and UCX.
func tableLine(m metric, rounds ...[3]float64) string {
	systems := []*system{testSystems[0], testSystems[1], {name: openMPI.name, tuning: openMPITunings[1]}}
	r := row{job: on("bw", 2), label: "work", way: shm, metric: m, target: 1}
	h := &heat{job: r.job, ours: []runner{{systems[0], shm, 2}}, peers: []runner{{systems[1], shm, 2}, {systems[2], shm, 2}}}
	measured := newSamples()
	for _, values := range rounds {
		measured.add(h, h.order(0), []reading{{m: values[0]}, {m: values[1]}, {m: values[2]}})
	}
	text := newReport([]row{r}, systems, measured).text(false)
	return strings.SplitAfter(text, "\n")[2]
}

func TestSlowPhasesCancelOut(t *testing.T) {
	// The machine changes phase within one round, which puts our median in the fast phase and UCX's in the slow one.
	fast, slow, changing := [3]float64{3, 2, 1}, [3]float64{12, 8, 4}, [3]float64{3, 2, 4}
	require.Equal(t, "| work | shm | 2 | 2.00 (2.00–8.00) | 4.00 (1.00–4.00) UCX | 2.00 | 0.67–2.00 | 1, missed? |\n",
		tableLine(average, fast, fast, fast, changing, slow, slow, slow))
}

func TestTheFastestTuningIsChosenOverAllRounds(t *testing.T) {
	// Taking the faster tuning of each round would give 1.
	require.Equal(t, "| work | shm | 2 | 1.00 (1.00–1.00) | 2.00 (1.00–2.00) | 0.50 |  | 1, met? |\n",
		tableLine(average, [3]float64{1, 1, 4}, [3]float64{2, 1, 1}, [3]float64{2, 1, 4}))
}

func TestOverlapHasNoRatio(t *testing.T) {
	require.Equal(t, "| work | shm | 2 | 1.00 (1.00–1.00) | 3.00 (3.00–3.00) UCX |  |  |  |\n", tableLine(overlap, [3]float64{2, 1, 3}))
}

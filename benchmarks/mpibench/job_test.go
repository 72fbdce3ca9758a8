package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func execute(t *testing.T, ranks int, line string, opts ...mpi.Option) (string, error) {
	t.Helper()
	var out strings.Builder
	err := mpi.Run(t.Context(), ranks, mustCommand(t, line).run, append(opts, mpi.WithStdout(&out))...)
	return out.String(), err
}

// alone returns a job that prints nothing.
func (o *options) alone(world *mpi.Comm) *job {
	return o.newJob(new(session), &printer{silent: true}, world, world)
}

func results(t *testing.T, ranks int, line string, opts ...mpi.Option) (all []result) {
	t.Helper()
	out, err := execute(t, ranks, line+" -format json", opts...)
	require.NoError(t, err, "%s on %d ranks", line, ranks)
	require.NoError(t, json.Unmarshal([]byte(out), &all), out)
	return all
}

// The parameter check also finds overlapping buffers and messages left unreceived.
var checked = mpi.WithParam("check", "on")

func TestEveryTestValidates(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range tests {
		if test.kind == allPairsKind {
			continue // it has tests of its own
		}
		for _, ranks := range map[rankRule][]int{anyRanks: {1, 2, 3, 4, 5}, onePair: {2}, pairs: {2, 4}}[test.ranks] {
			list, want := "0,8,4104", []int{0, 8, 4104}
			if test.element == 0 {
				want = []int{0}
			} else if test.shape.inArray() {
				list, want = "32,72,4232", []int{32, 72, 4232}
			}
			var sizes []int
			for _, r := range results(t, ranks, test.name+" -c -z -i 2 -x 1 -sizes "+list, checked) {
				sizes = append(sizes, r.Bytes)
				require.Equal(t, []any{test.name, ranks}, []any{r.Test, r.Ranks})
				require.Equal(t, test.kind.rate, r.Rate != nil, test.name)
				require.Equal(t, test.kind == overlapKind, r.Overlap != nil, test.name)
				require.Equal(t, test.kind != startUpKind, r.Percentiles != nil, test.name)
			}
			require.Equal(t, want, sizes, test.name)
		}
	}
}

func TestPackingByHandValidates(t *testing.T) {
	for _, test := range tests {
		if !test.shape.inArray() {
			continue
		}
		for _, ranks := range map[rankRule][]int{anyRanks: {1, 2, 3, 12}, onePair: {2}}[test.ranks] {
			require.Len(t, results(t, ranks, test.name+" -packed -c -i 2 -x 1 -sizes 32,4232", checked), 2, test.name)
		}
	}
}

func TestPostedReceivesAndIdleRanksFinish(t *testing.T) {
	for line, ranks := range map[string]int{"latency -idle": 5, "osu_latency -idle": 2, "bibw": 2, "multi_lat": 4} {
		require.Equal(t, ranks, results(t, ranks, line+" -posted 300 -c -i 2 -x 0 -sizes 1", checked)[0].Ranks)
	}
}

func TestIterations(t *testing.T) {
	for line, want := range map[string][]int{
		"bcast":        {1000, 100},
		"bcast -i 7":   {7, 7},
		"bcast -t 1ns": {minIterations, minIterations},
	} {
		all := results(t, 2, line+" -sizes 8192,8193")
		require.Equal(t, want, []int{all[0].Iterations, all[1].Iterations}, line)
	}
}

func TestOneLineForm(t *testing.T) {
	for _, test := range []string{"latency", "stream", "allreduce", "allgather", "barrier"} {
		for _, size := range []int{0, 8, 40_000} {
			out, err := execute(t, 2, fmt.Sprint(test, " ", size, " 3"))
			require.NoError(t, err)
			require.Regexp(t, fmt.Sprintf(`^%s 2 ranks %d bytes \d+\.\d{4} us\n$`, test, size), out)
		}
	}
}

// sabotaged measures on 2 ranks, with change around each iteration. The first is the warm-up.
func sabotaged(t *testing.T, line string, change func(w *workload, iteration int, iterate func() error) error) error {
	o := mustParse(t, line+" -x 1 -i 3 -sizes 128")
	return mpi.Run(t.Context(), 2, func(world *mpi.Comm) error {
		j := o.alone(world)
		w := j.workload(128)
		iterate, iteration := w.iterate, 0
		w.iterate = func() error {
			iteration++
			return change(w, iteration, iterate)
		}
		_, err := j.measure(w, 128)
		return err
	})
}

func TestWrongDataIsFound(t *testing.T) {
	skipping := func(skipped ...int) func(*workload, int, func() error) error {
		return func(_ *workload, iteration int, iterate func() error) error {
			if slices.Contains(skipped, iteration) {
				return nil
			}
			return iterate()
		}
	}
	rotating := func(w *workload, _ int, iterate func() error) error {
		err := iterate()
		blocks := w.receives
		if w.win != nil && len(w.sends) > 0 { // the target of a put may not touch its window, so the origin sends misplaced data
			blocks = w.sends
		}
		for _, b := range blocks {
			copy(b.data, slices.Concat(b.data[floatSize:], b.data[:floatSize]))
		}
		return err
	}
	for _, row := range tests {
		test := row.name
		if row.element == 0 || row.kind == allPairsKind || test == "halo" || test == "acc_latency" || test == "file_write" {
			continue // these have tests of their own
		}
		require.NoError(t, sabotaged(t, test+" -c", skipping()), test)
		require.ErrorIs(t, sabotaged(t, test+" -c", skipping(3)), errWrongData, "%s: stale once", test)
		require.ErrorIs(t, sabotaged(t, test+" -b multiple", skipping(2, 3, 4)), errWrongData, "%s: only the warm-up arrives", test)
		require.ErrorIs(t, sabotaged(t, test+" -b multiple", rotating), errWrongData, "%s: misplaced", test)
	}
}

func TestSwappedBlocksAreFound(t *testing.T) {
	for _, test := range []string{"bw", "bw_blocking", "bibw", "bw_persistent", "bw_strided", "gatherv", "allgather", "alltoall", "neighbor_alltoall"} {
		require.ErrorIs(t, sabotaged(t, test+" -c", func(w *workload, _ int, iterate func() error) error {
			err := iterate()
			if len(w.receives) > 0 {
				copy(w.receives[0].data, w.receives[1].data)
			}
			return err
		}), errWrongData, test)
	}
}

func TestHaloFindsAFaceOfAnotherStep(t *testing.T) {
	o := mustParse(t, "halo -sizes 1")
	require.ErrorIs(t, mpi.Run(t.Context(), 2, func(world *mpi.Comm) error {
		j := o.alone(world)
		w := j.workload(1)
		if err := w.iterate(); err != nil {
			return fmt.Errorf("the first step: %s", err.Error())
		}
		if j.rank == 1 {
			w = j.workload(1) // starts again from the first step
		}
		return w.iterate()
	}), errWrongData)
}

func TestOnlySendersAndOriginsAreTimed(t *testing.T) {
	for test, want := range map[string][3]float64{"mbw_mr": {1.5, 1, 2}, "multi_lat": {2.5, 1, 4}, "put_latency": {1, 1, 1}} {
		o := mustParse(t, test+" -sizes 1")
		ranks := map[rankRule]int{onePair: 2, pairs: 4}[o.test.ranks]
		require.NoError(t, mpi.Run(t.Context(), ranks, func(world *mpi.Comm) error {
			r, err := o.alone(world).summarize(1, 1, float64(world.Rank()+1))
			if got := [3]float64{r.Avg, r.Min, r.Max}; err == nil && got != want {
				return fmt.Errorf("%s gives %v, not %v", test, got, want)
			}
			return err
		}))
	}
}

func TestAFileThatWasNotWrittenIsFound(t *testing.T) {
	dir := t.TempDir()
	for skipped, want := range map[int]error{0: nil, 3: errWrongData} {
		require.ErrorIs(t, sabotaged(t, "file_write -c -dir "+dir, func(_ *workload, iteration int, iterate func() error) error {
			if iteration == skipped {
				return nil
			}
			return iterate()
		}), want)
	}
	results(t, 3, "file_write -sizes 1,5000 -i 1 -dir "+dir)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestPercentiles(t *testing.T) {
	var samples []float64
	for i := range 200 {
		samples = append(samples, float64(200-i))
	}
	require.Equal(t, &Percentiles{100, 180, 198}, newPercentiles(samples))
	require.Equal(t, &Percentiles{7, 7, 7}, newPercentiles([]float64{7}))
}

func TestOverlap(t *testing.T) {
	for overall, want := range map[float64]float64{8: 100, 10: 75, 16: 0, 30: 0} {
		require.Equal(t, want, newOverlap(overall, 8, 8).Percent, overall)
	}
}

package main

import (
	"slices"
	"strings"
)

// The tests of mpibench that -suite runs. Each collective also has a non-blocking form, with "i" in front.
var (
	streamTests = []string{
		"bibw", "latency_persistent", "bw_persistent", "bibw_persistent", "latency_strided", "bw_strided", "bibw_strided",
	}
	oneSidedTests   = []string{"put_latency", "get_latency", "acc_latency", "fop_latency", "cas_latency", "put_bw", "get_bw", "put_bibw"}
	collectiveTests = []string{
		"barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw",
		"reduce", "allreduce", "reduce_scatter", "reduce_scatter_block", "scan", "exscan",
		"neighbor_allgather", "neighbor_alltoall", "neighbor_alltoallv", "neighbor_alltoallw",
	}
	sizelessTests = []string{"fop_latency", "cas_latency", "barrier", "ibarrier"}
)

// suiteWorks returns each of those tests on 2 ranks at the given sizes, unless the table has it already.
func suiteWorks(sizes ...int) (suite []work) {
	add := func(test string, metric metric) {
		for _, size := range sizes {
			if strings.HasSuffix(test, "reduce_scatter_block") {
				size = max(size, 2*floatSize) // or the two ranks' blocks would be empty
			}
			w := work{sizeName(size) + " " + test, on(test, 2), size, metric, noTargets}
			if slices.Contains(sizelessTests, test) {
				w.label, w.size = test, 0
			}
			same := func(other work) bool { return other.job == w.job && other.size == w.size && other.metric == w.metric }
			if !slices.ContainsFunc(works, same) && !slices.ContainsFunc(suite, same) {
				suite = append(suite, w)
			}
		}
	}
	for _, test := range slices.Concat(streamTests, oneSidedTests, collectiveTests, []string{"file_write"}) {
		add(test, average)
	}
	for _, test := range collectiveTests {
		add("i"+test, pure)
	}
	return suite
}

//go:build rigs

package rigs

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// shapedMbits is so low that nine processes on two cores wait for the links, and not for a core.
	shapedMbits = 5
	// A full Ethernet frame has 1514 bytes, of which 1448 are TCP's payload.
	shapedBandwidth = shapedMbits * 1e6 / 8 * 1448 / 1514
)

// A predictedJob is a run of testdata/predict, with one rank on each host.
type predictedJob struct {
	workload     string
	hosts, bytes int
	// The algorithm of an allreduce is forced, as the real ranks share cores and would choose another.
	algorithm string
}

// BenchmarkPrediction runs programs on a cluster with shaped links, and then
// under mpirun-go --simulate. The platform's bandwidth is that of the shaping,
// and its latency that of an 8-byte ping-pong. Its "ratio" is the predicted
// time over the median of the real rounds, and should be within 0.15 of 1.
func BenchmarkPrediction(b *testing.B) {
	bin := b.TempDir()
	out, err := exec.Command("go", "build", "-buildvcs=false", "-o", bin, "../cmd/mpirun-go", "./testdata/predict").CombinedOutput()
	require.NoError(b, err, "%s", out)
	b.Setenv("GOMAXPROCS", "1") // the hosts share this machine's cores
	latency := median(predictedJob{workload: "ping-pong", hosts: 2, bytes: 8}.runShaped(b, bin, 21)) / 2
	platform := fmt.Sprintf("latency=%dns,bandwidth=%.0fB/s", latency, shapedBandwidth)

	for _, job := range []predictedJob{
		{"halo-receives-first", 9, 100_000, ""},
		{"halo-sends-first", 9, 100_000, ""},
		{"halo-receives-first", 9, 200_000, ""},
		{"halo-sends-first", 9, 200_000, ""},
		{"allreduce", 8, 100_000, "recursive_doubling"},
		{"allreduce", 8, 100_000, "rabenseifner"},
		{"allreduce", 8, 1_000_000, "rabenseifner"},
		{"allreduce", 9, 1_000_000, "ring"},
	} {
		b.Run(fmt.Sprint(cmp.Or(job.algorithm, job.workload), "/", job.bytes), func(b *testing.B) {
			const rounds = 3
			var times []time.Duration
			for b.Loop() {
				times = append(times, job.runShaped(b, bin, rounds)...)
			}
			actual := median(times)
			predicted := median(job.run(b, bin, rounds, filepath.Join(bin, "mpirun-go"), "--simulate", platform))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(latency.Seconds()*1e6, "latency-µs")
			b.ReportMetric(actual.Seconds()*1e3, "real-ms")
			b.ReportMetric(slices.Max(times).Seconds()*1e3, "slowest-ms")
			b.ReportMetric(predicted.Seconds()*1e3, "predicted-ms")
			b.ReportMetric(float64(predicted)/float64(actual), "ratio")
		})
	}
}

// runShaped runs the job in a new cluster.
func (j predictedJob) runShaped(b *testing.B, bin string, rounds int) []time.Duration {
	var hosts []string
	for i := range j.hosts {
		hosts = append(hosts, fmt.Sprint("node", i+1))
	}
	return j.run(b, bin, rounds, "./test-cluster", "-n", fmt.Sprint(j.hosts), "--mbits", fmt.Sprint(shapedMbits), "--",
		filepath.Join(bin, "mpirun-go"), "-H", strings.Join(hosts, ","))
}

// run returns the time of each round. The launcher is a command line up to mpirun-go's last flags.
func (j predictedJob) run(b *testing.B, bin string, rounds int, launcher ...string) (times []time.Duration) {
	ctx, cancel := context.WithTimeout(b.Context(), launchWatchdog)
	defer cancel()
	args := slices.Concat(launcher[1:], []string{
		"-n", fmt.Sprint(j.hosts), "--mca", "coll_allreduce", cmp.Or(j.algorithm, "auto"),
		filepath.Join(bin, "predict"), j.workload, fmt.Sprint(j.bytes), fmt.Sprint(rounds),
	})
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, launcher[0], args...)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	out, err := cmd.Output()
	require.NoError(b, err, &stderr)
	for word := range strings.FieldsSeq(string(out)) {
		elapsed, err := time.ParseDuration(word)
		require.NoError(b, err)
		times = append(times, elapsed)
	}
	require.Len(b, times, rounds)
	return times
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

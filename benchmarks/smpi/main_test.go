package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWorkloadsTakeWhatTheirFormulasSay(t *testing.T) {
	const latency, kilobyte = 10 * time.Microsecond, time.Microsecond
	for task, want := range map[task]time.Duration{
		{workload: "ping-pong", hosts: 2, bytes: 1000, rounds: 3}:                               3 * 2 * (latency + kilobyte),
		{workload: "ping-pong", hosts: 2, bytes: 500_000, rounds: 1, eager: true}:               2 * (latency + 500*kilobyte),
		{workload: "incast", hosts: 9, bytes: 1000, rounds: 1}:                                  latency + 8*kilobyte,
		{workload: "ring", hosts: 5, bytes: 1000, rounds: 4}:                                    4 * (latency + kilobyte),
		{workload: "allreduce", hosts: 8, bytes: 8000, rounds: 2, algorithm: recursiveDoubling}: 2 * 3 * (latency + 8*kilobyte),
		{workload: "allreduce", hosts: 8, bytes: 8000, rounds: 1, algorithm: rabenseifner}:      6*latency + 14*kilobyte,
		{workload: "allreduce", hosts: 8, bytes: 8000, rounds: 1, algorithm: logicalRing}:       14 * (latency + kilobyte),
	} {
		got, err := task.simulate(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, got, task.name())
	}
}

func TestARatioBeyondTheToleranceIsAnError(t *testing.T) {
	defer func(tasks []task) { accuracyTasks = tasks }(accuracyTasks)
	accuracyTasks = accuracyTasks[:1]
	for percent, complaint := range map[time.Duration]string{94: "ratio is 1.064", 96: "", 104: "", 106: "ratio is 0.943"} {
		var out strings.Builder
		err := compareAccuracy(t.Context(), &out, func(ctx context.Context, t task) (time.Duration, error) {
			ours, err := t.simulate(ctx)
			return ours * percent / 100, err
		})
		require.Contains(t, out.String(), "| ping-pong | 2 | 8 | 10 |")
		if complaint == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, "ping-pong of 8 bytes: the "+complaint)
			require.ErrorContains(t, err, "ping-pong, both eager of 131073 bytes")
		}
	}
}

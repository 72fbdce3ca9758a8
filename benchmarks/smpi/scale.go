package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"time"
)

const (
	targetSpeedup = 10
	targetGiB     = 4
)

// allreduces is the task by which speed and memory are measured.
func allreduces(hosts int) task {
	return task{workload: "allreduce", hosts: hosts, bytes: 8, rounds: 10, algorithm: recursiveDoubling}
}

func compareSpeed(ctx context.Context, out io.Writer, smpi peer) error {
	t, start := allreduces(4096), time.Now()
	ours, err := t.simulate(ctx)
	if err != nil {
		return err
	}
	ourWall := time.Since(start)
	theirs, err := smpi(ctx, t)
	if err != nil {
		return err
	}
	theirWall := time.Since(start) - ourWall
	speedup := float64(theirWall) / float64(ourWall)
	_, err = fmt.Fprintf(out, "SMPI predicts %v in %.2f s\nmpisim predicts %v in %.2f s, which is %.1f times as fast\n",
		theirs, theirWall.Seconds(), ours, ourWall.Seconds(), speedup)
	if speedup < targetSpeedup {
		return fmt.Errorf("mpisim is less than %d times as fast", targetSpeedup)
	}
	return err
}

// measureMemory reports what Go has taken from the system, which it never lowers.
func measureMemory(ctx context.Context, out io.Writer) error {
	t, start := allreduces(100_000), time.Now()
	predicted, err := t.simulate(ctx)
	if err != nil {
		return err
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	gib := float64(memory.Sys) / (1 << 30)
	_, err = fmt.Fprintf(out, "mpisim predicts %v for %d hosts in %.1f s and %.2f GiB\n", predicted, t.hosts, time.Since(start).Seconds(), gib)
	if gib > targetGiB {
		return fmt.Errorf("mpisim needs more than %d GiB", targetGiB)
	}
	return err
}

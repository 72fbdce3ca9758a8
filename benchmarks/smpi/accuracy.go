package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"
)

const tolerance = 0.05

// accuracyTasks are compared with each simulator at its own protocol.
var accuracyTasks = []task{
	{workload: "ping-pong", hosts: 2, bytes: 8, rounds: 10},
	{workload: "ping-pong", hosts: 2, bytes: 1e4, rounds: 10},
	{workload: "ping-pong", hosts: 2, bytes: 1e5, rounds: 10},
	{workload: "ping-pong", hosts: 2, bytes: 1e6, rounds: 10},
	{workload: "ping-pong", hosts: 2, bytes: 1e7, rounds: 10},
	{workload: "incast", hosts: 9, bytes: 1e4, rounds: 1},
	{workload: "incast", hosts: 9, bytes: 1e7, rounds: 1},
	{workload: "ring", hosts: 16, bytes: 8, rounds: 16},
	{workload: "ring", hosts: 16, bytes: 1e5, rounds: 16},
	{workload: "ring", hosts: 16, bytes: 1e6, rounds: 16},
	{workload: "allreduce", hosts: 64, bytes: 8, rounds: 10, algorithm: recursiveDoubling},
	{workload: "allreduce", hosts: 16, bytes: 8 << 20, rounds: 1, algorithm: recursiveDoubling},
	{workload: "allreduce", hosts: 16, bytes: 64 << 10, rounds: 10, algorithm: rabenseifner},
	{workload: "allreduce", hosts: 16, bytes: 8 << 20, rounds: 1, algorithm: rabenseifner},
	{workload: "allreduce", hosts: 16, bytes: 8 << 20, rounds: 1, algorithm: logicalRing},
}

// protocolTasks show where the two protocols differ by more than the
// tolerance. They are judged with both simulators sending eagerly.
var protocolTasks = []task{
	// Above its eager limit, mpigo first exchanges RTS and CTS. SMPI has no such messages.
	{workload: "ping-pong", hosts: 2, bytes: 128<<10 + 1, rounds: 10},
	// SMPI moves no byte before the receive is posted, and here some ranks are a step ahead.
	{workload: "allreduce", hosts: 48, bytes: 8, rounds: 10, algorithm: recursiveDoubling},
}

func compareAccuracy(ctx context.Context, out io.Writer, smpi peer) error {
	if _, err := io.WriteString(out, "| workload | hosts | bytes | rounds | SMPI, µs | mpisim, µs | ratio |\n| --- | --- | --- | --- | --- | --- | --- |\n"); err != nil {
		return err
	}
	var misses []error
	compare := func(t task, judged bool) error {
		ratio, err := t.printRow(ctx, out, smpi)
		if err == nil && judged && !(math.Abs(ratio-1) <= tolerance) {
			misses = append(misses, fmt.Errorf("%s of %d bytes: the ratio is %.3f", t.name(), t.bytes, ratio))
		}
		return err
	}
	for _, t := range accuracyTasks {
		if err := compare(t, true); err != nil {
			return err
		}
	}
	for _, t := range protocolTasks {
		for _, t.eager = range []bool{false, true} {
			if err := compare(t, t.eager); err != nil {
				return err
			}
		}
	}
	return errors.Join(misses...)
}

// printRow runs a task on both simulators, and returns our time over SMPI's.
func (t task) printRow(ctx context.Context, out io.Writer, smpi peer) (ratio float64, err error) {
	theirs, err := smpi(ctx, t)
	if err != nil {
		return 0, err
	}
	ours, err := t.simulate(ctx)
	if err != nil {
		return 0, err
	}
	ratio = float64(ours) / float64(theirs)
	_, err = fmt.Fprintf(out, "| %s | %d | %d | %d | %.1f | %.1f | %.3f |\n",
		t.name(), t.hosts, t.bytes, t.rounds, microseconds(theirs), microseconds(ours), ratio)
	return ratio, err
}

func (t task) name() string {
	name := t.workload
	if t.algorithm.ours != "" {
		name += ", " + t.algorithm.ours
	}
	if t.eager {
		name += ", both eager"
	}
	return name
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

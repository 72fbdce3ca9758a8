package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mpigo/mpigo/benchmarks/internal/subprocess"
)

// A peer returns a task's virtual time under another simulator.
type peer func(context.Context, task) (time.Duration, error)

//go:embed twin/twin.c
var twinSource []byte

// withSMPI builds the twin for a comparison.
func withSMPI(compare func(context.Context, io.Writer, peer) error) func(context.Context, io.Writer) error {
	return func(ctx context.Context, out io.Writer) (err error) {
		if _, err := exec.LookPath("smpicc"); err != nil {
			return fmt.Errorf("%w; Debian has it in libsimgrid-dev", err)
		}
		dir, err := os.MkdirTemp("", "smpi")
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
		twin := filepath.Join(dir, "twin")
		if err := os.WriteFile(twin+".c", twinSource, 0o600); err != nil {
			return err
		}
		if _, err := subprocess.Output(ctx, nil, "smpicc", "-O2", "-Wall", "-Wextra", "-o", twin, twin+".c"); err != nil {
			return err
		}
		return compare(ctx, out, func(ctx context.Context, t task) (time.Duration, error) { return t.runTwin(ctx, twin) })
	}
}

// A path crosses the links of both its hosts, so each has half the latency.
const platformXML = `<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="all" prefix="host" suffix="" radical="0-%d" speed="1Gf" bw="%gBps" lat="%dns" sharing_policy="SPLITDUPLEX"/>
</platform>
`

// smpiOptions leave only latency and max-min fairness in SMPI's model.
var smpiOptions = []string{
	"-no-privatize", // the twin has no global variables, and SMPI is faster so
	"--cfg=network/model:CM02",
	"--cfg=network/crosstraffic:0",
	"--cfg=network/TCP-gamma:0",
	"--cfg=smpi/bw-factor:0:1",
	"--cfg=smpi/lat-factor:0:1",
	"--cfg=smpi/simulate-computation:no",
	"--cfg=smpi/wtime:0",
	"--log=root.thres:warning",
}

// runTwin returns the virtual time at which the last rank has finished.
func (t task) runTwin(ctx context.Context, twin string) (time.Duration, error) {
	hosts := filepath.Join(filepath.Dir(twin), "platform.xml")
	if err := os.WriteFile(hosts, fmt.Appendf(nil, platformXML, t.hosts-1, platform.Bandwidth, platform.Latency/2), 0o600); err != nil {
		return 0, err
	}
	command := append([]string{"smpirun", "-np", fmt.Sprint(t.hosts), "-platform", hosts}, smpiOptions...)
	command = append(command, "--cfg=smpi/allreduce:"+cmp.Or(t.algorithm.smpi, "default"))
	if t.eager {
		command = append(command, "--cfg=smpi/async-small-thresh:1048576", "--cfg=smpi/send-is-detached-thresh:1048576")
	}
	out, err := subprocess.Output(ctx, nil, append(command, twin, t.workload, fmt.Sprint(t.bytes), fmt.Sprint(t.rounds))...)
	if err != nil {
		return 0, err
	}
	lines := strings.Fields(out)
	if len(lines) != t.hosts {
		return 0, fmt.Errorf("the twin has not printed %d times: %.200q", t.hosts, out)
	}
	var last time.Duration
	for _, line := range lines {
		end, err := time.ParseDuration(line + "s")
		if err != nil {
			return 0, fmt.Errorf("the twin's output: %w", err)
		}
		last = max(last, end)
	}
	return last, nil
}

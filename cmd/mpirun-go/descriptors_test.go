//go:build linux

package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

const remedy = `too many open files; raise the hard limit \("ulimit -Hn"`

func limited(limit int, transports string) string {
	return fmt.Sprintf("ulimit -n %d; QUICK=shortage MPIGO_TRANSPORTS=%s exec probe all-pairs", limit, transports)
}

// sweep raises the limit until a job runs. Below that, each must name the limit.
func sweep(t *testing.T, run func(limit int) (output string, succeeded bool)) {
	// With fewer, Go's own runtime cannot start.
	for limit := 10; limit < 100; limit += 2 {
		output, succeeded := run(limit)
		if succeeded {
			require.Empty(t, output)
			return
		}
		require.Regexp(t, remedy, output, "with a limit of %d", limit)
	}
	t.Fatal("no job has run")
}

// outcome waits for a launcher that may fail.
func (r *running) outcome() (output string, succeeded bool) {
	output = r.rest()
	return output, r.Wait() == nil
}

func TestALackOfDescriptorsIsNamed(t *testing.T) {
	t.Parallel()
	g := together{T: t}
	defer g.subtests.Wait()
	g.run("12 processes", func(t *testing.T) {
		output, succeeded := start(t, launcher(t, "-n", "12", "sh", "-c", limited(38, "auto"))).outcome()
		if !succeeded {
			require.Regexp(t, `(?s)\Ampirun-go: .*`+remedy, output)
		}
	})
	for _, transports := range []string{"auto", "tcp"} {
		g.run(transports, func(t *testing.T) {
			sweep(t, func(limit int) (string, bool) {
				return start(t, launcher(t, "-n", "4", "sh", "-c", limited(limit, transports))).outcome()
			})
		})
	}
	g.run("PMI", func(t *testing.T) {
		sweep(t, func(limit int) (string, bool) {
			job := startPMI(t, 3, limited(limit, "auto"))
			output := job.rest()
			return output, fmt.Sprint(job.statuses()) == "[0 0 0]"
		})
	})
	g.run("the launcher", func(t *testing.T) {
		sweep(t, func(limit int) (string, bool) {
			cmd := launcher(t)
			cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", fmt.Sprintf("ulimit -n %d; exec mpirun-go -n 3 --ranks-per-process 1 probe all-pairs", limit)}
			return start(t, quick("shortage", cmd)).outcome()
		})
	})
}

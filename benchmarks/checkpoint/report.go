package main

import (
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/benchmarks/internal/stats"
)

// The most that mpigo's time should be, over that of the sequential write and of the faster peer.
const sequentialTarget, peerTarget = 1.5, 0.7

// report writes a Markdown table. The rows of each way begin with the sequential write.
func report(out io.Writer, ways iter.Seq[[]row]) error {
	var table, notes strings.Builder
	table.WriteString("| way | system | ranks | median, ms | range, ms | over sequential | over the faster peer |\n")
	table.WriteString("| --- | --- | ---: | ---: | ---: | ---: | ---: |\n")
	for rows := range ways {
		way, fasterPeer := "written", math.Inf(1)
		if rows[0].task.durable {
			way = "durable"
		}
		for _, r := range rows {
			if r.isPeer {
				fasterPeer = min(fasterPeer, stats.Median(r.seconds))
				fmt.Fprintf(&notes, "\n%s, %s, was fastest with %q.", r.name, way, r.tuning.name)
			}
		}
		for i, r := range rows {
			var overSequential, overPeer string
			if i > 0 && !r.isPeer {
				overSequential = ratio(stats.Median(r.seconds)/stats.Median(rows[0].seconds), sequentialTarget)
				if r.ranks == peerRanks && !math.IsInf(fasterPeer, 1) {
					overPeer = ratio(stats.Median(r.seconds)/fasterPeer, peerTarget)
				}
			}
			fmt.Fprintf(&table, "| %s | %s | %d | %.1f | %.0f-%.0f | %s | %s |\n", way, r.name, r.ranks,
				1e3*stats.Median(r.seconds), 1e3*slices.Min(r.seconds), 1e3*slices.Max(r.seconds), overSequential, overPeer)
		}
	}
	_, err := fmt.Fprintln(out, table.String()+notes.String())
	return err
}

func ratio(value, target float64) string {
	if value > target {
		return fmt.Sprintf("%.2f, above %v", value, target)
	}
	return fmt.Sprintf("%.2f", value)
}

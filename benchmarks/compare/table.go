package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

func header(systems []*system) string {
	names := []string{"work", "way", "ranks"}
	for _, s := range systems {
		names = append(names, s.name+", µs")
	}
	names = append(names, "ratio")
	return line(names) + line(slices.Repeat([]string{"---"}, len(names)))
}

// row formats the times of each system, ours first. A system may have none.
func row(c cell, times [][]float64) string {
	fields, fastestPeer := []string{c.label, string(c.way), fmt.Sprint(c.ranks)}, math.Inf(1)
	for i, samples := range times {
		if len(samples) == 0 {
			fields = append(fields, "")
			continue
		}
		fields = append(fields, fmt.Sprintf("%s (%s–%s)",
			figure(median(samples)), figure(slices.Min(samples)), figure(slices.Max(samples))))
		if i > 0 {
			fastestPeer = min(fastestPeer, median(samples))
		}
	}
	ratio := ""
	if !math.IsInf(fastestPeer, 1) {
		ratio = fmt.Sprintf("%#.2g", median(times[0])/fastestPeer)
	}
	return line(append(fields, ratio))
}

func line(fields []string) string { return "| " + strings.Join(fields, " | ") + " |\n" }

func figure(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%#.3g", x)
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mpigo/mpigo/benchmarks/internal/stats"
	"github.com/mpigo/mpigo/benchmarks/internal/subprocess"
)

// save writes cells.csv to dir, and has ./plot draw the sweep from it. That is a
// module of its own, so that the library's users do not inherit its dependencies.
func (r report) save(ctx context.Context, root, dir string) error {
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(r.records()); err != nil {
		return err
	}
	file, err := filepath.Abs(filepath.Join(dir, "cells.csv"))
	if err != nil {
		return err
	}
	if err := os.WriteFile(file, text.Bytes(), 0o666); err != nil || len(r.sweep) == 0 {
		return err
	}
	_, err = subprocess.Output(ctx, []string{"GOWORK=off"}, "go", "run", "-C", filepath.Join(root, "benchmarks", "compare", "plot"), ".", file)
	return err
}

// records has a line for each row and system. The ratio, its interval and the target are on our line.
func (r report) records() [][]string {
	records := [][]string{{
		"name", "sweep", "test", "way", "ranks", "bytes", "metric", "system", "tuning", "runs", "median", "least", "most",
		"ratio", "ratio_low", "ratio_high", "target",
	}}
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', 4, 64) }
	for _, o := range slices.Concat(r.table, r.byHand, r.sweep) {
		for i, samples := range o.samples {
			if len(samples) == 0 {
				continue
			}
			var ratioText, lowText, highText, targetText string
			if o.hasRatio() && i == 0 {
				ratioText = number(o.ratio.median)
				if o.ratio.bounded() {
					lowText, highText = number(o.ratio.low), number(o.ratio.high)
				}
			}
			if o.target > 0 && i == 0 {
				targetText = fmt.Sprint(o.target)
			}
			records = append(records, []string{
				o.name(), strconv.FormatBool(o.sweep), o.test, string(o.way), strconv.Itoa(o.ranks), strconv.Itoa(o.size),
				string(o.metric), r.names[i], o.tunings[i], strconv.Itoa(len(samples)),
				number(stats.Median(samples)), number(slices.Min(samples)), number(slices.Max(samples)), ratioText, lowText, highText, targetText,
			})
		}
	}
	return records
}

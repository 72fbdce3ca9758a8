package main

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func (d document) csv() (string, error) {
	var text strings.Builder
	err := csv.NewWriter(&text).WriteAll(d.records())
	return text.String(), err
}

// records has a line for each row and system. The ratio, its interval and the target are on our line.
// Every line repeats the conditions, because CSV has no comments, and so that the files of several runs can be joined.
func (d document) records() [][]string {
	columns := []string{
		"name", "sweep", "test", "way", "ranks", "bytes", "metric", "system", "tuning", "runs", "median", "least", "most",
		"ratio", "ratio_low", "ratio_high", "target", "version", "flags",
	}
	var conditions []string
	for _, f := range d.conditions {
		columns, conditions = append(columns, f.Name), append(conditions, f.Value)
	}
	records := [][]string{columns}
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', 4, 64) }
	for _, o := range d.outcomes() {
		for i, r := range o.results {
			if !r.exists() {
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
			records = append(records, append([]string{
				o.name(), strconv.FormatBool(o.sweep), o.test, string(o.way), strconv.Itoa(o.ranks), strconv.Itoa(o.size),
				string(o.metric), r.system.name, r.system.tuning.name, strconv.Itoa(len(r.samples)),
				number(r.median()), number(slices.Min(r.samples)), number(slices.Max(r.samples)),
				ratioText, lowText, highText, targetText, r.system.version, r.flagLine(),
			}, conditions...))
		}
	}
	return records
}

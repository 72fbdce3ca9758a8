package main

import (
	"fmt"
	"strconv"
	"strings"
)

// table has OSU's headings and widths, so that what reads theirs reads ours.
var table = &format{
	opening:  func(c conditions) string { return conditionLines("# ", c) },
	heading:  tableHeading,
	line:     tableLine,
	comments: true,
}

// A column is a heading and a value of one result.
type column struct{ heading, value string }

func columns(o *options, r result) (all []column) {
	add := func(heading string, value float64) {
		decimals := 2
		if o.test.kind == oneSidedKind { // an operation may take a few nanoseconds
			decimals = 4
		}
		all = append(all, column{heading, strconv.FormatFloat(value, 'f', decimals, 64)})
	}
	if o.test.element > 0 {
		all = append(all, column{"Size", strconv.Itoa(r.Bytes)})
	}
	switch {
	case r.Link != nil:
		all = append(all, column{"From", r.From}, column{"To", r.To})
		add("Avg Latency(us)", r.Avg)
		add("Bandwidth (MB/s)", r.Megabytes)
	case r.Rate != nil && o.test.ranks == pairs:
		add("MB/s", r.Megabytes)
		add("Messages/s", r.Messages)
	case r.Rate != nil:
		add("Bandwidth (MB/s)", r.Megabytes)
	case r.Overlap != nil:
		add("Overall(us)", r.Avg)
		add("Compute(us)", r.Compute)
		add("Pure Comm.(us)", r.Pure)
		add("Overlap(%)", r.Percent)
	default:
		add("Avg Latency(us)", r.Avg)
	}
	if r.Percentiles != nil {
		for i, time := range []float64{r.P50, r.P90, r.P99} {
			if name := []string{"P50", "P90", "P99"}[i]; o.test.kind.rate {
				add(name+" Tail BW(MB/s)", float64(r.Bytes)/time)
			} else {
				add(name+" Tail Lat(us)", time)
			}
		}
	}
	if o.validate {
		all = append(all, column{"Validation", "Pass"}) // wrong data has ended the job before now
	}
	return all
}

func tableHeading(o *options, r result) string {
	text := "# mpigo " + o.test.title + " Test\n"
	if o.test.kind == startUpKind {
		return text
	}
	if r.Rate != nil && o.test.ranks == pairs {
		text += fmt.Sprintf("# [ pairs: %d ] [ window size: %d ]\n", r.Ranks/2, window)
	}
	if settings := o.settings(r); len(settings) > 0 {
		text += "# [ " + strings.Join(settings, " ] [ ") + " ]\n"
	}
	all := columns(o, r)
	text += fmt.Sprintf("# %-8s", all[0].heading)
	for _, c := range all[1:] {
		text += fmt.Sprintf(" %19s", c.heading)
	}
	return text + "\n"
}

func tableLine(o *options, r result, _ conditions) (string, error) {
	if o.test.kind == startUpKind {
		return fmt.Sprintf("nprocs: %d, min: %.0f ms, max: %.0f ms, avg: %.0f ms\n", r.Ranks, r.Min/1e3, r.Max/1e3, r.Avg/1e3), nil
	}
	all := columns(o, r)
	text := fmt.Sprintf("%-10s", all[0].value)
	if o.test.element == 0 {
		text = fmt.Sprintf("%*s", len("# ")+len(all[0].heading), all[0].value)
	}
	for _, c := range all[1:] {
		text += fmt.Sprintf(" %19s", c.value)
	}
	return text + "\n", nil
}

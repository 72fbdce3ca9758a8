package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

var formats = map[string]*format{"table": table, "csv": csvLines, "json": jsonArray, "go": goBenchmark}

// settings names every flag that changes the work, so that unlike results are not taken for like.
func (o *options) settings(r result) (settings []string) {
	if o.posted > 0 {
		settings = append(settings, fmt.Sprint("posted=", o.posted))
	}
	if o.packed {
		settings = append(settings, "packed=on")
	}
	if o.test.shape == vector {
		settings = append(settings, fmt.Sprint("datatype=", o.spacing))
	}
	if o.validate {
		settings = append(settings, "validate=on")
	} else if o.multiple && r.Rate != nil && o.test.kind.lowerHalf {
		settings = append(settings, "buffers=multiple")
	}
	return settings
}

func conditionLines(prefix string, c conditions) (text string) {
	for _, pair := range c.pairs() {
		text += prefix + pair[0] + ": " + pair[1] + "\n"
	}
	return text
}

// of returns the conditions of a result. One between two hosts names only those, or the output would grow with the cube of their number.
func (c conditions) of(r result) conditions {
	if r.Link != nil {
		c.Hosts = r.From + ":1 " + r.To + ":1"
	}
	return c
}

const csvHeader = "test,ranks,bytes,iterations,avg_us,min_us,max_us,mb_per_s,messages_per_s,compute_us,pure_us,overlap_percent," +
	"p50_us,p90_us,p99_us,from,to,slow,settings,version,hosts,processes,transports,parameters\n"

var csvLines = &format{opening: func(conditions) string { return csvHeader }, line: csvLine}

func csvLine(o *options, r result, c conditions) (string, error) {
	number := func(x float64, decimals int) string { return strconv.FormatFloat(x, 'f', decimals, 64) }
	var rate [2]string
	var overlap, percentiles, link [3]string
	if r.Rate != nil {
		rate = [...]string{number(r.Megabytes, 2), number(r.Messages, 0)}
	}
	if r.Overlap != nil {
		overlap = [...]string{number(r.Compute, 4), number(r.Pure, 4), number(r.Percent, 2)}
	}
	if r.Percentiles != nil {
		percentiles = [...]string{number(r.P50, 5), number(r.P90, 5), number(r.P99, 5)}
	}
	if r.Link != nil {
		link = [...]string{r.From, r.To, r.Slow}
	}
	fields := slices.Concat(
		[]string{r.Test, strconv.Itoa(r.Ranks), strconv.Itoa(r.Bytes), strconv.Itoa(r.Iterations), number(r.Avg, 5), number(r.Min, 5), number(r.Max, 5)},
		rate[:], overlap[:], percentiles[:], link[:], []string{strings.Join(o.settings(r), " ")})
	for _, pair := range c.of(r).pairs() {
		fields = append(fields, pair[1])
	}
	var text strings.Builder
	err := csv.NewWriter(&text).WriteAll([][]string{fields})
	return text.String(), err
}

var jsonArray = &format{opening: func(conditions) string { return "[\n" }, line: jsonObject, separator: ",\n", closing: "\n]\n"}

func jsonObject(o *options, r result, c conditions) (string, error) {
	object, err := json.Marshal(struct {
		result
		Settings string `json:"settings,omitempty"`
		conditions
	}{r, strings.Join(o.settings(r), " "), c.of(r)})
	return string(object), err
}

// goBenchmark has the conditions as configuration lines, by which benchstat keeps results apart.
var goBenchmark = &format{
	opening: func(c conditions) string {
		return fmt.Sprintf("goos: %s\ngoarch: %s\n", runtime.GOOS, runtime.GOARCH) + conditionLines("", c)
	},
	line:     goLine,
	comments: true,
}

func goLine(o *options, r result, _ conditions) (string, error) {
	name := []string{"Benchmark" + strings.ToUpper(r.Test[:1]) + r.Test[1:], fmt.Sprint("ranks=", r.Ranks), fmt.Sprint("bytes=", r.Bytes)}
	if r.Link != nil {
		name = append(name, "from="+r.From, "to="+r.To)
	}
	line := fmt.Sprintf("%s\t%d\t%.1f ns/op", strings.Join(append(name, o.settings(r)...), "/"), r.Iterations, r.Avg*1e3)
	if r.Rate != nil {
		line += fmt.Sprintf("\t%.2f MB/s", r.Megabytes)
	}
	if r.Overlap != nil {
		line += fmt.Sprintf("\t%.1f pure-ns/op\t%.2f overlap-%%", r.Pure*1e3, r.Percent)
	}
	if r.Percentiles != nil {
		line += fmt.Sprintf("\t%.1f p50-ns/op\t%.1f p90-ns/op\t%.1f p99-ns/op", r.P50*1e3, r.P90*1e3, r.P99*1e3)
	}
	return line + "\n", nil
}

// oneLine answers TEST BYTES ITERATIONS, with the time of the slowest rank.
var oneLine = &format{line: func(_ *options, r result, _ conditions) (string, error) {
	return fmt.Sprintf("%s %d ranks %d bytes %.4f us\n", r.Test, r.Ranks, r.Bytes, r.Max), nil
}}

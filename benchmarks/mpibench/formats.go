package main

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
)

// A format returns the text for the result of the i'th size, with whatever
// opens or closes the output. A long run thus shows each line as it comes.
type format func(o *options, r result, i int) (string, error)

var formats = map[string]format{"table": table, "csv": csvLines, "json": jsonArray, "go": goBenchmark}

func opening(i int, text string) string {
	if i > 0 {
		return ""
	}
	return text
}

// table has OSU's headings and widths, so that what reads theirs reads ours.
func table(o *options, r result, i int) (string, error) {
	title := "# mpigo " + o.test.title + " Test\n"
	headings, values := []string{"Avg Latency(us)"}, []float64{r.Avg}
	switch {
	case o.test.kind == startUpKind:
		return title + fmt.Sprintf("nprocs: %d, min: %.0f ms, max: %.0f ms, avg: %.0f ms\n", r.Ranks, r.Min/1e3, r.Max/1e3, r.Avg/1e3), nil
	case r.Rate != nil && o.test.ranks == pairs:
		title += fmt.Sprintf("# [ pairs: %d ] [ window size: %d ]\n", r.Ranks/2, window)
		headings, values = []string{"MB/s", "Messages/s"}, []float64{r.Megabytes, r.Messages}
	case r.Rate != nil:
		headings, values = []string{"Bandwidth (MB/s)"}, []float64{r.Megabytes}
	case r.Overlap != nil:
		headings = []string{"Overall(us)", "Compute(us)", "Pure Comm.(us)", "Overlap(%)"}
		values = []float64{r.Avg, r.Compute, r.Pure, r.Percent}
	}
	decimals := 2
	if o.test.kind == oneSidedKind { // an operation may take a few nanoseconds
		decimals = 4
	}
	head, line := fmt.Sprintf("%-10s", "# Size"), fmt.Sprintf("%-10d", r.Bytes)
	for column, heading := range headings {
		head += fmt.Sprintf("%20s", heading)
		line += fmt.Sprintf("%20.*f", decimals, values[column])
	}
	if o.test.element == 0 {
		head, line = "# "+headings[0], fmt.Sprintf("%17.*f", decimals, r.Avg)
	}
	if o.validate {
		head += fmt.Sprintf("%20s", "Validation")
		line += fmt.Sprintf("%20s", "Pass") // wrong data has ended the job before now
	}
	return opening(i, title+head+"\n") + line + "\n", nil
}

const csvHeader = "test,ranks,bytes,iterations,avg_us,min_us,max_us,mb_per_s,messages_per_s,compute_us,pure_us,overlap_percent\n"

func csvLines(_ *options, r result, i int) (string, error) {
	rate, overlap := ",", ",,"
	if r.Rate != nil {
		rate = fmt.Sprintf("%.2f,%.0f", r.Megabytes, r.Messages)
	}
	if r.Overlap != nil {
		overlap = fmt.Sprintf("%.4f,%.4f,%.2f", r.Compute, r.Pure, r.Percent)
	}
	return opening(i, csvHeader) + fmt.Sprintf("%s,%d,%d,%d,%.5f,%.5f,%.5f,%s,%s\n",
		r.Test, r.Ranks, r.Bytes, r.Iterations, r.Avg, r.Min, r.Max, rate, overlap), nil
}

func jsonArray(o *options, r result, i int) (string, error) {
	object, err := json.Marshal(r)
	end := ",\n"
	if i == len(o.sizes)-1 {
		end = "\n]\n"
	}
	return opening(i, "[\n") + string(object) + end, err
}

// goBenchmark names every flag that changes the work, so that benchstat pools only like with like.
func goBenchmark(o *options, r result, i int) (string, error) {
	name := fmt.Sprintf("Benchmark%s%s/ranks=%d/bytes=%d", strings.ToUpper(r.Test[:1]), r.Test[1:], r.Ranks, r.Bytes)
	if o.posted > 0 {
		name += fmt.Sprintf("/posted=%d", o.posted)
	}
	if o.packed {
		name += "/packed=on"
	}
	if o.validate {
		name += "/validate=on"
	} else if o.multiple && r.Rate != nil {
		name += "/buffers=multiple"
	}
	line := fmt.Sprintf("%s\t%d\t%.1f ns/op", name, r.Iterations, r.Avg*1e3)
	if r.Rate != nil {
		line += fmt.Sprintf("\t%.2f MB/s", r.Megabytes)
	}
	if r.Overlap != nil {
		line += fmt.Sprintf("\t%.1f pure-ns/op\t%.2f overlap-%%", r.Pure*1e3, r.Percent)
	}
	return opening(i, fmt.Sprintf("goos: %s\ngoarch: %s\n", runtime.GOOS, runtime.GOARCH)) + line + "\n", nil
}

// oneLine answers TEST BYTES ITERATIONS, with the time of the slowest rank.
func oneLine(_ *options, r result, _ int) (string, error) {
	return fmt.Sprintf("%s %d ranks %d bytes %.4f us\n", r.Test, r.Ranks, r.Bytes, r.Max), nil
}

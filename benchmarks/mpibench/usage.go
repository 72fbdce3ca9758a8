package main

import (
	"fmt"
	"slices"
	"strings"
)

const synopsis = `usage: mpibench TEST [flags]
       mpibench all [flags]
       mpibench TEST BYTES ITERATIONS
       mpibench -serve SOCKET
`

// A flagHelp is a line of the help, and of the manual's table.
type flagHelp struct{ form, meaning string }

var flagHelps = []flagHelp{
	{"-m [MIN:]MAX", "sizes, doubling from MIN, such as 1M:2M; either may be left out; at most 1G"},
	{"-between", "from 16 B, add the size just above each step and the one halfway to the next"},
	{"-sizes A,B,C", "exactly these sizes"},
	{"-i N", "timed iterations for each size"},
	{"-x N", "untimed iterations before them"},
	{"-t DURATION", "choose the iterations so that each size takes about this long, such as 50ms"},
	{"-z", "add the 50th, 90th and 99th percentiles, from a second run of at most 100,000 iterations"},
	{"-c", "send new data in every iteration, and check all of it; implies -b multiple"},
	{"-b single|multiple", "one buffer for a window of messages, which is the default, or one for each"},
	{"-D vect:STRIDE:BLOCK", "the bytes of a strided test (default vect:16:8); makes latency, bw or bibw strided"},
	{"-posted N", "keep up to 1,000,000 other receives posted, in a test of pairs"},
	{"-idle", "let latency run on more than 2 ranks; the others wait in a receive"},
	{"-packed", "in a test of arrays, pack and unpack by hand around the contiguous call"},
	{"-dir DIR", "where file_write writes, which all hosts must share (default .)"},
	{"-memory MIB", "the most that the buffers on one host may take, not counting windows (default 8192)"},
	{"-format table|csv|json|go", "OSU's table, which is the default, CSV, a JSON array, or Go's benchmark format"},
}

func usage() string {
	var text strings.Builder
	text.WriteString(synopsis + "\nTests, with or without \"osu_\" in front. (2) takes 2 ranks, and (2n) an even number.\n")
	for _, f := range families {
		fmt.Fprintf(&text, "  %s\n", f.name)
		for names := range slices.Chunk(f.names("%s"), 4) {
			fmt.Fprintf(&text, "      %s\n", strings.Join(names, ", "))
		}
	}
	text.WriteString("\nFlags\n")
	for _, h := range flagHelps {
		fmt.Fprintf(&text, "  %s\n      %s\n", h.form, h.meaning)
	}
	return text.String()
}

// names returns the names of the tests in a format, each with the ranks that it takes.
func (f family) names(format string) (names []string) {
	for _, t := range f.tests {
		names = append(names, fmt.Sprintf(format, t.name)+map[rankRule]string{onePair: " (2)", pairs: " (2n)"}[t.ranks])
	}
	return names
}

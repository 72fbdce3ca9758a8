package main

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFormats(t *testing.T) {
	const fields = `"ranks":2,"bytes":8,"iterations":10,"avg_us":2,"min_us":1,"max_us":3`
	system := "goos: " + runtime.GOOS + "\ngoarch: " + runtime.GOARCH + "\n"
	for line, want := range map[string]string{
		"latency -sizes 8,8 -c": "# mpigo Latency Test\n" +
			"# Size         Avg Latency(us)          Validation\n" +
			"8                         2.00                Pass\n" +
			"8                         2.00                Pass\n",
		"bw -sizes 8": "# mpigo Bandwidth Test\n" +
			"# Size        Bandwidth (MB/s)\n" +
			"8                         4.00\n",
		"mbw_mr -sizes 8": "# mpigo Multiple Bandwidth / Message Rate Test\n# [ pairs: 1 ] [ window size: 64 ]\n" +
			"# Size                    MB/s          Messages/s\n" +
			"8                         4.00           500000.00\n",
		"iallreduce -sizes 8": "# mpigo Non-blocking Allreduce Latency Test\n" +
			"# Size             Overall(us)         Compute(us)      Pure Comm.(us)          Overlap(%)\n" +
			"8                         2.00                1.50                1.00               50.00\n",
		"put_latency -sizes 8": "# mpigo Put Latency Test\n" +
			"# Size         Avg Latency(us)\n" +
			"8                       2.0000\n",
		"fop_latency": "# mpigo FetchAndOp Latency Test\n# Avg Latency(us)\n           2.0000\n",
		"barrier":     "# mpigo Barrier Latency Test\n# Avg Latency(us)\n             2.00\n",
		"init":        "# mpigo Init Test\nnprocs: 2, min: 0 ms, max: 0 ms, avg: 0 ms\n",
		"latency 8 1": "latency 2 ranks 8 bytes 3.0000 us\n",

		"bw -sizes 8 -format csv":         csvHeader + "bw,2,8,10,2.00000,1.00000,3.00000,4.00,500000,,,\n",
		"iallreduce -sizes 8 -format csv": csvHeader + "iallreduce,2,8,10,2.00000,1.00000,3.00000,,,1.5000,1.0000,50.00\n",

		"halo -sizes 8,8 -format json": "[\n" + `{"test":"halo",` + fields + "},\n" + `{"test":"halo",` + fields + "}\n]\n",
		"bw -sizes 8 -format json":     "[\n" + `{"test":"bw",` + fields + `,"mb_per_s":4,"messages_per_s":500000}` + "\n]\n",

		"bw -sizes 8 -posted 5 -format go": system + "BenchmarkBw/ranks=2/bytes=8/posted=5\t10\t2000.0 ns/op\t4.00 MB/s\n",
		"iallreduce -sizes 8 -format go": system +
			"BenchmarkIallreduce/ranks=2/bytes=8\t10\t2000.0 ns/op\t1000.0 pure-ns/op\t50.00 overlap-%\n",
	} {
		o := mustParse(t, line)
		r := result{Test: o.test.name, Ranks: 2, Bytes: 8, Iterations: 10, Avg: 2, Min: 1, Max: 3}
		if o.test.kind == bandwidthKind {
			r.Rate = &Rate{Megabytes: 4, Messages: 5e5}
		}
		if o.test.kind == overlapKind {
			r.Overlap = newOverlap(2, 1.5, 1)
		}
		got := ""
		for i := range o.sizes {
			text, err := o.format(o, r, i)
			require.NoError(t, err)
			got += text
		}
		require.Equal(t, want, got, line)
	}
}

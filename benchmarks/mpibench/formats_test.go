package main

import (
	"encoding/csv"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestFormats(t *testing.T) {
	where := conditions{"v1", "a:1 b:1", 2, "tcp", "x=1,2"}
	const (
		lines    = "version: v1\nhosts: a:1 b:1\nprocesses: 2\ntransports: tcp\nparameters: x=1,2\n"
		comments = "# version: v1\n# hosts: a:1 b:1\n# processes: 2\n# transports: tcp\n# parameters: x=1,2\n"
		columns  = `v1,a:1 b:1,2,tcp,"x=1,2"` + "\n"
		members  = `"version":"v1","hosts":"a:1 b:1","processes":2,"transports":"tcp","parameters":"x=1,2"}`
		fields   = `"ranks":2,"bytes":8,"iterations":10,"avg_us":2,"min_us":1,"max_us":3,`
	)
	system := "goos: " + runtime.GOOS + "\ngoarch: " + runtime.GOARCH + "\n" + lines
	for line, want := range map[string]string{
		"latency -sizes 8,8 -c": comments + "# mpigo Latency Test\n# [ validate=on ]\n" +
			"# Size         Avg Latency(us)          Validation\n" +
			"8                         2.00                Pass\n" +
			"8                         2.00                Pass\n",
		"bw -sizes 8": comments + "# mpigo Bandwidth Test\n" +
			"# Size        Bandwidth (MB/s)\n" +
			"8                         4.00\n",
		"bw -sizes 8 -z": comments + "# mpigo Bandwidth Test\n" +
			"# Size        Bandwidth (MB/s)   P50 Tail BW(MB/s)   P90 Tail BW(MB/s)   P99 Tail BW(MB/s)\n" +
			"8                         4.00                8.00                2.00                1.00\n",
		"mbw_mr -sizes 8": comments + "# mpigo Multiple Bandwidth / Message Rate Test\n# [ pairs: 1 ] [ window size: 64 ]\n" +
			"# Size                    MB/s          Messages/s\n" +
			"8                         4.00           500000.00\n",
		"iallreduce -sizes 8": comments + "# mpigo Non-blocking Allreduce Latency Test\n" +
			"# Size             Overall(us)         Compute(us)      Pure Comm.(us)          Overlap(%)\n" +
			"8                         2.00                1.50                1.00               50.00\n",
		"ibarrier": comments + "# mpigo Non-blocking Barrier Latency Test\n" +
			"# Overall(us)         Compute(us)      Pure Comm.(us)          Overlap(%)\n" +
			"         2.00                1.50                1.00               50.00\n",
		"put_latency -sizes 8": comments + "# mpigo Put Latency Test\n" +
			"# Size         Avg Latency(us)\n" +
			"8                       2.0000\n",
		"fop_latency": comments + "# mpigo FetchAndOp Latency Test\n# Avg Latency(us)\n           2.0000\n",
		"barrier":     comments + "# mpigo Barrier Latency Test\n# Avg Latency(us)\n             2.00\n",
		"barrier -z": comments + "# mpigo Barrier Latency Test\n" +
			"# Avg Latency(us)    P50 Tail Lat(us)    P90 Tail Lat(us)    P99 Tail Lat(us)\n" +
			"             2.00                1.00                4.00                8.00\n",
		"init":        comments + "# mpigo Init Test\nnprocs: 2, min: 0 ms, max: 0 ms, avg: 0 ms\n",
		"latency 8 1": "latency 2 ranks 8 bytes 3.0000 us\n",

		"bw -sizes 8 -b multiple -format csv": csvHeader + "bw,2,8,10,2.00000,1.00000,3.00000,4.00,500000,,,,,,,,,,buffers=multiple," + columns,
		"iallreduce -sizes 8 -z -format csv": csvHeader +
			"iallreduce,2,8,10,2.00000,1.00000,3.00000,,,1.5000,1.0000,50.00,1.00000,4.00000,8.00000,,,,," + columns,

		"halo -sizes 8,8 -format json": "[\n" + `{"test":"halo",` + fields + members + ",\n" + `{"test":"halo",` + fields + members + "\n]\n",
		"bw -sizes 8 -format json":     "[\n" + `{"test":"bw",` + fields + `"mb_per_s":4,"messages_per_s":500000,` + members + "\n]\n",

		"bw -sizes 8 -posted 5 -format go": system + "BenchmarkBw/ranks=2/bytes=8/posted=5\t10\t2000.0 ns/op\t4.00 MB/s\n",
		"latency -D vect:8:4 -sizes 8 -z -format go": system +
			"BenchmarkLatency_strided/ranks=2/bytes=8/datatype=vect:8:4\t10\t2000.0 ns/op\t1000.0 p50-ns/op\t4000.0 p90-ns/op\t8000.0 p99-ns/op\n",
		"iallreduce -sizes 8 -format go": system +
			"BenchmarkIallreduce/ranks=2/bytes=8\t10\t2000.0 ns/op\t1000.0 pure-ns/op\t50.00 overlap-%\n",
	} {
		c := mustCommand(t, line)
		o := c.runs[0]
		r := result{Test: o.test.name, Ranks: 2, Bytes: 8, Iterations: 10, Avg: 2, Min: 1, Max: 3}
		if o.test.kind.rate {
			r.Rate = newRate(8, 2)
		}
		if o.test.kind == overlapKind {
			r.Overlap = newOverlap(2, 1.5, 1)
		}
		if o.percentiles {
			r.Percentiles = &Percentiles{1, 4, 8}
		}
		var got strings.Builder
		p := &printer{format: c.format, out: &got, conditions: where}
		for range o.sizes {
			require.NoError(t, p.print(o, r))
		}
		require.NoError(t, p.close())
		require.Equal(t, want, got.String(), line)
	}
}

// records returns the lines of the CSV of a run, by the names of their columns.
func records(t *testing.T, ranks int, line string, opts ...mpi.Option) (all []map[string]string) {
	t.Helper()
	out, err := execute(t, ranks, line+" -format csv", opts...)
	require.NoError(t, err)
	lines, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	require.NoError(t, err)
	for _, fields := range lines[1:] {
		record := map[string]string{}
		for i, name := range lines[0] {
			record[name] = fields[i]
		}
		all = append(all, record)
	}
	return all
}

func TestAResultSaysWhatItWasMeasuredOn(t *testing.T) {
	const line = "barrier -i 1 -x 0"
	r := records(t, 4, line)[0]
	require.Regexp(t, `^mpigo \S+ go`, r["version"])
	require.Regexp(t, `^\S+:4$`, r["hosts"])
	require.Equal(t, []string{"1", "self", "defaults"}, []string{r["processes"], r["transports"], r["parameters"]})

	r = records(t, 4, line, mpi.WithLayout(2, 1), mpi.WithParam("eager_limit", "1 KiB"), mpi.WithParam("check", "on"))[0]
	require.Regexp(t, `^\S+:2 \S+:2$`, r["hosts"])
	require.Regexp(t, `^self tcp`, r["transports"])
	require.Equal(t, []string{"2", `check=on "eager_limit=1 KiB"`}, []string{r["processes"], r["parameters"]})

	require.Regexp(t, `^tcp\S*$`, records(t, 2, line, mpi.WithLayout(2, 1))[0]["transports"])
}

func TestOddNamesStayText(t *testing.T) {
	require.Equal(t, []string{"node1", "node1#2", `"=1+1"`, `"a\nBenchmarkB"`}, distinct([]string{"node1", "node1", "=1+1", "a\nBenchmarkB"}))
}

package main

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func mustCommand(t *testing.T, line string) *command {
	t.Helper()
	c, err := parse(strings.Fields(line))
	require.NoError(t, err, line)
	return c
}

func mustParse(t *testing.T, line string) *options {
	t.Helper()
	return mustCommand(t, line).runs[0]
}

func TestFlagsGoOnEitherSideOfTheTest(t *testing.T) {
	o := mustParse(t, "-x 0 -t 5ms osu_latency -posted 7 -idle -b multiple")
	require.Equal(t, "latency", o.test.name)
	require.Equal(t, []any{0, 5 * time.Millisecond, 7, true, window}, []any{o.warmUp, o.duration, o.posted, o.idle, o.slots()})
}

func TestAWindowHasOneBufferUnlessItNeedsMore(t *testing.T) {
	for line, want := range map[string]int{"bw": 1, "bw -c": window, "bw -b single -c": window, "stream 8 1": window} {
		require.Equal(t, want, mustParse(t, line).slots(), line)
	}
}

func TestSizeFlags(t *testing.T) {
	for line, want := range map[string][]int{
		"latency -m 4":                          {1, 2, 4},
		"latency -m :4":                         {1, 2, 4},
		"latency -m 0:2":                        {0, 1, 2},
		"latency -m 2097152:":                   {2 << 20, 4 << 20},
		"bcast -m 524288:":                      {512 << 10, 1 << 20},
		"bcast -m 8388608:":                     {8 << 20},
		"bw -m 16:32 -between":                  {16, 17, 24, 32},
		"allreduce -m 32":                       {8, 16, 32},
		"halo -sizes 5,0,3":                     {5, 0, 3},
		"face_z -m 512":                         {32, 128, 512},
		"column -m 64":                          {16, 32, 64},
		"latency -m 1M:2M":                      {1 << 20, 2 << 20},
		"latency -sizes 1k,2KB,3KiB,4mib,1G,5B": {1 << 10, 2 << 10, 3 << 10, 4 << 20, maxSize, 5},
		"bw -D vect:10:3 -m 12":                 {3, 6, 12},
		"file_write -m 8K":                      {4096, 8192},
		"file_write -m 100":                     {100},
		"all_pairs":                             {8, 1 << 20},
		"all_pairs -m 32":                       {8, 16, 32},
		"barrier -m 64":                         {0},
		"latency -sizes 1073741824":             {maxSize},
	} {
		require.Equal(t, want, mustParse(t, line).sizes, line)
	}
}

func TestBadCommandLine(t *testing.T) {
	for line, want := range map[string]string{
		"":                                "give a test",
		"latency 8":                       "three arguments",
		"lag":                             `no test "lag"`,
		"latency 8 0":                     "the iterations",
		"latency 8 1 -c":                  "takes no flags",
		"latency x 1":                     `the size is "x"`,
		"allreduce 7 1":                   "float64",
		"reduce -sizes 8,12":              "float64",
		"face_x -sizes 64":                "not the size of a message of face_x",
		"column -sizes 8":                 "not the size of a message of column",
		"latency -packed":                 "tests of arrays",
		"reduce -m 4":                     "holds no size",
		"latency -m 8:4":                  "holds no size",
		"latency -m 1:2:3":                `the size is "2:3"`,
		"latency -m 1073741825":           "the limit is 1G",
		"latency -m 2G":                   "the limit is 1G",
		"latency -m 99999999999999999999": "the limit is 1G",
		"latency -m 1.5M":                 "such as 4096, 4K or 1M",
		"latency -m 1T":                   "such as 4096, 4K or 1M",
		"latency -D cont":                 "not vect:STRIDE:BLOCK",
		"latency -D vect:4:8":             "from 1 byte to the stride",
		"latency -D vect:4:0":             "from 1 byte to the stride",
		"bcast -D vect:8:4":               "-D is for latency, bw and bibw",
		"bw_strided -sizes 12":            "blocks of vect:16:8",
		"bibw -D vect:1G:1 -sizes 1G":     "more than 16G",
		"all -m 2M:1M":                    "holds no size",
		"all -idle":                       "for single tests",
		"all 8 1":                         `no test "all"`,
		"latency -sizes 1,,2":             `the size is ""`,
		"latency -sizes 1 -m 2":           "neither -m nor -between",
		"latency -i 0":                    "-i: not a number from 1",
		"latency -x -1":                   "-x: not a number from 0",
		"latency -t 5":                    "such as 50ms",
		"latency -t 1s -i 5":              "not both",
		"latency -posted 1000001":         "from 0 to 1000000",
		"bcast -posted 1":                 "tests of pairs",
		"bw -idle":                        "latency only",
		"bw -b many":                      "single or multiple",
		"bw -format xml":                  "table, csv, json or go",
		"bw -y":                           "not defined: -y",
		"-h":                              flag.ErrHelp.Error(),
	} {
		_, err := parse(strings.Fields(line))
		require.ErrorContains(t, err, want, line)
	}
}

func TestUnsuitableJobsAreRefused(t *testing.T) {
	for _, c := range []struct {
		ranks      int
		line, want string
	}{
		{3, "latency", "takes 2 ranks, not 3"},
		{1, "latency -idle", "takes 2 ranks, not 1"},
		{3, "all_pairs", "2 or more hosts"},
		{3, "mbw_mr", "even number of ranks"},
		{2, "bibw -c -sizes 1073741824", "needs 262144 MiB of buffers on a host, and -memory allows 8192"},
		{4, "alltoall -memory 31", "needs 32 MiB"},
	} {
		_, err := execute(t, c.ranks, c.line)
		require.ErrorContains(t, err, c.want)
	}
}

func TestMemoryIsLimitedForEachHost(t *testing.T) {
	const line = "allreduce -sizes 1M -i 1 -x 0 -memory 5"
	_, err := execute(t, 4, line)
	require.ErrorContains(t, err, "needs 8 MiB")
	_, err = execute(t, 4, line, mpi.WithLayout(2, 1))
	require.NoError(t, err)
}

func TestOnlyTheRootHasABlockForEachRank(t *testing.T) {
	require.Len(t, results(t, 16, "gather -sizes 64K -i 1 -x 0 -memory 3"), 1)
}

func TestUsageNamesEveryFlag(t *testing.T) {
	new(flags).newSet().VisitAll(func(f *flag.Flag) { require.Regexp(t, `\n  -`+f.Name+`\b`, usage()) })
}

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestAllRunsEveryTestOnTheRanksThatItTakes(t *testing.T) {
	got, want := map[string]int{}, map[string]int{}
	for _, r := range results(t, 5, "all -c -i 1 -x 0 -sizes 32 -dir "+t.TempDir(), mpi.WithLayout(2, 2), checked) {
		got[r.Test] = r.Ranks
	}
	for _, test := range tests {
		want[test.name] = map[rankRule]int{anyRanks: 5, onePair: 2, pairs: 4}[test.ranks]
	}
	want["all_pairs"] = 2
	require.Equal(t, want, got)
}

func TestAllSaysWhatItLeavesOut(t *testing.T) {
	out, err := execute(t, 1, "all -i 1 -x 0 -sizes 1,1M -memory 3 -dir "+t.TempDir())
	require.NoError(t, err)
	for _, want := range []string{
		"# Left out: latency takes 2 ranks, not 1.\n",
		"# Left out: all_pairs takes ranks on 2 or more hosts.\n",
		"# Left out: no size suits transpose.\n",
		"# Left out, with the larger sizes: halo of 1048576 bytes on 1 ranks needs 5 MiB",
		"# mpigo Halo Exchange Test\n",
	} {
		require.Contains(t, out, want)
	}
}

func TestResultsBeforeAFailureAreKept(t *testing.T) {
	out, err := execute(t, 2, "all -i 1 -x 0 -sizes 8 -format json -dir "+t.TempDir()+"/missing")
	require.ErrorIs(t, err, os.ErrNotExist)
	var all []result
	require.NoError(t, json.Unmarshal([]byte(out), &all))
	require.Equal(t, "ineighbor_alltoallw", all[len(all)-1].Test)
}

func TestTheTwinHasTheSameRows(t *testing.T) {
	source, err := os.ReadFile("../twin/tests.c")
	require.NoError(t, err)
	var twin, ours []string
	for _, row := range regexp.MustCompile(`(?m)^\t(?:\{"(\w+)",|BOTH_FORMS\((\w+),)`).FindAllStringSubmatch(string(source), -1) {
		twin = append(twin, row[1]+row[2])
		if row[2] != "" {
			twin = append(twin, "i"+row[2])
		}
	}
	for _, test := range tests {
		ours = append(ours, test.name)
	}
	require.ElementsMatch(t, ours, twin)
}

func TestCompareKnowsEveryTest(t *testing.T) {
	rows, err := os.ReadFile("../compare/rows.go")
	require.NoError(t, err)
	suite, err := os.ReadFile("../compare/suite.go")
	require.NoError(t, err)
	for _, test := range tests {
		if test.kind != allPairsKind && test.kind != overlapKind { // it runs on one host, and derives the non-blocking forms
			require.True(t, strings.Contains(string(rows)+string(suite), `"`+test.name+`"`), test.name)
		}
	}
}

var update = flag.Bool("update", false, "rewrite the tables in docs/benchmarks.md")

func TestTheManualHasTheTables(t *testing.T) {
	const page = "../../docs/benchmarks.md"
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	tables := map[string]string{}
	for _, f := range families {
		names := strings.Join(f.names("`%s`"), ", ")
		if strings.HasPrefix(f.name, "non-blocking") {
			names = "the same with `i` in front, such as `" + f.tests[0].name + "`"
		}
		tables["| family | tests |"] += fmt.Sprintf("| %s | %s |\n", f.name, names)
	}
	for _, h := range flagHelps {
		tables["| flag of mpibench | meaning |"] += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(h.form, "|", `\|`), h.meaning)
	}
	want := string(text)
	for heading, rows := range tables {
		table := regexp.MustCompile(regexp.QuoteMeta(heading) + `\n(\|.*\n)*`)
		require.Regexp(t, table, want)
		want = table.ReplaceAllLiteralString(want, heading+"\n| --- | --- |\n"+rows)
	}
	if *update {
		require.NoError(t, os.WriteFile(page, []byte(want), 0o666))
		return
	}
	require.Equal(t, want, string(text), "run go test ./benchmarks/mpibench -run Manual -update")
}

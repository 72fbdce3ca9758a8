package main

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const hostile = "<b>\"a,`b`\"&"

// documentOf is a run with those arguments in which we take 2 µs as goroutines and 6 µs otherwise,
// MPICH takes 8 µs, and any other system 4 µs.
func documentOf(t *testing.T, args string) document {
	t.Helper()
	s := mustParse(t, strings.Fields(args)...)
	systems := []*system{
		{name: ourName, version: "abc123", tuning: ourTuning},
		{name: byHandName, tuning: ourTuning},
		{name: openMPI.name, version: hostile, tuning: openMPITunings[1]},
		{name: mpich.name, version: "5.0.2", tuning: mpichTunings[0]},
	}
	if s.baseline != "" {
		systems = []*system{systems[0], {name: baselineName, version: "def456", usage: "latency", tuning: ourTuning}}
	}
	timeOf := func(r runner) float64 {
		switch {
		case r.system.name == ourName && r.way == goroutines:
			return 2
		case r.system.name == ourName:
			return 6
		case r.system.name == mpich.name:
			return 8
		}
		return 4
	}
	sessions, measured := s.plan(s.rows(), systems), newSamples()
	for _, h := range slices.Concat(sessions...) {
		for round := range s.rounds {
			var readings []reading
			for _, r := range h.order(round) {
				readings = append(readings, reading{average: timeOf(r), pure: timeOf(r), overlap: 0})
			}
			measured.add(h, h.order(round), readings)
		}
	}
	return document{
		report: newReport(s.rows(), systems, measured), conditions: []fact{{"host", hostile}},
		setups: newSetups(systems, sessions, measured), brief: s.brief, planned: len(s.rows()),
	}
}

// saved returns the files by name.
func saved(t *testing.T, d document) map[string]string {
	t.Helper()
	dir, files := t.TempDir(), map[string]string{}
	require.NoError(t, d.save(dir))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, e := range entries {
		text, err := os.ReadFile(filepath.Join(dir, e.Name()))
		require.NoError(t, err)
		files[e.Name()] = string(text)
	}
	return files
}

// textOf returns the text of well-formed markup, with | after each field of a table or a list.
func textOf(t *testing.T, markup string) string {
	t.Helper()
	var text strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader(markup)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		}
		require.NoError(t, err)
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.EndElement:
			if slices.Contains([]string{"th", "td", "dt", "dd"}, token.Name.Local) {
				text.WriteString("|")
			}
		}
	}
}

func TestThePageHasEachFigureInItsPlace(t *testing.T) {
	page := saved(t, documentOf(t, `-sweep -only ^latency/\w+/(8|16)(/sweep)?$`))["report.html"]
	text := textOf(t, page)
	for _, want := range []string{
		"mpigo against Open MPI and MPICH",
		"mpigo|abc123|\nOpen MPI|" + hostile + "|\nMPICH|5.0.2|\nhost|" + hostile + "|",
		"mpigo|goroutines|2|none|\nmpigo|shm|2|--ranks-per-process 1 --mca transports shm",
		"works|goroutines|0.50|0 of 1|0 of 1|\nworks|shm|1.50|1 of 1|1 of 1|",
		"name|\n\n16 B latency|tcp|1.50 (1.50–1.50)| latency/tcp/16/sweep|",
		"work|ratio|mpigo, µs|Open MPI, µs|MPICH, µs|target|\n\n" +
			"8 B ping-pong, one way|0.50 (0.50–0.50)|2.00 (2.00–2.00)|4.00 (4.00–4.00) UCX|8.00 (8.00–8.00)|0.9, met|",
	} {
		require.Contains(t, text, want)
	}
	require.Contains(t, page, `<td class="loss"><b>1.50</b>`)
	require.NotContains(t, page, "<b>0.50")
	require.Equal(t, len(ways), strings.Count(page, "<svg"))
}

func TestEveryKindOfRunGivesASelfContainedPage(t *testing.T) {
	reference := regexp.MustCompile(`(?i)<(script|link|img|iframe)|\b(src|href)=|url\(|@import|ZgotmplZ|NaN|\bInf\b`)
	for args, c := range map[string]struct{ has, lacks string }{
		"":                                     {"Views against packing by hand", "All sizes"},
		"-brief":                               {"mean nothing", "worst cells"},
		"-ofi":                                 {"FI_PROVIDER 'tcp;ofi_rxm'", "Open MPI"},
		"-only ^cg":                            {"NAS CG class A, 1 rank|2.00", "worst cells"},
		"-sweep -rounds 1 -only ^bw/tcp/1/":    {"No ratio has an interval", "Works"},
		"-baseline old -sweep -only ^latency/": {"ratio to the baseline", "target|"},
	} {
		for name, markup := range saved(t, documentOf(t, args)) {
			if name == "report.html" {
				require.Contains(t, textOf(t, markup), c.has, args)
				require.NotContains(t, textOf(t, markup), c.lacks, args)
			}
			require.Empty(t, reference.FindString(markup), "%s of %q", name, args)
		}
	}
}

func TestARunThatEndedEarlySaysSo(t *testing.T) {
	d := documentOf(t, "-only ^barrier/")
	d.table, d.failure, d.setups[0].measured = nil, errors.New(hostile), false
	files := saved(t, d)
	text := textOf(t, files["report.html"])
	require.Contains(t, text, "0 of 3 cells have figures")
	require.Contains(t, text, "Why it ended"+hostile)
	require.Contains(t, text, "mpigo gave no figures|goroutines|")
	require.Contains(t, files["tables.md"], "ended early")
}

func TestEachTestOfTheSweepIsPlotted(t *testing.T) {
	d := documentOf(t, `-sweep -only ^(bw|halo)/(goroutines|tcp)/[12]/sweep`)
	files := saved(t, d)
	require.Len(t, files, 5)
	require.Contains(t, textOf(t, files["halo.svg"]), "halo on 2 ranks")

	var got []any
	for _, p := range d.testFigure(byTest(d.sweep)[0]).Panels {
		got = append(got, p.Title)
		for _, c := range p.Curves {
			got = append(got, c.Name, c.Points[1].Y)
		}
	}
	require.Equal(t, []any{
		"goroutines: time", "Open MPI", 4.0, "MPICH", 8.0, "mpigo", 2.0, "tcp: time", "Open MPI", 4.0, "MPICH", 8.0, "mpigo", 6.0,
		"ratio to the fastest peer", "", 0.5, "ratio to the fastest peer", "", 1.5,
	}, got)
}

func TestTheManualsTablesHaveAColumnForEachWay(t *testing.T) {
	d := documentOf(t, `-sweep -only ^allreduce/(goroutines|shm)/8(/ranks|$)|^bw/shm/1/|goroutines.*overlap`)
	require.Contains(t, d.markdown(), "- host: `` "+hostile+" ``\n"+`
## Against the fastest peer

| work | goroutines | shm |
| --- | --- | --- |
| 8 B allreduce | 2.00 µs, 0.50 (0.50–0.50) | 6.00 µs, **1.50** (1.50–1.50) |
| 8 B allreduce, 16 ranks |  | 6.00 µs, **1.50** (1.50–1.50) |
| 1 MiB iallreduce, overlap in % | 0.00 % |  |
| 8 B allreduce, 64 ranks | 2.00 µs, 0.50 (0.50–0.50) |  |

## All sizes

| way | geometric mean | above 1.25 | worst |
| --- | --- | --- | --- |
| shm | **1.50** | 1 of 1 | **1.50** (1.50–1.50) at bw/shm/1/sweep |
`)
}

func TestEveryLineOfTheCSVHasTheConditions(t *testing.T) {
	records, err := csv.NewReader(strings.NewReader(saved(t, documentOf(t, "-only ^bw/goroutines/8$"))["cells.csv"])).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, 4)
	require.Equal(t, []string{"target", "version", "flags", "host"}, records[0][16:])
	require.Equal(t, []string{
		"bw/goroutines/8", "false", "bw", "goroutines", "2", "8", "avg_us", "mpigo", "", "15", "2.0000", "2.0000", "2.0000",
		"0.5000", "0.5000", "0.5000", "0.8", "abc123", "", hostile,
	}, records[1])
	require.Equal(t, []string{"Open MPI", "UCX", "15", "4.0000", "4.0000", "4.0000", "", "", "", "", hostile}, records[2][7:18])
	require.Contains(t, records[2][18], "UCX_TLS=sm,self")
}

func TestTheCommandCanBePasted(t *testing.T) {
	conditions := mustParse(t, "-only", "^it's$", "-rounds", "2").conditions(t.Context())
	require.Subset(t, conditions, []fact{{"command", `compare -only '^it'\''s$' -rounds 2`}, {"rounds", "2"}, {"launches", "2"}})
}

func TestOnlyARatioThatReadsAboveOneIsALoss(t *testing.T) {
	for ratio, want := range map[float64]bool{0.5: false, 1: false, 1.004: false, 1.006: true} {
		require.Equal(t, want, isLoss(ratio), ratio)
	}
}

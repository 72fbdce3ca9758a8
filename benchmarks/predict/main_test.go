package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A round of the barrier takes the latency and an overhead at each end, 2.1 µs.
func TestASweepIsPrintedAndDrawn(t *testing.T) {
	var out strings.Builder
	file := filepath.Join(t.TempDir(), "figure.svg")
	require.NoError(t, run(strings.Fields("-calls barrier -platforms fabric -ranks 64,4 -choices auto,dissemination -svg "+file), &out))
	require.Equal(t, `call,platform,ranks,bytes,choice,predicted_us,skipped
barrier,fabric,4,0,auto,4.2,
barrier,fabric,4,0,dissemination,4.2,
barrier,fabric,64,0,auto,12.6,
barrier,fabric,64,0,dissemination,12.6,
`, out.String())

	text, err := os.ReadFile(file)
	require.NoError(t, err)
	var image struct {
		Heading string `xml:"text"`
		Lines   []struct {
			Points string `xml:"points,attr"`
		} `xml:"g>g>polyline"`
	}
	require.NoError(t, xml.Unmarshal(text, &image))
	require.Contains(t, image.Heading, "Predicted")
	require.Len(t, image.Lines, 2)
	require.Equal(t, "0,-51.4 230,-90.8", image.Lines[0].Points, "on an axis from 1 to 100 µs")
}

func TestCellsBeyondTheLimitsAreListedAsSkipped(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(strings.Fields("-calls allgather -platforms fabric -ranks 2000,65536 -bytes 8 -choices ring"), &out))
	require.Contains(t, out.String(), "allgather,fabric,2000,8,ring,,quadratic\nallgather,fabric,65536,8,ring,,too large\n")
}

func TestEveryChoiceOfEveryCallRuns(t *testing.T) {
	for call := range calls {
		for _, choice := range choices(call, "ethernet") {
			elapsed, err := cell{call, "ethernet", 14, 16, choice}.predict()
			require.NoError(t, err, "%s %s", call, choice)
			require.Greater(t, elapsed, platforms["ethernet"].Latency, "%s %s", call, choice)
		}
	}
}

func TestTheFiguresHaveOnlyChoicesThatApply(t *testing.T) {
	for _, figure := range figures {
		for _, p := range figure() {
			require.Subset(t, choices(p.call, p.platform), p.choices)
		}
	}
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"":                           "either -calls or -figure",
		"-calls dup -figure ranks":   "either -calls or -figure",
		"-figure rank":               "not one of ranks, sizes",
		"-calls dup split":           "commas",
		"-calls dup -choices linear": "none of -choices applies",
	} {
		require.ErrorContains(t, run(strings.Fields(args), nil), want, args)
	}
}

// Each case is one in which a row or a condition of the table keeps the default from a much slower algorithm.
func TestTheDefaultAvoidsTheSlowAlgorithm(t *testing.T) {
	for _, slow := range []cell{
		{"bcast", "fabric", 64, 128 << 10, "binomial"},
		{"bcast", "fabric", 200, 512 << 10, "scatter_allgather"},
		{"reduce", "fabric", 64, 512 << 10, "tree"},
		{"allreduce_max", "fabric", 150, 1 << 20, "ring"},
		{"allreduce", "multicore", 400, 8 << 10, "recursive_doubling"},
		{"reduce_scatter", "ethernet", 100, 2 << 10, "pairwise"},
		{"allgather", "fabric", 100, 1 << 10, "ring"},
	} {
		t.Run(fmt.Sprint(slow.call, "/", slow.choice), func(t *testing.T) {
			forced, err := slow.predict()
			require.NoError(t, err)
			slow.choice = auto
			chosen, err := slow.predict()
			require.NoError(t, err)
			require.Greater(t, float64(forced)/float64(chosen), 1.5)
		})
	}
}

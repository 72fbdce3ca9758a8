package collectives

import (
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the table in docs/collectives.md")

// traitPhrases say in the manual's words that a trait holds, and that it does not.
var traitPhrases = []struct {
	trait     traits
	is, isNot string
}{
	{local, "local", "not local"},
	{layered, "layered", "not layered"},
	{oversubscribed, "oversubscribed", "not oversubscribed"},
	{sharedLinks, "shared links", ""},
	{blocking, "blocking", ""},
	{powerOfTwo, "p is a power of two", "p is not a power of two"},
	{evenBlocks, "equal blocks", ""},
	{commutes, "commutative", ""},
	{anyOrder, "any order", ""},
	{compact, "short partial results", ""},
}

func sizeInManual(bytes int) string {
	switch {
	case bytes%mib == 0:
		return fmt.Sprint(bytes/mib, " MiB")
	case bytes%kib == 0:
		return fmt.Sprint(bytes/kib, " KiB")
	}
	return fmt.Sprint(bytes, " B")
}

// conditionsInManual returns the cell of the table for w. What the algorithm needs is in bold.
func conditionsInManual(t *testing.T, w when) string {
	var terms []string
	if spread := local | oversubscribed; w.isNot&spread == spread {
		terms, w.isNot = append(terms, "spread"), w.isNot&^spread
	}
	for _, p := range traitPhrases {
		switch {
		case w.needs&p.trait != 0:
			terms = append(terms, "**"+p.is+"**")
		case w.is&p.trait != 0:
			terms = append(terms, p.is)
		case w.isNot&p.trait != 0 && p.isNot != "":
			terms = append(terms, p.isNot)
		default:
			continue
		}
		w.is, w.isNot = w.is&^p.trait, w.isNot&^p.trait
	}
	require.Zero(t, w.is|w.isNot, "traitPhrases lacks a trait")
	if w.minRanks > 0 {
		terms = append(terms, fmt.Sprint("p ≥ ", w.minRanks))
	}
	bound := func(prefix string, bytes int) string {
		if bytes == 0 || bytes == math.MaxInt {
			return ""
		}
		return prefix + sizeInManual(bytes)
	}
	for _, term := range []string{
		bound("m ≥ ", w.minBytes),
		bound("m/p ≥ ", w.minChunk),
		bound("m ≤ ", w.maxBytes) + bound("; or m×p ≤ ", w.orTotal) + bound("; or p = 2 and m ≤ ", w.orPair),
		bound("m×p ≤ ", w.maxTotal),
	} {
		if term != "" {
			terms = append(terms, term)
		}
	}
	if terms == nil {
		return "otherwise"
	}
	return strings.Join(terms, ", ")
}

func TestManualHasTheTable(t *testing.T) {
	const path, heading = "../docs/collectives.md", "| parameter | algorithm | conditions |\n"
	table := heading + "| --- | --- | --- |\n"
	for _, collective := range Tunable {
		parameter := " `" + Parameter(collective) + "` "
		for row, name := range algorithms[collective] {
			table += fmt.Sprintf("|%s| `%s` | %s |\n", parameter, name, conditionsInManual(t, conditions[collective][row]))
			parameter = " "
		}
	}
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	before, rest, found := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), heading)
	require.True(t, found, "the page has no table")
	rows, after, _ := strings.Cut(heading+rest, "\n\n")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(before+table+"\n"+after), 0o644))
		return
	}
	require.Equal(t, table, rows+"\n", "run go test ./collectives -run Manual -update")
}

package main

import (
	"fmt"
	"slices"
	"strings"
)

// markdown is the tables for docs/performance.md, which has no targets.
func (d document) markdown() string {
	var facts []string
	for _, f := range d.facts() {
		facts = append(facts, fmt.Sprintf("- %s: %s", f.Name, codeSpan(f.Value)))
	}
	blocks := append(d.warnings(), strings.Join(facts, "\n"))
	add := func(heading string, t table) {
		if len(t.Rows) > 0 {
			blocks = append(blocks, "## "+heading, strings.TrimSpace(t.markdown(entry.withBoldLoss)))
		}
	}
	add("Against "+d.rival(), worksTable(d.table))
	add("Views against packing by hand", worksTable(d.byHand))
	add("All sizes", waysTable(d.sweep).without(targetColumn))
	return strings.Join(blocks, "\n\n") + "\n"
}

// codeSpan keeps text from being read as Markdown or HTML.
func codeSpan(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// worksTable has a line for each work, and a column for each way with our time and the ratio.
func worksTable(outcomes []outcome) table {
	t, ways := newTable("work"), byWay(outcomes)
	for column, outcomes := range ways {
		t.Columns = append(t.Columns, string(outcomes[0].way))
		next := 0 // where a work goes that no earlier way has
		for _, o := range outcomes {
			i := slices.IndexFunc(t.Rows, func(row []entry) bool { return row[0].Text == o.title() })
			if i < 0 {
				i, t.Rows = next, slices.Insert(t.Rows, next, make([]entry, 1+len(ways)))
			}
			t.Rows[i][0], t.Rows[i][1+column] = plain(o.title()), timeAndRatio(o)
			next = i + 1
		}
	}
	return t
}

func timeAndRatio(o outcome) entry {
	text := figure(o.ours()) + " µs"
	if o.metric == overlap {
		text = figure(o.ours()) + " %"
	}
	if o.hasRatio() {
		text += ", " + estimateEntry(o.ratio).withBoldLoss()
	}
	return plain(text)
}

// title tells a work from all others, in a table that has no column for the ranks.
func (o outcome) title() string {
	switch o.ranks {
	case 1:
		return o.label + ", 1 rank"
	case 2:
		return o.label
	}
	return fmt.Sprintf("%s, %d ranks", o.label, o.ranks)
}

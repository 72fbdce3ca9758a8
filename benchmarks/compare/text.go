package main

import "strings"

// text is what compare prints: Markdown tables, with the targets.
func (r report) text(verbose bool) string {
	var tables []string
	if len(r.table) > 0 {
		tables = append(tables, r.rowTable(r.table).String())
	}
	if len(r.byHand) > 0 {
		tables = append(tables, r.rowTable(r.byHand).String())
	}
	if len(r.sweep) > 0 {
		if verbose {
			tables = append(tables, r.rowTable(r.sweep).String())
		}
		tables = append(tables, curvesTable(r.sweep).String(), waysTable(r.sweep).String())
	}
	return strings.Join(tables, "\n")
}

// rowTable has a column for each system that has a figure in it.
func (r report) rowTable(outcomes []outcome) table {
	t, present := newTable("work", "way", "ranks"), r.present(outcomes)
	for _, i := range present {
		t.Columns = append(t.Columns, r.names[i]+", µs")
	}
	t.Columns = append(t.Columns, "ratio", "95 % interval", targetColumn)
	for _, o := range outcomes {
		row := []entry{plain(o.label), plain(o.way), plain(o.ranks)}
		for _, i := range present {
			row = append(row, timeEntry(o.results[i]))
		}
		t.add(append(row, ratioEntry(o.ratio.median), plain(interval(o.ratio)), plain(verdict(o.ratio, o.target)))...)
	}
	return t
}

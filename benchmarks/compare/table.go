package main

import (
	"slices"
	"strings"
)

// A table has an entry for each column in each row. It is written as Markdown or as HTML.
type table struct {
	Columns []string
	Rows    [][]entry
}

const targetColumn = "target"

func newTable(columns ...string) table { return table{Columns: columns} }

func (t *table) add(row ...entry) { t.Rows = append(t.Rows, row) }

func (t table) without(column string) table {
	return t.filter(func(i int) bool { return t.Columns[i] != column })
}

func (t table) withoutEmptyColumns() table {
	return t.filter(func(i int) bool {
		return slices.ContainsFunc(t.Rows, func(row []entry) bool { return row[i] != entry{} })
	})
}

// filter returns a copy with the columns whose index passes keep.
func (t table) filter(keep func(int) bool) table {
	kept := table{Rows: make([][]entry, len(t.Rows))}
	for i, column := range t.Columns {
		if !keep(i) {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for r, row := range t.Rows {
			kept.Rows[r] = append(kept.Rows[r], row[i])
		}
	}
	return kept
}

func (t table) markdown(format func(entry) string) string {
	var text strings.Builder
	text.WriteString(header(t.Columns...))
	for _, row := range t.Rows {
		var fields []string
		for _, e := range row {
			fields = append(fields, format(e))
		}
		text.WriteString(line(fields...))
	}
	return text.String()
}

func (t table) String() string { return t.markdown(entry.String) }

func header(names ...string) string {
	return line(names...) + line(slices.Repeat([]string{"---"}, len(names))...)
}

func line(fields ...string) string { return "| " + strings.Join(fields, " | ") + " |\n" }

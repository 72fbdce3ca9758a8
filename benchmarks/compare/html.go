package main

import (
	_ "embed"
	"html/template"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/benchmarks/internal/chart"
	"github.com/mpigo/mpigo/benchmarks/internal/stats"
)

//go:embed report.html.tmpl
var pageText string

var pageTemplate = template.Must(template.New("report").Parse(pageText))

// A page is a document as the template needs it. The template leaves out what is empty.
type page struct {
	Title, Rival   string
	Warnings       []string
	Failure        error
	Facts          []fact
	Setups         table
	Summary, Worst table
	Works, ByHand  []wayPart
	Ways           table
	Sweep          []testPart
}

// A wayPart is the cells of one way.
type wayPart struct {
	Way   way
	Cells table
}

// A testPart is the sweep of one test.
type testPart struct {
	Test    string
	Figures []chart.Figure
	Curves  table
	Cells   []wayPart
}

func (d document) html() (string, error) {
	var text strings.Builder
	err := pageTemplate.Execute(&text, d.page())
	return text.String(), err
}

func (d document) page() page {
	p := page{
		Title: d.title(), Rival: d.rival(), Warnings: d.warnings(), Failure: d.failure, Facts: d.facts(), Setups: setupsTable(d.setups),
		Works: d.wayParts(d.table), ByHand: d.wayParts(d.byHand), Ways: waysTable(d.sweep).withoutEmptyColumns(),
	}
	if !d.brief { // whose worst cells would be noise
		p.Summary, p.Worst = d.summaryTable(), d.worstTable()
	}
	for _, test := range byTest(d.sweep) {
		part := testPart{Test: test[0].test, Curves: curvesTable(test).without("test").withoutEmptyColumns(), Cells: d.wayParts(test)}
		for _, curve := range byWay(test) {
			part.Figures = append(part.Figures, d.wayFigure(curve))
		}
		p.Sweep = append(p.Sweep, part)
	}
	return p
}

func (d document) title() string {
	var others []string
	for _, f := range versions(d.setups) {
		if f.Name != ourName {
			others = append(others, f.Name)
		}
	}
	if len(others) == 0 {
		return ourName
	}
	return ourName + " against " + strings.Join(others, " and ")
}

// summaryTable has a line for each way in each part of the report.
func (r report) summaryTable() table {
	t := newTable("cells", "way", "median ratio", "slower", "whole interval above 1")
	add := func(part string, outcomes []outcome) {
		for _, outcomes := range byWay(outcomes) {
			rated := ranked(outcomes)
			if len(rated) == 0 {
				continue
			}
			var surely entry
			if anyBounded(rated) {
				surely = shareEntry(rated, func(o outcome) bool { return isLoss(o.ratio.low) })
			}
			t.add(plain(part), plain(rated[0].way), ratioEntry(stats.Median(ratiosOf(rated))),
				shareEntry(rated, func(o outcome) bool { return isLoss(o.ratio.median) }), surely)
		}
	}
	add("works", r.table)
	add("views against packing by hand", r.byHand)
	add("all sizes", r.sweep)
	return t.withoutEmptyColumns()
}

// worstShown is how many cells worstTable takes from the works, and again from the sweep, whose many cells would crowd those out.
const worstShown = 5

func (r report) worstTable() table {
	var worst []outcome
	for _, outcomes := range [][]outcome{slices.Concat(r.table, r.byHand), r.sweep} {
		rated := ranked(outcomes)
		worst = append(worst, rated[max(0, len(rated)-worstShown):]...)
	}
	t := newTable("work", "way", "ratio", "name")
	for _, o := range slices.Backward(ranked(worst)) {
		t.add(plain(o.title()), plain(o.way), estimateEntry(o.ratio), entry{Note: o.name()})
	}
	return t
}

// wayParts puts the ratio next to the work, where a narrow window shows it without scrolling.
func (r report) wayParts(outcomes []outcome) (parts []wayPart) {
	for _, outcomes := range byWay(outcomes) {
		t := newTable("work", "ratio")
		for _, name := range r.names {
			t.Columns = append(t.Columns, name+", µs")
		}
		t.Columns = append(t.Columns, targetColumn)
		for _, o := range outcomes {
			row := []entry{plain(o.title()), estimateEntry(o.ratio)}
			for _, result := range o.results {
				row = append(row, timeEntry(result))
			}
			t.add(append(row, plain(verdict(o.ratio, o.target)))...)
		}
		parts = append(parts, wayPart{outcomes[0].way, t.withoutEmptyColumns()})
	}
	return parts
}

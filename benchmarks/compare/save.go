package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A document is a report with all that a later reader needs to judge it. It is what -out saves.
type document struct {
	report
	conditions []fact
	setups     []setup
	brief      bool
	planned    int   // how many rows were to be measured
	failure    error // what ended the run early
}

// save writes as many of the files as it can.
func (d document) save(dir string) error {
	var errs []error
	write := func(name string, render func() (string, error)) {
		text, err := render()
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)
		}
		errs = append(errs, err)
	}
	write("cells.csv", d.csv)
	write("tables.md", func() (string, error) { return d.markdown(), nil })
	write("report.html", d.html)
	for _, test := range byTest(d.sweep) {
		write(test[0].test+".svg", func() (string, error) {
			svg, err := d.testFigure(test).SVG()
			return string(svg), err
		})
	}
	return errors.Join(errs...)
}

// facts returns the versions, and then the conditions.
func (d document) facts() []fact { return slices.Concat(versions(d.setups), d.conditions) }

// warnings are the reasons not to take the figures as they stand.
func (d document) warnings() (warnings []string) {
	if d.failure != nil {
		warnings = append(warnings, fmt.Sprintf("The run ended early. %d of %d cells have figures, and those may have fewer rounds than were asked for.",
			len(d.outcomes()), d.planned))
	}
	if d.brief {
		warnings = append(warnings, "With -brief, each test runs for two iterations to check its data. The times and the ratios mean nothing.")
	} else if rated := ranked(d.outcomes()); len(rated) > 0 && !anyBounded(rated) {
		warnings = append(warnings, "No ratio has an interval, as that takes 6 rounds. Any of them may be noise.")
	}
	return warnings
}

// rival is whose time ours is divided by, in all rows but those against packing by hand.
func (r report) rival() string {
	if slices.Contains(r.names, baselineName) {
		return "the baseline"
	}
	return "the fastest peer"
}

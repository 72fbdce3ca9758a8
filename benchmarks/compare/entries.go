package main

import (
	"fmt"
	"slices"
	"strings"
)

// An entry is one field of a table.
type entry struct {
	Text string
	Note string // follows Text, and matters less
	Loss bool   // Text is a ratio by which we are slower
}

func plain(value any) entry { return entry{Text: fmt.Sprint(value)} }

func (e entry) String() string { return strings.TrimSpace(e.Text + " " + e.Note) }

// withBoldLoss is e in Markdown.
func (e entry) withBoldLoss() string {
	if e.Loss {
		e.Text = "**" + e.Text + "**"
	}
	return e.String()
}

// timeEntry is the median, with the least, the most and the tuning.
func timeEntry(r result) entry {
	if !r.exists() {
		return entry{}
	}
	spread := fmt.Sprintf("(%s–%s) %s", figure(slices.Min(r.samples)), figure(slices.Max(r.samples)), r.system.tuning.name)
	return entry{Text: figure(r.median()), Note: strings.TrimSpace(spread)}
}

func ratioEntry(ratio float64) entry {
	if ratio == 0 {
		return entry{}
	}
	return entry{Text: ratioFigure(ratio), Loss: isLoss(ratio)}
}

// isLoss goes by the ratio as it is written, so that 1.00 is never marked.
func isLoss(ratio float64) bool { return ratio > 1 && ratioFigure(ratio) != ratioFigure(1) }

// estimateEntry is a ratio with its interval.
func estimateEntry(ratio estimate) entry {
	e := ratioEntry(ratio.median)
	if bounds := interval(ratio); bounds != "" {
		e.Note = "(" + bounds + ")"
	}
	return e
}

// at adds to the note where the figure was found.
func (e entry) at(place string) entry {
	e.Note = strings.TrimSpace(e.Note + " at " + place)
	return e
}

// shareEntry says how many of the items pass a test.
func shareEntry[T any](items []T, passes func(T) bool) entry {
	count := 0
	for _, item := range items {
		if passes(item) {
			count++
		}
	}
	return plain(fmt.Sprintf("%d of %d", count, len(items)))
}

func interval(e estimate) string {
	if e.median == 0 || !e.bounded() {
		return ""
	}
	return ratioFigure(e.low) + "–" + ratioFigure(e.high)
}

// verdict goes by the median, and has a question mark if the interval allows the other answer.
func verdict(ratio estimate, target float64) string {
	if target == 0 || ratio.median == 0 {
		return ""
	}
	text := fmt.Sprint(target, ", met")
	if ratio.median > target {
		text = fmt.Sprint(target, ", missed")
	}
	if ratio.low <= target && target < ratio.high {
		text += "?"
	}
	return text
}

func figure(x float64) string {
	if x >= 99.95 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%#.3g", x)
}

// ratioFigure has two decimals, or more if it takes them to show two digits.
func ratioFigure(x float64) string {
	if x >= 0.1 {
		return fmt.Sprintf("%.2f", x)
	}
	return fmt.Sprintf("%#.2g", x)
}

package main

import (
	"encoding/csv"
	"fmt"
	"strconv"

	"github.com/mpigo/mpigo/benchmarks/internal/chart"
)

// A panel is the cells of a call on a platform, with a curve for each choice. It has
// a single number of ranks, or a single size.
type panel struct {
	call, platform string
	ranks, bytes   []int
	choices        []string
	curves         map[string][]chart.Point // by choice: microseconds, by ranks or by size
}

// bySize reports whether the sizes vary, and not the ranks.
func (p *panel) bySize() bool { return len(p.ranks) == 1 && len(p.bytes) > 1 }

var header = []string{"call", "platform", "ranks", "bytes", "choice", "predicted_us", "skipped"}

// predict fills in the curves, and writes a record for each cell.
func (p *panel) predict(out *csv.Writer) error {
	p.curves = make(map[string][]chart.Point)
	for _, ranks := range p.ranks {
		for _, bytes := range p.bytes {
			for _, choice := range p.choices {
				c := cell{p.call, p.platform, ranks, bytes, choice}
				micros, err := p.add(c)
				if err != nil {
					return fmt.Errorf("%+v: %w", c, err)
				}
				record := []string{p.call, p.platform, strconv.Itoa(ranks), strconv.Itoa(bytes), choice, micros, c.excess()}
				if err := out.WriteAll([][]string{record}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// add puts a cell on its curve and returns its time, unless it is beyond the limits.
func (p *panel) add(c cell) (string, error) {
	if c.excess() != "" {
		return "", nil
	}
	elapsed, err := c.predict()
	x, micros := c.ranks, elapsed.Seconds()*1e6
	if p.bySize() {
		x = c.bytes
	}
	p.curves[c.choice] = append(p.curves[c.choice], chart.Point{X: float64(x), Y: micros})
	return strconv.FormatFloat(micros, 'f', 1, 64), err
}

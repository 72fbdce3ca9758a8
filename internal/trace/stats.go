package trace

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

// A spread is how a time is distributed over the ranks.
type spread struct {
	name             string
	calls            int
	sum, least, most time.Duration
	slowest          int
}

func measure(name string, logs []Log, of func(*Log) Total) spread {
	s := spread{name: name, least: math.MaxInt64, most: -1}
	for i := range logs {
		t := of(&logs[i])
		s.calls, s.sum, s.least = s.calls+t.Count, s.sum+t.Time, min(s.least, t.Time)
		if t.Time > s.most {
			s.most, s.slowest = t.Time, logs[i].Rank
		}
	}
	return s
}

func outsideCalls(l *Log) Total {
	rest := time.Duration(l.End - l.Start)
	for _, t := range l.Totals {
		rest -= t.Time
	}
	return Total{Time: max(rest, 0)} // goroutines may have been in calls at once
}

// WriteStats writes the time that ranks have spent in each call and outside all,
// how evenly that is spread, and the bytes that each transport has carried.
func WriteStats(w io.Writer, parts []Part) error {
	var logs []Log
	names, bytes := make(map[string]bool), make(map[string]int64)
	for _, part := range parts {
		logs = append(logs, part.Logs...)
		for transport, n := range part.Bytes {
			bytes[transport] += n
		}
	}
	for _, log := range logs {
		for name := range log.Totals {
			names[name] = true
		}
	}
	var spreads []spread
	for _, name := range slices.Sorted(maps.Keys(names)) {
		spreads = append(spreads, measure(name, logs, func(l *Log) Total { return l.Totals[name] }))
	}
	slices.SortStableFunc(spreads, func(a, b spread) int { return cmp.Compare(b.sum, a.sum) })

	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	rows := []string{"seconds a rank in\tcalls\tmean\tleast\tmost\ton rank\tmost/mean"}
	for _, s := range append(spreads, measure("no call", logs, outsideCalls)) {
		mean := s.sum.Seconds() / float64(len(logs))
		calls := "-"
		if s.calls > 0 {
			calls = strconv.Itoa(s.calls)
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%.6f\t%.6f\t%.6f\t%d\t%.2f",
			s.name, calls, mean, s.least.Seconds(), s.most.Seconds(), s.slowest, s.most.Seconds()/max(mean, 1e-18)))
	}
	rows = append(rows, "", "transport\tbytes sent")
	for _, transport := range slices.Sorted(maps.Keys(bytes)) {
		rows = append(rows, fmt.Sprintf("%s\t%d", transport, bytes[transport]))
	}
	if _, err := fmt.Fprintln(table, strings.Join(rows, "\n")); err != nil {
		return err
	}
	return table.Flush()
}

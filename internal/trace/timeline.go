package trace

import (
	"cmp"
	"slices"
	"sort"

	"github.com/mpigo/mpigo/actors/pml"
)

// A timeline is the calls of a job in rows, with their messages. It goes by the order of moments, and never by their time.
type timeline struct {
	rows map[int][][]slice // by rank
	ends []*end
}

// A slice is a call with the messages that it has sent or received.
type slice struct {
	*Call
	ends []*end
}

// An end is where an arrow starts or stops.
type end struct {
	*Message
	arrow int // 0 if the trace lacks the other end
}

func newTimeline(parts []Part) *timeline {
	t := &timeline{rows: make(map[int][][]slice)}
	for _, part := range parts {
		for _, log := range part.Logs {
			rows := rowsOf(log.Calls)
			t.rows[log.Rank] = rows
			for i := range log.Messages {
				if s := sliceOf(&log.Messages[i], rows); s != nil {
					e := &end{Message: &log.Messages[i]}
					s.ends, t.ends = append(s.ends, e), append(t.ends, e)
				}
			}
		}
	}
	t.pair()
	return t
}

// rowsOf distributes calls over rows so that none in a row overlap. It returns at least one row.
func rowsOf(calls []Call) [][]slice {
	slices.SortFunc(calls, func(a, b Call) int { return cmp.Compare(a.Start.Order, b.Start.Order) })
	rows := [][]slice{make([]slice, 0, len(calls))}
	for k := range calls {
		call := &calls[k]
		i := slices.IndexFunc(rows, func(row []slice) bool { return len(row) == 0 || row[len(row)-1].End.Order < call.Start.Order })
		if i < 0 {
			i, rows = len(rows), append(rows, nil)
		}
		rows[i] = append(rows[i], slice{Call: call})
	}
	return rows
}

// sliceOf returns that of a message's call, or nil if it was dropped. Other goroutines of the rank may have been in
// calls too, but a call notes a send as it begins, and a receive as it ends.
func sliceOf(m *Message, rows [][]slice) (nearest *slice) {
	for _, row := range rows {
		i := sort.Search(len(row), func(i int) bool { return row[i].End.Order > m.At.Order })
		if i == len(row) || row[i].Start.Order > m.At.Order {
			continue
		}
		if s := &row[i]; nearest == nil || m.Sent && s.Start.Order > nearest.Start.Order || !m.Sent && s.End.Order < nearest.End.Order {
			nearest = s
		}
	}
	return nearest
}

// pair gives each send and its receive an arrow. Messages with the same communicator, source,
// destination and tag arrive in the order in which they were sent.
func (t *timeline) pair() {
	type stream struct {
		comm              pml.Context
		source, dest, tag int
	}
	streamOf := func(e *end) stream { return stream{e.Comm, e.Source, e.Dest, e.Tag} }
	slices.SortFunc(t.ends, func(a, b *end) int { return cmp.Compare(a.Started, b.Started) })
	sends := make(map[stream][]*end)
	for _, e := range t.ends {
		if e.Sent {
			sends[streamOf(e)] = append(sends[streamOf(e)], e)
		}
	}
	for i, to := range t.ends {
		if queue := sends[streamOf(to)]; !to.Sent && len(queue) > 0 {
			queue[0].arrow, to.arrow, sends[streamOf(to)] = i+1, i+1, queue[1:]
		}
	}
}

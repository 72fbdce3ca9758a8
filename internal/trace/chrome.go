package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/mpigo/mpigo/actors/pml"
)

// A place is a row of the trace.
type place struct{ process, thread int }

// An end is where an arrow starts or stops.
type end struct {
	*Message
	place
}

// A chromeWriter writes one trace file. out keeps the first write error.
type chromeWriter struct {
	out       *bufio.Writer
	separator string
	origin    Time
	threads   int // the last thread id in use; a rank's extra rows take the following ones
	ends      []end
}

// WriteChrome writes a row for each rank, a slice for each call and an arrow for
// each message. Calls that a rank's goroutines make at once get further rows, and
// each process has one for its wire-up.
func WriteChrome(w io.Writer, parts []Part) error {
	c := &chromeWriter{out: bufio.NewWriterSize(w, 1<<16), separator: "\n", origin: math.MaxInt64}
	for _, part := range parts {
		if len(part.WireUp) > 0 {
			c.origin = min(c.origin, part.WireUp[0].Start)
		}
		for _, log := range part.Logs {
			c.origin, c.threads = min(c.origin, log.Start), max(c.threads, log.Rank+1)
		}
	}
	_, _ = c.out.WriteString(`{"displayTimeUnit":"ns","traceEvents":[`)
	for _, part := range parts {
		// Perfetto takes 0 for the kernel's idle task, so ids count from 1.
		pid := part.Process + 1
		c.title("process_name", place{pid, 0}, part.Name)
		c.wireUp(pid, part.WireUp)
		for i := range part.Logs {
			c.rank(pid, &part.Logs[i])
		}
	}
	c.arrows()
	_, _ = c.out.WriteString("\n]}\n")
	return c.out.Flush()
}

// emit writes one event of Chrome's Trace Event Format, with further members in
// rest. It avoids encoding/json, since a failed job has only seconds to write millions.
func (c *chromeWriter) emit(phase, name string, at place, t Time, rest []byte) {
	b := append(c.out.AvailableBuffer(), c.separator...)
	b = append(append(append(append(b, `{"ph":"`...), phase...), `","name":"`...), name...)
	b = strconv.AppendInt(append(b, `","pid":`...), int64(at.process), 10)
	b = strconv.AppendInt(append(b, `,"tid":`...), int64(at.thread), 10)
	b = appendMicroseconds(append(b, `,"ts":`...), max(t-c.origin, 0))
	_, _ = c.out.Write(append(append(b, rest...), '}'))
	c.separator = ",\n"
}

func appendMicroseconds(b []byte, t Time) []byte {
	b = strconv.AppendInt(b, int64(t/1000), 10)
	return append(b, '.', '0'+byte(t/100%10), '0'+byte(t/10%10), '0'+byte(t%10))
}

// title names a process or a row. Only such a name can hold what needs escaping.
func (c *chromeWriter) title(kind string, at place, name string) {
	quoted, _ := json.Marshal(name) // it cannot fail for a string
	c.emit("M", kind, at, c.origin, fmt.Appendf(nil, `,"args":{"name":%s}`, quoted))
}

// rows distributes calls over rows so that none in a row overlap. It returns at least one row.
func rows(calls []Call) [][]Call {
	slices.SortFunc(calls, func(a, b Call) int { return cmp.Compare(a.Start, b.Start) })
	rows := make([][]Call, 1)
	for _, call := range calls {
		i := slices.IndexFunc(rows, func(row []Call) bool { return row == nil || row[len(row)-1].End <= call.Start })
		if i < 0 {
			i, rows = len(rows), append(rows, nil)
		}
		rows[i] = append(rows[i], call)
	}
	return rows
}

func (c *chromeWriter) wireUp(pid int, steps []Call) {
	if len(steps) == 0 {
		return
	}
	c.threads++
	at := place{pid, c.threads}
	c.title("thread_name", at, "wire-up")
	c.emit("M", "thread_sort_index", at, c.origin, []byte(`,"args":{"sort_index":-1}`))
	for _, step := range steps {
		c.emit("X", step.Name, at, step.Start, appendMicroseconds([]byte(`,"cat":"wire-up","dur":`), step.End-step.Start))
	}
}

func (c *chromeWriter) rank(pid int, log *Log) {
	placed := make([]bool, len(log.Messages))
	for i, row := range rows(log.Calls) {
		at, name := place{pid, log.Rank + 1}, fmt.Sprint("rank ", log.Rank)
		if i > 0 {
			c.threads++
			at.thread, name = c.threads, fmt.Sprintf("%s, row %d", name, i+1)
		}
		c.title("thread_name", at, name)
		c.emit("M", "thread_sort_index", at, c.origin, fmt.Appendf(nil, `,"args":{"sort_index":%d}`, log.Rank))
		first := make([]*Message, len(row)) // of each call
		for k := range log.Messages {
			m := &log.Messages[k]
			call := sort.Search(len(row), func(i int) bool { return row[i].End >= m.At })
			if !placed[k] && call < len(row) && row[call].Start <= m.At {
				placed[k], first[call], c.ends = true, cmp.Or(first[call], m), append(c.ends, end{m, at})
			}
		}
		c.calls(at, row, first)
	}
	if log.Dropped > 0 {
		c.emit("i", fmt.Sprintf("%d later events were dropped", log.Dropped), place{pid, log.Rank + 1}, log.End, nil)
	}
}

func (c *chromeWriter) calls(at place, row []Call, first []*Message) {
	var rest []byte
	number := func(key string, n int) { rest = strconv.AppendInt(append(rest, key...), int64(n), 10) }
	for i, call := range row {
		rest = appendMicroseconds(append(rest[:0], `,"cat":"call","dur":`...), call.End-call.Start)
		if m := first[i]; m != nil {
			number(`,"args":{"from":`, m.Source)
			number(`,"to":`, m.Dest)
			number(`,"tag":`, m.Tag)
			number(`,"bytes":`, m.Bytes)
			rest = append(append(append(rest, `,"communicator":"`...), m.Comm.String()...), `"}`...)
		}
		c.emit("X", call.Name, at, call.Start, rest)
	}
}

// arrows pairs each send with its receive. Messages with the same communicator, source,
// destination and tag arrive in the order in which they were sent.
func (c *chromeWriter) arrows() {
	type stream struct {
		comm              pml.Context
		source, dest, tag int
	}
	streamOf := func(e end) stream { return stream{e.Comm, e.Source, e.Dest, e.Tag} }
	slices.SortFunc(c.ends, func(a, b end) int { return cmp.Compare(a.Started, b.Started) })
	sends := make(map[stream][]end)
	for _, e := range c.ends {
		if e.Sent {
			sends[streamOf(e)] = append(sends[streamOf(e)], e)
		}
	}
	var rest []byte
	for id, to := range c.ends {
		queue := sends[streamOf(to)]
		if to.Sent || len(queue) == 0 {
			continue
		}
		from := queue[0]
		sends[streamOf(to)] = queue[1:]
		rest = strconv.AppendInt(append(rest[:0], `,"cat":"message","id":`...), int64(id+1), 10)
		c.emit("s", "message", from.place, from.At, rest)
		c.emit("f", "message", to.place, to.At, append(rest, `,"bp":"e"`...))
	}
}

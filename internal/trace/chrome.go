package trace

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
)

// A place is a row of the trace.
type place struct{ process, thread int }

// A chromeWriter writes one trace file. out keeps the first write error.
type chromeWriter struct {
	out       *bufio.Writer
	separator string
	origin    Time
	threads   int // the last thread id in use; a rank's extra rows take the following ones
}

// WriteChrome writes a row for each rank, a slice for each call and an arrow for
// each message. Calls that a rank's goroutines make at once get further rows, and
// each process has one for its wire-up.
func WriteChrome(w io.Writer, parts []Part) error {
	c := &chromeWriter{out: bufio.NewWriterSize(w, 1<<16), separator: "\n", origin: math.MaxInt64}
	t := newTimeline(parts)
	for _, part := range parts {
		if len(part.WireUp) > 0 {
			c.origin = min(c.origin, part.WireUp[0].Start.Time)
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
			c.rank(pid, &part.Logs[i], t.rows[part.Logs[i].Rank])
		}
	}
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

func (c *chromeWriter) wireUp(pid int, steps []Call) {
	if len(steps) == 0 {
		return
	}
	c.threads++
	at := place{pid, c.threads}
	c.title("thread_name", at, "wire-up")
	c.emit("M", "thread_sort_index", at, c.origin, []byte(`,"args":{"sort_index":-1}`))
	for _, step := range steps {
		c.emit("X", step.Name, at, step.Start.Time, appendMicroseconds([]byte(`,"cat":"wire-up","dur":`), step.End.Time-step.Start.Time))
	}
}

func (c *chromeWriter) rank(pid int, log *Log, rows [][]slice) {
	for i, row := range rows {
		at, name := place{pid, log.Rank + 1}, fmt.Sprint("rank ", log.Rank)
		if i > 0 {
			c.threads++
			at.thread, name = c.threads, fmt.Sprintf("%s, row %d", name, i+1)
		}
		c.title("thread_name", at, name)
		c.emit("M", "thread_sort_index", at, c.origin, fmt.Appendf(nil, `,"args":{"sort_index":%d}`, log.Rank))
		c.row(at, row)
	}
	if log.Dropped > 0 {
		c.emit("i", fmt.Sprintf("%d later events were dropped", log.Dropped), place{pid, log.Rank + 1}, log.End, nil)
	}
}

// row writes each end of an arrow right after its slice, since their time alone may fit several slices.
func (c *chromeWriter) row(at place, row []slice) {
	var rest []byte
	number := func(key string, n int) { rest = strconv.AppendInt(append(rest, key...), int64(n), 10) }
	for _, s := range row {
		rest = appendMicroseconds(append(rest[:0], `,"cat":"call","dur":`...), s.End.Time-s.Start.Time)
		if len(s.ends) > 0 {
			m := s.ends[0]
			number(`,"args":{"from":`, m.Source)
			number(`,"to":`, m.Dest)
			number(`,"tag":`, m.Tag)
			number(`,"bytes":`, m.Bytes)
			rest = append(append(append(rest, `,"communicator":"`...), m.Comm.String()...), `"}`...)
		}
		c.emit("X", s.Name, at, s.Start.Time, rest)
		for _, e := range s.ends {
			rest = rest[:0]
			number(`,"cat":"message","id":`, e.arrow)
			switch {
			case e.arrow == 0:
			case e.Sent:
				c.emit("s", "message", at, e.At.Time, rest)
			default:
				c.emit("f", "message", at, e.At.Time, append(rest, `,"bp":"e"`...))
			}
		}
	}
}

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/benchmarks/internal/stats"
	"github.com/mpigo/mpigo/benchmarks/internal/subprocess"
)

// timedWrites is how many writes of a launch count. One more comes first, to warm up.
const timedWrites = 3

// A row is the times of one system in one way.
type row struct {
	system
	task    task
	tuning  tuning
	seconds []float64
}

func (s settings) compare(ctx context.Context, out io.Writer) error {
	programs, err := os.MkdirTemp("", "checkpoint-programs")
	if err != nil {
		return err
	}
	defer os.RemoveAll(programs) //nolint:errcheck // it is temporary
	data, err := os.MkdirTemp(s.dir, "checkpoint-data")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data) //nolint:errcheck // the same
	systems, err := s.build(ctx, programs)
	if err != nil {
		return err
	}

	var rows []row
	for _, durable := range []bool{false, true} {
		for _, system := range systems {
			r := row{system: system, task: task{filepath.Join(data, "array"), s.side, 1 + timedWrites, durable}}
			if !s.tune {
				r.tunings = r.tunings[:1]
			}
			if err := r.tune(ctx); err != nil {
				return err
			}
			rows = append(rows, r)
		}
	}
	for round := range s.rounds {
		for i := range rows {
			r := &rows[(i+round)%len(rows)]
			seconds, err := r.task.launch(ctx, r.tuning)
			if err != nil {
				return err
			}
			r.seconds = append(r.seconds, seconds...)
		}
	}
	return report(out, slices.Chunk(rows, len(systems)))
}

// tune tries each tuning, drops the slower two thirds, and repeats until one is left.
func (r *row) tune(ctx context.Context) error {
	tunings, seconds := slices.Clone(r.tunings), make(map[string][]float64)
	for len(tunings) > 1 {
		for _, t := range tunings {
			more, err := r.task.launch(ctx, t)
			if err != nil {
				return err
			}
			seconds[t.name] = append(seconds[t.name], more...)
		}
		slices.SortFunc(tunings, func(a, b tuning) int {
			return cmp.Compare(stats.Median(seconds[a.name]), stats.Median(seconds[b.name]))
		})
		tunings = tunings[:(len(tunings)+2)/3]
	}
	r.tuning = tunings[0]
	return nil
}

// launch returns the seconds of the timed writes, if the last file is right.
func (t task) launch(ctx context.Context, how tuning) (seconds []float64, err error) {
	command := slices.Concat(how.before, t.arguments(), how.after)
	text, err := subprocess.Output(ctx, nil, command...)
	if err != nil {
		return nil, err
	}
	for field := range strings.FieldsSeq(text) {
		if s, err := strconv.ParseFloat(field, 64); err == nil {
			seconds = append(seconds, s)
		}
	}
	if len(seconds) != t.writes {
		return nil, fmt.Errorf("%v printed %q, and not %d times", command, text, t.writes)
	}
	if err := t.check(); err != nil {
		return nil, fmt.Errorf("%v: %w", command, err)
	}
	return seconds[1:], os.Remove(t.name)
}

// check wants the file to hold the array, after any .npy header.
func (t task) check() error {
	data, err := os.ReadFile(t.name)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(data, []byte("\x93NUMPY")) && len(data) >= 128 {
		data = data[128:]
	}
	if want := 8 * t.side * t.side * t.side; len(data) != want {
		return fmt.Errorf("the array has %d bytes, and not %d", len(data), want)
	}
	for i := range len(data) / 8 {
		if got := math.Float64frombits(binary.NativeEndian.Uint64(data[8*i:])); got != float64(i) {
			return fmt.Errorf("element %d is %v", i, got)
		}
	}
	return nil
}

package stacks

import (
	"bytes"
	"fmt"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/google/pprof/profile"
)

// A record is the goroutines that have one stack and one set of labels.
type record struct {
	count  int
	labels map[string][]string
	stack  []*frame // the innermost first
}

type frame struct {
	function string // without type arguments
	site     Site
}

// label returns the value of a label, or "".
func (r *record) label(key string) string { return strings.Join(r.labels[key], "") }

// A snapshot is one goroutine profile.
type snapshot struct {
	serial  uint64
	records []record
}

// A profile covers every job and virtual process in the program, so they share the latest one.
// Otherwise each would pay for profiling all the others.
var profiles struct {
	begun atomic.Uint64

	mu     sync.Mutex // held while one is taken
	latest weak.Pointer[snapshot]
}

// goroutines returns the records of a profile whose serial number is above since.
func goroutines(since uint64) []record {
	profiles.mu.Lock()
	defer profiles.mu.Unlock()
	latest := profiles.latest.Value()
	if latest == nil || latest.serial <= since {
		latest = &snapshot{profiles.begun.Add(1), takeProfile()}
		profiles.latest = weak.Make(latest)
	}
	return latest.records
}

// WithoutProfiles runs f while no profile is being taken. It is for a test that measures the
// heap, of which a profile has over a megabyte until it is complete.
func WithoutProfiles(f func()) {
	profiles.mu.Lock()
	defer profiles.mu.Unlock()
	f()
}

// OwnLabels returns the pprof labels of the calling goroutine. It takes a profile,
// since Go has no other way to read them.
func OwnLabels() map[string]string {
	profiles.mu.Lock()
	defer profiles.mu.Unlock()
	labels := make(map[string]string)
	for _, r := range takeProfile() {
		if hasFrame(r.stack, module+"internal/stacks.takeProfile") {
			for key := range r.labels {
				labels[key] = r.label(key)
			}
		}
	}
	return labels
}

// takeProfile briefly stops the world.
func takeProfile() []record {
	var data bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&data, 0) // a Buffer cannot fail
	p, err := profile.ParseData(data.Bytes())
	if err != nil {
		panic(fmt.Sprint("Go's goroutine profile is malformed: ", err))
	}
	frames := make(map[*profile.Location][]*frame, len(p.Location))
	for _, location := range p.Location {
		for _, line := range location.Line { // several where calls were inlined
			f := &frame{withoutTypeArguments(line.Function.Name), Site{line.Function.Filename, int(line.Line)}}
			frames[location] = append(frames[location], f)
		}
	}
	records := make([]record, len(p.Sample))
	for i, sample := range p.Sample {
		r := record{int(sample.Value[0]), sample.Label, make([]*frame, 0, len(sample.Location))}
		for _, location := range sample.Location {
			r.stack = append(r.stack, frames[location]...)
		}
		records[i] = r
	}
	return records
}

func withoutTypeArguments(function string) string {
	open, end := strings.IndexByte(function, '['), strings.LastIndexByte(function, ']')
	if open < 0 || end < open {
		return function
	}
	return function[:open] + function[end+1:]
}

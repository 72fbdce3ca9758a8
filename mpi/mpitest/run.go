package mpitest

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/mpigo/mpigo/internal/stacks"
)

// A runTB is the test as one run of Explore sees it. It is like a subtest, but its parent, the embedded
// TB, learns only what Explore passes on.
type runTB struct {
	testing.TB
	ctx    context.Context
	cancel context.CancelFunc

	mu       sync.Mutex // guards the rest
	log      strings.Builder
	helpers  helpers
	cleanups []func()
	failed   bool
	stopped  bool // by FailNow
	skipped  bool
	over     bool // the parent may have ended, though a goroutine of the run has not
}

func newRunTB(parent testing.TB) *runTB {
	r := &runTB{TB: parent, helpers: helpers{}}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// run calls test, and then the functions given to Cleanup.
func (r *runTB) run(test func()) {
	r.call(test)
	r.cancel()
	for f := r.nextCleanup(); f != nil; f = r.nextCleanup() {
		r.call(f)
	}
	r.unlessOver(func() { r.over = true })
}

// call gives f a goroutine for FailNow and SkipNow to end, and waits for it.
func (r *runTB) call(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if reason := recover(); reason != nil {
				r.Fatalf("panic: %v\n\n%s", reason, stacks.OfPanic())
			}
		}()
		f()
	}()
	<-done
}

func (r *runTB) nextCleanup() (f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.cleanups) - 1; last >= 0 {
		f, r.cleanups = r.cleanups[last], r.cleanups[:last]
	}
	return f
}

// unlessOver calls f with mu.
func (r *runTB) unlessOver(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.over {
		f()
	}
}

// stopParent passes on a FailNow or a SkipNow of a run that is over.
func (r *runTB) stopParent() {
	switch {
	case r.stopped:
		r.TB.FailNow()
	case r.skipped:
		r.TB.SkipNow()
	}
}

// text returns the log, in whole lines.
func (r *runTB) text() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String() + r.endOfLine()
}

// endOfLine returns what ends a line that Output has left open. The caller holds mu.
func (r *runTB) endOfLine() string {
	if r.log.Len() == 0 || strings.HasSuffix(r.log.String(), "\n") {
		return ""
	}
	return "\n"
}

// Output, like the methods that follow, is that of testing.TB. A rankTB turns Log, Error, Fatal and Skip into these.
func (r *runTB) Output() io.Writer { return (*runOutput)(r) }

type runOutput runTB

func (o *runOutput) Write(p []byte) (int, error) {
	(*runTB)(o).unlessOver(func() { o.log.Write(p) })
	return len(p), nil
}

func (r *runTB) Helper() {
	var caller [1]uintptr
	runtime.Callers(2, caller[:])
	r.unlessOver(func() { r.helpers.add(caller[0]) })
}

func (r *runTB) Logf(format string, args ...any) {
	text := strings.ReplaceAll(strings.TrimSuffix(fmt.Sprintf(format, args...), "\n"), "\n", "\n    ")
	r.unlessOver(func() { r.log.WriteString(r.endOfLine() + r.helpers.callSite() + text + "\n") })
}

func (r *runTB) Errorf(format string, args ...any) {
	r.Logf(format, args...)
	r.unlessOver(func() { r.failed = true })
}

func (r *runTB) Fatalf(format string, args ...any) {
	r.Logf(format, args...)
	r.FailNow()
}

func (r *runTB) FailNow() {
	r.unlessOver(func() { r.failed, r.stopped = true, true })
	runtime.Goexit()
}

func (r *runTB) SkipNow() {
	r.unlessOver(func() { r.skipped = true })
	runtime.Goexit()
}

func (r *runTB) Failed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failed
}

func (r *runTB) Skipped() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.skipped
}

func (r *runTB) Context() context.Context { return r.ctx }

func (r *runTB) Cleanup(f func()) {
	r.unlessOver(func() { r.cleanups = append(r.cleanups, f) })
}

func (r *runTB) TempDir() string {
	dir := r.TB.TempDir()
	r.Cleanup(func() { r.must(os.RemoveAll(dir)) })
	return dir
}

func (r *runTB) Setenv(key, value string) {
	if old, ok := os.LookupEnv(key); ok {
		r.Cleanup(func() { r.must(os.Setenv(key, old)) })
	} else {
		r.Cleanup(func() { r.must(os.Unsetenv(key)) })
	}
	r.TB.Setenv(key, value) // which refuses a parallel test
}

// Chdir does not use the parent's, which would keep a directory open for each run.
func (r *runTB) Chdir(dir string) {
	old, err := os.Getwd()
	r.must(err)
	dir, err = filepath.Abs(dir)
	r.must(err)
	r.Setenv("PWD", dir)
	r.must(os.Chdir(dir))
	r.Cleanup(func() { r.must(os.Chdir(old)) })
}

func (r *runTB) must(err error) {
	if err != nil {
		r.Fatalf("%v", err)
	}
}

package mpitest

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mpigo/mpigo/mpi"
)

// How a rank has ended the job.
const (
	failed = iota + 1
	skipped
)

// A rankTB is the test as one rank sees it.
type rankTB struct {
	testing.TB
	world    *mpi.Comm
	end      *atomic.Int32
	cleaning atomic.Bool // the job is over, and a function that the rank gave to Cleanup is running
}

// released reports whether the job has failed for a reason that is on record.
func (r *rankTB) released() bool { return !r.cleaning.Load() && r.world.Context().Err() != nil }

func (r *rankTB) exit(how int32) {
	switch {
	case r.cleaning.Load() && how == failed:
		r.TB.FailNow()
	case r.cleaning.Load():
		r.TB.SkipNow()
	case !r.released():
		r.end.CompareAndSwap(0, how)
		_ = r.world.Abort(1)
	}
	runtime.Goexit()
}

func (r *rankTB) Cleanup(f func()) {
	r.Helper()
	r.TB.Cleanup(func() {
		r.Helper()
		r.cleaning.Store(true)
		defer r.cleaning.Store(false)
		f()
	})
}

func line(args []any) string { return strings.TrimSuffix(fmt.Sprintln(args...), "\n") }

func (r *rankTB) Logf(format string, args ...any) {
	r.Helper()
	r.TB.Logf("rank %d: %s", r.world.Rank(), fmt.Sprintf(format, args...))
}

func (r *rankTB) Errorf(format string, args ...any) {
	r.Helper()
	if !r.released() {
		r.TB.Errorf("rank %d: %s", r.world.Rank(), fmt.Sprintf(format, args...))
	}
}

func (r *rankTB) Log(args ...any) {
	r.Helper()
	r.Logf("%s", line(args))
}

func (r *rankTB) Error(args ...any) {
	r.Helper()
	r.Errorf("%s", line(args))
}

func (r *rankTB) Fail() {
	r.Helper()
	r.Errorf("failed")
}

func (r *rankTB) FailNow() {
	r.Helper()
	if !r.Failed() {
		r.Fail()
	}
	r.exit(failed)
}

func (r *rankTB) Fatalf(format string, args ...any) {
	r.Helper()
	r.Errorf(format, args...)
	r.exit(failed)
}

func (r *rankTB) Fatal(args ...any) {
	r.Helper()
	r.Fatalf("%s", line(args))
}

func (r *rankTB) SkipNow() { r.exit(skipped) }

func (r *rankTB) Skipf(format string, args ...any) {
	r.Helper()
	r.Logf(format, args...)
	r.SkipNow()
}

func (r *rankTB) Skip(args ...any) {
	r.Helper()
	r.Skipf("%s", line(args))
}

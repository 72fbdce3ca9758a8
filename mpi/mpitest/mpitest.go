// Package mpitest runs a job inside a test.
package mpitest

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mpigo/mpigo/internal/logs"
	"github.com/mpigo/mpigo/mpi"
)

// Run runs body on each of ranks ranks, with the parameter "check" on, and
// waits for all.
//
// Each rank gets a testing.TB of its own, which puts the rank before every
// message. On it FailNow, Fatal and Skip are safe, and so is testify's require:
// they end the job, release the other ranks, and then end the test. What those
// ranks report afterwards is a consequence, and is left out. Hang reports and
// warnings go to the test's log.
func Run(t testing.TB, ranks int, body func(t testing.TB, world *mpi.Comm), opts ...mpi.Option) {
	t.Helper()
	if body == nil {
		t.Fatalf("mpitest.Run: the body is nil")
		return
	}
	var end atomic.Int32
	logger := slog.New(logs.Plain(func(text string) { t.Logf("mpi: %s", text) }))
	err := mpi.Run(context.Background(), ranks, func(world *mpi.Comm) error {
		body(&rankTB{TB: t, world: world, end: &end}, world)
		return nil
	}, append([]mpi.Option{mpi.WithParam("check", "on"), mpi.WithLogger(logger)}, opts...)...)
	switch {
	case end.Load() == failed:
		t.FailNow()
	case end.Load() == skipped:
		t.SkipNow()
	case err != nil:
		t.Fatalf("%v", err)
	}
}

// How a rank has ended the job.
const (
	failed = iota + 1
	skipped
)

type rankTB struct {
	testing.TB
	world *mpi.Comm
	end   *atomic.Int32
}

// released reports whether the job has failed for a reason that is on record.
func (r *rankTB) released() bool { return r.world.Context().Err() != nil }

func (r *rankTB) exit(how int32) {
	if !r.released() {
		r.end.CompareAndSwap(0, how)
		_ = r.world.Abort(1)
	}
	runtime.Goexit()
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

// Package mpitest runs a job inside a test: once with [Run], or in many of the orders that MPI allows with [Explore].
package mpitest

import (
	"context"
	"log/slog"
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
	opts = withDefaults(opts, func(text string) { t.Logf("mpi: %s", text) })
	runJob(t, body, func(body func(*mpi.Comm) error) error { return mpi.Run(context.Background(), ranks, body, opts...) })
}

// withDefaults returns the options of a job under test. log gets its hang reports and warnings.
func withDefaults(opts []mpi.Option, log func(text string)) []mpi.Option {
	return append([]mpi.Option{mpi.WithParam("check", "on"), mpi.WithLogger(slog.New(logs.Plain(log)))}, opts...)
}

// runJob has run call body on every rank, and ends t if a rank or the job's failure calls for that.
func runJob(t testing.TB, body func(testing.TB, *mpi.Comm), run func(body func(*mpi.Comm) error) error) {
	t.Helper()
	var end atomic.Int32
	err := run(func(world *mpi.Comm) error {
		body(&rankTB{TB: t, world: world, end: &end}, world)
		return nil
	})
	switch {
	case end.Load() == failed:
		t.FailNow()
	case end.Load() == skipped:
		t.SkipNow()
	case err != nil:
		t.Fatalf("%v", err)
	}
}

package mpi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/runtime"
	"github.com/mpigo/mpigo/runtime/params"
)

// An Option changes how a job runs.
type Option func(*options)

type options struct {
	settings  []params.Setting
	stdout    io.Writer
	onFailure func(error)
}

// WithParam sets a parameter, over mpirun-go's --mca and the environment.
// "mpirun-go info" lists the names.
func WithParam(name, value string) Option {
	return func(o *options) {
		o.settings = append(o.settings, params.Setting{Name: name, Value: value, Origin: "WithParam"})
	}
}

// WithStdout sends the output of [Comm.Stdout] to w instead of os.Stdout. Only
// one goroutine at a time writes to w.
func WithStdout(w io.Writer) Option { return func(o *options) { o.stdout = w } }

// Run runs a whole job inside the caller's process: body, once for each of
// ranks ranks, each on a goroutine of its own. It ignores the environment,
// installs no signal handler, prints nothing and leaves nothing behind. Jobs
// may run side by side, and inside a testing/synctest bubble.
//
// A body that returns an error, panics or calls runtime.Goexit ends the job:
// the other ranks' contexts are cancelled and their calls return [ErrAborted].
// Run waits for all bodies and returns the first cause, as a [*RankError], or
// as ctx.Err() if ctx ended first. Requests that are outstanding when a body
// returns are cancelled.
func Run(ctx context.Context, ranks int, body func(world *Comm) error, opts ...Option) error {
	bootstrap, err := runtime.Alone(ranks)
	if err != nil {
		return err
	}
	return run(ctx, bootstrap, options{}, body, opts)
}

// Join runs this process's ranks of the job that launched it, and returns as
// [Run] does. With no launcher it runs MPIGO_NP ranks, or one. It takes
// parameters from the environment, as MPIGO_<NAME>.
func Join(ctx context.Context, body func(world *Comm) error, opts ...Option) error {
	bootstrap, err := runtime.Launched()
	if err != nil {
		return err
	}
	return run(ctx, bootstrap, options{settings: params.FromEnvironment(os.Environ())}, body, opts)
}

// grace is how long Main gives the ranks of a failed job to return.
const grace = time.Second

// Main is [Join] for a main function. It returns if the job succeeds. Otherwise
// it prints the first cause and exits: with the code of [Comm.Abort], with 2 for
// a bad parameter, or with 1. A rank that has not returned one second after the
// failure is not waited for.
func Main(body func(world *Comm) error, opts ...Option) {
	var once sync.Once
	exit := func(cause error) {
		once.Do(func() {
			fmt.Fprintln(os.Stderr, "mpi:", cause)
			os.Exit(exitStatus(cause))
		})
	}
	impatient := func(o *options) {
		o.onFailure = func(cause error) { time.AfterFunc(grace, func() { exit(public(cause)) }) }
	}
	if err := Join(context.Background(), body, append([]Option{impatient}, opts...)...); err != nil {
		exit(err)
	}
}

func exitStatus(cause error) int {
	if abort, ok := errors.AsType[*AbortError](cause); ok {
		return max(int(uint8(abort.Code)), 1)
	}
	if _, ok := errors.AsType[*RankError](cause); !ok && errors.Is(cause, ErrArg) {
		return 2
	}
	return 1
}

func run(ctx context.Context, bootstrap runtime.Bootstrap, o options, body func(*Comm) error, opts []Option) error {
	o.stdout = os.Stdout
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	switch {
	case ctx == nil:
		return fmt.Errorf("%w: the job's context is nil", ErrArg)
	case body == nil:
		return fmt.Errorf("%w: the job's body is nil", ErrArg)
	case o.stdout == nil:
		return fmt.Errorf("%w: the writer of WithStdout is nil; io.Discard drops output", ErrArg)
	}
	values, err := params.Resolve(o.settings)
	if err != nil {
		return err
	}
	shared := new(pools)
	config := runtime.Config{Bootstrap: bootstrap, Params: values, Stdout: o.stdout, OnFailure: o.onFailure}
	return public(runtime.Run(ctx, config, func(world *runtime.Comm) error {
		return body(&Comm{comm: world, pools: shared})
	}))
}

// public turns the engine's cause of failure into the one that users see.
func public(cause error) error {
	if failure, ok := cause.(*actors.Failure); ok { //nolint:errorlint // the engine does not wrap it
		return &RankError{failure.Rank, failure.Err}
	}
	return cause
}

package mpi

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"

	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/runtime"
	"github.com/mpigo/mpigo/transports"
)

// An Option changes how a job runs.
type Option func(*options)

type options struct {
	runtime.Config
	settings                []params.Setting
	layout                  bool
	hosts, processesPerHost int
	err                     error
}

func gather(settings []params.Setting, opts []Option) *options {
	o := &options{settings: settings, hosts: 1, processesPerHost: 1}
	o.Logger = slog.New(slog.DiscardHandler)
	for _, opt := range opts {
		if opt != nil {
			opt(o)
		}
	}
	return o
}

func (o *options) reject(what string) { o.err = cmp.Or(o.err, fmt.Errorf("%w: %s", ErrArg, what)) }

// WithParam sets a parameter, over mpirun-go's --mca and the environment.
// "mpirun-go info" lists the names.
func WithParam(name, value string) Option {
	return func(o *options) {
		o.settings = append(o.settings, params.Setting{Name: name, Value: value, Origin: "WithParam"})
	}
}

// WithStdout sends the output of [Comm.Stdout] to w instead of os.Stdout. Only
// one goroutine at a time writes to w.
func WithStdout(w io.Writer) Option {
	return func(o *options) {
		o.Stdout = w
		if w == nil {
			o.reject("the writer of WithStdout is nil; io.Discard drops output")
		}
	}
}

// WithLogger sends hang reports and warnings to l, each as the message of one
// record at level Warn. By default [Main] prints them on standard error, and [Run]
// and [Join] drop them.
func WithLogger(l *slog.Logger) Option {
	return func(o *options) {
		if l == nil {
			o.reject("the logger of WithLogger is nil; slog.DiscardHandler drops records")
		}
		o.Logger = l
	}
}

// WithLayout has [Run] deal the ranks in blocks over virtual hosts and processes
// inside the one real process. They use the real transports: self within a
// process, shm within a host, and TCP on loopback between hosts. With fewer
// ranks than processes, the last processes are left out.
func WithLayout(hosts, processesPerHost int) Option {
	return func(o *options) { o.layout, o.hosts, o.processesPerHost = true, hosts, processesPerHost }
}

// WithRecovery lets the job outlive a rank whose body returns an error or panics
// and, under mpirun-go, a process that dies. Calls that need a failed rank return
// [ErrProcFailed], and the survivors carry on with [Comm.Revoke] and [Comm.Shrink].
//
// The job succeeds only if each failure has been acknowledged on some rank, by
// [Comm.AckFailed] or Shrink. [Comm.Abort] still ends it. Every process of the
// job must give the option.
func WithRecovery() Option { return func(o *options) { o.Recovery = true } }

// WithTransport adds a transport to the built-in ones. Every process of the job
// must add it. The parameter "transports" selects it by its name.
func WithTransport(t transports.Transport) Option {
	return func(o *options) {
		if t == nil {
			o.reject("the transport of WithTransport is nil")
		}
		o.Transports = append(o.Transports, t)
	}
}

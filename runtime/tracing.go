package runtime

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/trace"
)

// These count from a failure. The launchers kill what is left of a job after 5 s.
const (
	stragglers = 250 * time.Millisecond  // for the ranks to leave their calls
	gathering  = 1500 * time.Millisecond // for the processes to hand in their records
	// TraceGrace is how long the first process has to write those.
	TraceGrace = 4500 * time.Millisecond
)

// A tracer writes the job's trace and statistics. A nil one does nothing.
type tracer struct {
	*process
	traffic   []atomic.Int64 // bytes sent, by process
	collector *trace.Collector

	// healthy ends when the job fails or a process dies: then peers may never answer.
	healthy    context.Context
	endHealthy context.CancelFunc
	ran        chan struct{}
	running    sync.WaitGroup
}

func newTracer(p *process) *tracer {
	t, events := &tracer{process: p, ran: make(chan struct{})}, 0
	if p.Params.Stats {
		t.traffic = make([]atomic.Int64, p.identity.Processes)
	}
	if p.Params.Trace != "" {
		events = trace.MaxEvents / p.identity.Processes
	}
	p.Recorder = trace.NewRecorder(events)
	return t
}

// tryFile finds out, before the other processes go on, whether the file can be written.
func (t *tracer) tryFile() error {
	if t == nil || t.Params.Trace == "" || t.Index > 0 {
		return nil
	}
	if err := t.writeFile(nil); err != nil {
		return fmt.Errorf("%w: %w", fault.ErrArg, err)
	}
	return nil
}

// step records that a step of the wire-up has ended.
func (t *tracer) step(name string) {
	if t != nil {
		t.Recorder.Step(name)
	}
}

// connect precedes the opening of the control channels.
func (t *tracer) connect() {
	if t == nil {
		return
	}
	var hosts []int
	if t.Params.Trace != "" && !t.identity.OneMachine {
		hosts = t.Directory.Hosts
	}
	t.collector = trace.NewCollector(t.Job.Control, t.Recorder, t.Index, hosts)
	t.healthy, t.endHealthy = context.WithCancel(t.Job.Context())
}

func (t *tracer) start() {
	if t != nil {
		t.running.Go(t.run)
	}
}

// losePatience says that some process will never answer.
func (t *tracer) losePatience() {
	if t != nil {
		t.endHealthy()
	}
}

// finish says that the ranks have ended, and waits for the writing.
func (t *tracer) finish() {
	if t != nil {
		close(t.ran)
		t.running.Wait()
	}
}

// run writes once the ranks have ended, or soon after the job has failed.
func (t *tracer) run() {
	t.collector.Synchronize(t.healthy)
	select {
	case <-t.ran:
	case <-t.Job.Context().Done():
		select {
		case <-t.ran:
		case <-time.After(stragglers):
		}
	}
	complete, cancel := t.afterFailure(gathering)
	defer cancel()
	parts := t.collector.Gather(complete, t.Directory.Name(t.Index), t.bytesSent())
	var err error
	if parts != nil && t.Params.Trace != "" {
		err = t.writeFile(parts)
	}
	if parts != nil && t.Params.Stats {
		err = cmp.Or(err, trace.WriteStats(cmp.Or(t.Stdout, io.Writer(os.Stderr)), parts))
	}
	if err != nil {
		t.Job.Fail(err)
	}
	written, cancel := t.afterFailure(TraceGrace - 2*stragglers)
	defer cancel()
	t.collector.Leave(written)
}

// afterFailure returns a context that ends when some time has passed since the job
// has failed or lost a process, or since now if that was earlier.
func (t *tracer) afterFailure(patience time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(t.healthy, func() { time.AfterFunc(patience, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

func (t *tracer) writeFile(parts []trace.Part) error {
	file, err := os.Create(t.Params.Trace)
	if err == nil {
		err = cmp.Or(trace.WriteChrome(file, parts), file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	return nil
}

func (t *tracer) bytesSent() map[string]int64 {
	bytes := make(map[string]int64)
	for peer := range t.traffic {
		bytes[t.Routes.To(peer).First[0].Module.Transport] += t.traffic[peer].Load()
	}
	return bytes
}

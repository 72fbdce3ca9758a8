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
	"github.com/mpigo/mpigo/internal/simulation"
	"github.com/mpigo/mpigo/internal/trace"
)

// These count from a failure. The launchers kill what is left of a job after 5 s.
const (
	stragglers = 250 * time.Millisecond  // for the ranks to leave their calls
	gathering  = 1500 * time.Millisecond // for the processes to hand in their records
	traceGrace = 4500 * time.Millisecond // for the first process to write those
)

// startRecording does what the parameters trace and stats ask for before the job begins.
func (p *process) startRecording() {
	now := time.Now
	if p.simulated != nil {
		now = func() time.Time { return simulation.Epoch.Add(p.simulated.scheduler.Elapsed()) }
	}
	if p.Params.Stats {
		p.traffic, p.Recorder = make([]atomic.Int64, p.identity.Processes), trace.NewRecorder(0, now)
	}
	if p.Params.Trace != "" {
		p.Recorder = trace.NewRecorder(trace.MaxEvents/p.identity.Processes, now)
	}
}

// tryTraceFile finds out, before the other processes go on, whether the file can be written.
func (p *process) tryTraceFile() error {
	if p.Params.Trace == "" || p.Index > 0 {
		return nil
	}
	if err := writeTrace(p.Params.Trace, nil); err != nil {
		return fmt.Errorf("%w: %w", fault.ErrArg, err)
	}
	return nil
}

// traceStep records that a step of the wire-up has ended.
func (p *process) traceStep(name string) {
	if p.Recorder != nil {
		p.Recorder.Step(name)
	}
}

// startTracing has the job's trace and statistics written once the ranks have ended, or soon
// after the job has failed.
func (p *process) startTracing() {
	running, ranksEnded := delay(p.Job.Context(), stragglers)
	if p.simulated != nil { // no other goroutine may use the job actor while the ranks run
		p.finishTracing = func() {
			ranksEnded()
			p.writeRecords(running.Done())
		}
		return
	}
	var writer sync.WaitGroup
	writer.Go(func() { p.writeRecords(running.Done()) })
	p.finishTracing = func() {
		ranksEnded()
		writer.Wait()
	}
}

func (p *process) writeRecords(due <-chan struct{}) {
	var hosts []int
	if p.Params.Trace != "" && !p.identity.OneMachine {
		hosts = p.Directory.Hosts
	}
	collector := trace.NewCollector(p.Job.Control, p.Recorder, p.Index, hosts)
	collector.Synchronize(p.healthy)
	<-due
	complete, cancel := delay(p.healthy, gathering)
	defer cancel()
	parts := collector.Gather(complete, p.Directory.Name(p.Index), p.bytesSent())
	var err error
	if parts != nil && p.Params.Trace != "" {
		err = writeTrace(p.Params.Trace, parts)
	}
	if parts != nil && p.Params.Stats {
		err = cmp.Or(err, trace.WriteStats(cmp.Or(p.Stdout, io.Writer(os.Stderr)), parts))
	}
	if err != nil {
		p.Job.Fail(err)
	}
	written, cancel := delay(p.healthy, traceGrace-2*stragglers)
	defer cancel()
	collector.Leave(written)
}

// delay returns a context that ends some time after ctx does, or that long from now if ctx has ended.
func delay(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(d, cancel) })
	return later, func() {
		stop()
		cancel()
	}
}

func writeTrace(path string, parts []trace.Part) error {
	file, err := os.Create(path)
	if err == nil {
		err = cmp.Or(trace.WriteChrome(file, parts), file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	return nil
}

func (p *process) bytesSent() map[string]int64 {
	if s := p.Job.Simulation; s != nil {
		return s.BytesSent()
	}
	bytes := make(map[string]int64)
	for peer := range p.traffic {
		bytes[p.Routes.To(peer).First[0].Module.Transport] += p.traffic[peer].Load()
	}
	return bytes
}
